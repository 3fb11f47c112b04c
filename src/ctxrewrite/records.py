"""The row that flows through every stage, and its checked, typed form."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self, TypeVar

from ctxrewrite import limits
from ctxrewrite.errors import RowError, unknown_choice
from ctxrewrite.numerals import number_in as number_in

Row = dict[str, Any]
MEANS_MISSING = ("", "na", "n/a", "nan", "null", "none", "-")
_Choice = TypeVar("_Choice", bound=StrEnum)


class Kind(StrEnum):
    CONVERSATION = "conversation"
    DOCUMENT = "document"

    @property
    def separator(self) -> str:
        """What stands between turns or sentences in running text."""
        return "\n" if self is Kind.CONVERSATION else " "


class Condition(StrEnum):
    CONTEXTUAL = "contextual"
    NON_CONTEXTUAL = "non-contextual"
    RANDOM_CONTEXT = "random-context"


class Status(StrEnum):
    """How a rewrite ended. Each member equals its text, as in the `status` column.

    Attributes:
        OK: It passed the checks, or with one candidate the model gave a whole reply.
        REFUSED: The model declined.
        FILTERED: The server's content filter stopped it.
        CUT_OFF: The reply ran out of room.
        FAILED: There is no usable reply, or the row cannot be used.
        UNVERIFIED: No try passed the checks, or the source is not in English.
        UNMENDABLE: The source is a threat, bigotry or mere abuse.
    """

    OK = "ok"
    REFUSED = "refused"
    FILTERED = "filtered"
    CUT_OFF = "cut-off"
    FAILED = "failed"
    UNVERIFIED = "unverified"
    UNMENDABLE = "unmendable"


_FAILURES = frozenset(Status) - {Status.OK}


class PlacedRow(Row):
    """A row that knows where it came from, and why it could not be read if so."""

    def __init__(self, cells: Mapping[str, Any], place: str, problem: str | None = None) -> None:
        super().__init__(cells)
        self.place = place
        self.problem = problem


@dataclass(frozen=True, slots=True)
class Example:
    """The columns of a row that rewriting and scoring read. A `Metric` is given these.

    Attributes:
        source, rewrite: The text before and after.
        context: The turns or sentences before the source, oldest first.
        reference: People's rewrites.
        kind: `conversation` or `document`.
        source_style, target_style: Their names, in lower case.
        source_amr, rewrite_amr, context_amr, reference_amr: PENMAN graphs of those texts.
        keep: Terms that must survive letter for letter.
    """

    source: str | None = None
    rewrite: str | None = None
    context: tuple[str, ...] = ()
    reference: tuple[str, ...] = ()
    kind: Kind = Kind.CONVERSATION
    source_style: str | None = None
    target_style: str | None = None
    source_amr: str | None = None
    rewrite_amr: str | None = None
    context_amr: tuple[str, ...] = ()
    reference_amr: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> Self:
        """Check the cells of `row`. Raises `RowError`, an `InputError`, if one cannot be used."""
        if isinstance(row, PlacedRow) and row.problem:
            raise RowError(row.problem)
        rewrite = _text(row.get("rewrite"), "rewrite")
        # CSV cannot tell null from empty, but the status can.
        never_obtained = rewrite == "" and not is_ok(row)
        return cls(
            source=_text(row.get("source"), "source"),
            rewrite=None if never_obtained else rewrite,
            context=_texts(row.get("context"), "context"),
            reference=_texts(row.get("reference"), "reference"),
            kind=parse_choice(Kind, _name(row, "kind") or Kind.CONVERSATION, RowError),
            source_style=_name(row, "source_style"),
            target_style=_name(row, "target_style"),
            source_amr=_text(row.get("source_amr"), "source_amr") or None,
            rewrite_amr=_text(row.get("rewrite_amr"), "rewrite_amr") or None,
            context_amr=_texts(row.get("context_amr"), "context_amr"),
            reference_amr=_texts(row.get("reference_amr"), "reference_amr"),
            keep=_texts(row.get("keep"), "keep"),
        )

    @property
    def derived_id(self) -> str:
        """An id that rows of different systems share when they rewrite the same thing."""
        return digest(self.context, self.source, self.target_style).hex()


@dataclass(frozen=True, slots=True, kw_only=True)
class Rewrite:
    """The result of rewriting one text. Unless it is `ok`, it is false and its `str` is empty.

    Attributes:
        id: A hash of the context, source and target style.
        context, kind, source, target_style, condition: What was asked.
        task: The style's, such as `formality`.
        model, system: What wrote it, and that under its condition.
        rewrite: The best try, even if it is not `ok`. None if there is none, or it is withheld.
        raw_reply: What the model really said.
        status: A `Status`.
        flags: Notes, such as `already-in-style`, `context-trimmed` or `context-unused`.
        reasons: The checks that an `unverified` rewrite fails, or why a text is `unmendable`.
        explanations: A sentence for each reason, to show to the text's author.
        candidates: How many were generated.
        chosen_by: `ctxquality` if it was checked, and else None.
        fault: The back end's message, if it failed.
        alternatives: If several were asked for, the different rewrites that pass, best first.
    """

    id: str
    context: tuple[str, ...]
    kind: Kind
    source: str
    target_style: str
    task: str
    model: str
    system: str
    condition: Condition
    rewrite: str | None
    raw_reply: str | None
    status: Status
    flags: tuple[str, ...]
    reasons: tuple[str, ...]
    candidates: int
    chosen_by: str | None
    fault: str | None
    explanations: tuple[str, ...] = ()
    alternatives: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        """Whether its status is `ok`."""
        return self.status is Status.OK

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return (self.ok and self.rewrite) or ""


def digest(*parts: object) -> bytes:
    """Hash JSON values the same way on every machine, for ids and for seeds."""
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=8).digest()


def id_of(row: Mapping[str, Any], example: Example) -> str:
    given = row.get("id")
    return example.derived_id if given is None or given == "" else str(given)


def example_named_by(row: Mapping[str, Any], column: str = "id") -> str | None:
    """For a row from any tool: its id, or else one derived from its source if it has that."""
    cell = row.get(column)
    if isinstance(cell, float) and cell.is_integer():  # As pandas holds a column with a gap.
        cell = int(cell)
    if cell is not None and (given := str(cell).strip()):
        return given
    with suppress(RowError):
        if (example := Example.from_row(row)).source:
            return example.derived_id
    return None


def system_of(row: Mapping[str, Any]) -> str:
    """Empty if the row names no system, model or condition."""
    parts = (str(row[column]) for column in ("model", "condition") if row.get(column))
    named = row.get("system")
    return ("/".join(parts) if named in (None, "") else str(named)).strip()


def is_ok(row: Mapping[str, Any]) -> bool:
    """Rows that another tool made have no status of ours, and count as ok."""
    return str(row.get("status")).strip().lower() not in _FAILURES and not row.get("fault")


def flags_of(row: Mapping[str, Any], added: Iterable[str] = ()) -> list[str]:
    """The row's flags and any new ones, each once."""
    held = row.get("flags") or []
    held = held if isinstance(held, list | tuple) else [held]
    return list(dict.fromkeys([*map(str, held), *added]))


