"""Which rows are of the same example, and of the same system. Every comparison asks here."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple
from unicodedata import normalize

from ctxrewrite.errors import RowError
from ctxrewrite.records import Example, PlacedRow, digest, example_named_by, system_of

ONLY_SYSTEM = "all"
UNNAMED_SYSTEM = "(unnamed)"
_TRAITS = ("corpus", "task", "target_style", "source", "context", "reference")


class Subject(NamedTuple):
    """What a row says of its example."""

    id: str
    traits: Sequence[str | None]
    """A hash of each cell that can tell apart examples with one id; None for an empty cell."""


def subject_of(row: PlacedRow) -> Subject:
    traits = {column: _hashed(row.get(column)) for column in _TRAITS}
    if traits["source"]:
        traits["reference"] = None  # Gaining a reference does not make it another example.
    name = example_named_by(row)
    if not (traits["source"] or traits["context"] or traits["reference"]):
        with suppress(RowError):  # An id that was derived from no text names nothing.
            name = None if name == Example.from_row(row).derived_id else name
    return Subject(name or row.place, tuple(traits.values()))


class Examples:
    """Rows are of one example if they share an id and disagree on none of its traits.

    An empty cell disagrees with nothing, so a file of bare ids and scores still pairs with ours.
    """

    def __init__(self) -> None:
        self._clashes = Counter[str]()

    def keys(self, subjects: Sequence[Subject]) -> list[str]:
        """A key for each, which is its id unless that stands for several examples.

        All the subjects with one id must come in one call.
        """
        namesakes: defaultdict[str, list[Subject]] = defaultdict(list)
        for each in subjects:
            namesakes[each.id].append(each)
        telling = {name: self._telling_traits(alike) for name, alike in namesakes.items()}
        return [
            f"{name}:{digest(*(traits[n] for n in telling[name])).hex()}" if telling[name] else name
            for name, traits in subjects
        ]

    @property
    def notes(self) -> list[str]:
        return [
            f"Rows that share an id but differ in {trait} are different examples, and are kept "
            f"apart ({count:,} id{'s' * (count > 1)})."
            for trait, count in sorted(self._clashes.items())
        ]

    def _telling_traits(self, namesakes: Sequence[Subject]) -> list[int]:
        columns = zip(*(each.traits for each in namesakes), strict=True)
        telling = [n for n, cells in enumerate(columns) if len({*cells} - {None}) > 1]
        if telling:
            self._clashes[_TRAITS[telling[0]]] += 1
        return telling


class Systems:
    """The systems of one table. Rows that name none are a system of their own."""

    def __init__(self) -> None:
        self._models: dict[str, set[str]] = {}
        self._first_places: dict[str, str] = {}

    def add(self, row: PlacedRow) -> str:
        """What the row calls its system, to give to `named` once every row has been added."""
        given = system_of(row).encode(errors="backslashreplace").decode()
        if given or not (row.problem or row.get("fault")):
            self._first_places.setdefault(given, row.place)
            models = self._models.setdefault(given, set())
            models.update([str(row["model"])] if row.get("model") else [])
        return given

    def named(self, given: str) -> str:
        """A row that was too broken to name its system is the only system's, if there is one."""
        if given:
            return given
        return UNNAMED_SYSTEM if len(self._models) > 1 else min(self._models or [""]) or ONLY_SYSTEM

    @property
    def notes(self) -> list[str]:
        notes = [
            f"{self.named(given)} mixes {len(models)} models; give each its own 'system'."
            for given, models in self._models.items()
            if len(models) > 1
        ]
        if "" in self._models and len(self._models) > 1:
            notes.append(
                f"Rows that name no system count as {UNNAMED_SYSTEM}, the first at "
                f"{self._first_places['']}; name theirs, or delete them."
            )
        return notes + notes_on_lookalikes(self._first_places)


def notes_on_lookalikes(first_places: Mapping[str, str]) -> list[str]:
    """Names that differ only in letter case stay apart, since they may truly be two systems."""
    first_spellings: dict[str, str] = {}
    return [
        f"{name!r} at {place} counts as another system than {first!r}; if they are one, spell "
        "them alike."
        for name, place in first_places.items()
        if (first := first_spellings.setdefault(normalize("NFKC", name).casefold(), name)) != name
    ]


def _hashed(cell: object) -> str | None:
    """Tools differ in spacing, in letter case and in whether turns are a list."""
    items = cell if isinstance(cell, list | tuple) else [cell]
    text = "".join(word for item in items if item is not None for word in str(item).split())
    return digest(normalize("NFC", text).casefold()).hex() if text else None
