"""Match a user's headers and cells to ctxrewrite's columns."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from unicodedata import normalize

from ctxrewrite.errors import InputError, SettingError, unknown_choice
from ctxrewrite.records import PlacedRow, Row
from ctxrewrite.tables.lists import list_in

LIST_COLUMNS = (
    "context",
    "decoy_context",
    "reference",
    "flags",
    "reasons",
    "explanations",
    "alternatives",
    "keep",
    "context_amr",
    "reference_amr",
)
NAME_COLUMNS = (
    *("id", "system", "model", "condition", "task", "corpus", "kind", "status"),
    *("system_a", "system_b", "rater", "dimension", "choice", "shown_first"),
)
COLUMNS = (
    *NAME_COLUMNS,
    *("source", "source_style", "target_style", "rewrite", "raw_reply", "fault"),
    *("source_amr", "rewrite_amr", "source_strength", "context_strength", "context_style"),
    *("candidates", "chosen_by", "context_window", "seconds"),
    *LIST_COLUMNS,
)


@lru_cache(maxsize=4096)
def folded(header: str) -> str:
    return re.sub(r"[\s-]+", "_", header.strip().lower())


def plain_spelling(name: str) -> str:
    """What nobody sees must not make two names of one: a space, or how an accent is stored."""
    return normalize("NFC", name.strip())


def with_plain_names(cells: Row) -> Row:
    names = {c: plain_spelling(cells[c]) for c in NAME_COLUMNS if isinstance(cells.get(c), str)}
    return cells | names


class ColumnMap:
    """Our column names, however they are spelt, plus the user's `ours=theirs` pairs."""

    def __init__(self, pairs: Mapping[str, str], extra: Iterable[str] = ()) -> None:
        self._known = (*COLUMNS, *map(folded, extra))
        for ours in pairs:
            if folded(ours) not in self._known:
                raise SettingError(f"--column: {unknown_choice('column', ours, self._known)}")
        self._pairs = {folded(ours): theirs for ours, theirs in pairs.items()}

    def count_known(self, cells: Iterable[str]) -> int:
        """How many of a line's cells are expected headers; this tells a header from a title."""
        expected = {*self._known, *map(folded, self._pairs.values())}
        return len(expected.intersection(map(folded, cells)))

    def check(self, headers: Iterable[str], file: str) -> None:
        present = list(headers)
        for ours, theirs in self._pairs.items():
            if present and folded(theirs) not in map(folded, present):
                raise InputError(
                    f"{file} has no {theirs!r} column (it has {', '.join(present)}); "
                    f"correct --column {ours}={theirs}"
                )

    def apply(self, row: PlacedRow) -> PlacedRow:
        by_name = {folded(header): cell for header, cell in row.items()}
        cells = {self._name(header, row): cell for header, cell in row.items()}
        for ours, theirs in self._pairs.items():
            if folded(theirs) in by_name:
                if ours in cells and ours not in map(folded, self._pairs.values()):
                    cells[f"original_{ours}"] = cells[ours]
                cells[ours] = row.get(theirs, by_name[folded(theirs)])
        for column in LIST_COLUMNS:
            if column in cells:
                cells[column] = list_in(cells[column])
        return PlacedRow(with_plain_names(cells), row.place, row.problem)

    def _name(self, header: str, row: PlacedRow) -> str:
        name = folded(header)
        return name if name in self._known and name not in row else header