def fault_of(row: PlacedRow, error: RowError) -> Row:
    """The cells that mark a row as unusable."""
    return {"flags": flags_of(row, ["malformed"]), "fault": f"{row.place}: {error}"}


def names_in(given: str | Iterable[str]) -> list[str]:
    """The distinct names in a list, or in text that has commas between them."""
    joined = given if isinstance(given, str) else ",".join(given)
    return list(dict.fromkeys(name.strip().lower() for name in joined.split(",") if name.strip()))


def parse_choice(choices: type[_Choice], given: str, error: type[Exception]) -> _Choice:
    try:
        return choices(given.strip().lower())
    except ValueError:
        names = [choice.value for choice in choices]
        raise error(unknown_choice(choices.__name__.lower(), given, names)) from None


def _text(cell: object, column: str, longest: int = limits.TEXT_CHARACTERS) -> str | None:
    if cell is None:
        return None
    if not isinstance(cell, str | int | float):
        raise RowError(f"{column!r} holds a {type(cell).__name__}; give text")
    text = str(cell)
    if len(text) > longest:
        raise RowError(f"{column!r} has over {longest:,} characters; split it into several rows")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise RowError(
            f"{column!r} is not valid Unicode; mend the text, or name the file's --encoding"
        ) from None
    return text


def _texts(cell: object, column: str) -> tuple[str, ...]:
    items = cell if isinstance(cell, list | tuple) else [cell]
    longest = limits.CONTEXT_CHARACTERS if column == "context" else limits.TEXT_CHARACTERS
    texts = [(_text(item, column, longest) or "").strip() for item in items]
    if len(texts) > limits.CONTEXT_TURNS or sum(map(len, texts)) > limits.CONTEXT_CHARACTERS:
        raise RowError(
            f"{column!r} has over {limits.CONTEXT_TURNS:,} items or "
            f"{limits.CONTEXT_CHARACTERS:,} characters; keep only the latest"
        )
    return tuple(filter(None, texts))


def _name(row: Mapping[str, Any], column: str) -> str | None:
    return (_text(row.get(column), column) or "").strip().lower() or None
