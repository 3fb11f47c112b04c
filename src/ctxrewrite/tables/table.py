"""A stream of rows that knows its columns, wherever the rows came from."""

import dataclasses
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any, Self

from ctxrewrite.errors import InputError, unknown_choice
from ctxrewrite.records import PlacedRow, Row
from ctxrewrite.tables.columns import folded, with_plain_names
from ctxrewrite.tables.survey import Survey

Rows = Iterable[Any]
"""Dicts, dataclass records, a pandas or polars data frame, or a `Table`."""

_ROWS_TO_PEEK = 256


@dataclass(frozen=True)
class Table:
    """Rows that are read again on each pass, so that memory does not grow with their number."""

    name: str
    columns: tuple[str, ...]
    row_count: int | None
    """None for an iterator, which gives its rows only once."""
    open_rows: Callable[[], Iterator[PlacedRow]] = field(repr=False)
    arrow_types: Mapping[str, Any] = field(default_factory=dict, repr=False)
    paths: Sequence[Path] = ()
    """The files that the rows are read from."""

    def __iter__(self) -> Iterator[PlacedRow]:
        return self.open_rows()

    def lacks(self, column: str) -> bool:
        return column not in self.columns and bool(self.columns)

    def require(self, column: str, needed_by: str, remedy: str | None = None) -> None:
        if self.lacks(column):
            raise InputError(
                f"{self.name} has no {column!r} column, which {needed_by} needs "
                f"(it has {', '.join(self.columns)}); "
                + (remedy or f"add it, or map yours with --column {column}=NAME")
            )

    def column_named(self, name: str, option: str) -> str:
        """The column that an option names, whatever its letter case."""
        alike = [column for column in self.columns if folded(column) == folded(name)]
        if not alike:
            raise InputError(
                f"{self.name}: {option}: {unknown_choice('column', name, self.columns)}"
            )
        return name if name in alike else alike[0]

    def columns_named(self, names: str | Sequence[str], option: str) -> list[str]:
        """The distinct columns in a list, or in text that has commas between them."""
        listed = names.split(",") if isinstance(names, str) else names
        return list(dict.fromkeys(self.column_named(n, option) for n in listed if n.strip()))

    def rereadable(self) -> "Table":
        return self if self.row_count is not None else as_table(list(self))

    def with_cells(self, **cells: Any) -> Self:
        """The same rows with some columns set to one value."""

        def open_rows() -> Iterator[PlacedRow]:
            return (PlacedRow(row | cells, row.place, row.problem) for row in self)

        columns = tuple(dict.fromkeys([*self.columns, *cells])) if self.columns else ()
        return dataclasses.replace(self, columns=columns, open_rows=open_rows)

    def chunks(self, max_rows: int, max_characters: int = 200_000) -> Iterator[list[PlacedRow]]:
        """Cut the stream into units of work. Long texts make for fewer rows in one."""
        chunk: list[PlacedRow] = []
        characters = 0
        for row in self:
            chunk.append(row)
            characters += sum(len(str(row.get(c, ""))) for c in ("context", "source", "rewrite"))
            if len(chunk) >= max_rows or characters >= max_characters:
                yield chunk
                chunk, characters = [], 0
        if chunk:
            yield chunk


def as_table(rows: Rows) -> Table:
    if isinstance(rows, Table):
        return rows
    rows = _items(rows)
    if isinstance(rows, Sized):
        items, count = rows, len(rows)
        sample: Rows = rows
    else:
        remaining = iter(rows)
        sample = list(islice(remaining, _ROWS_TO_PEEK))
        items, count = chain(sample, remaining), None  # type: ignore[assignment]
    survey = Survey(_placed(sample))
    columns = tuple(map(str, survey.columns))
    return Table("the table", columns, count, lambda: map(survey.settled, _placed(items)))


def as_rows(rows: Rows) -> Iterator[PlacedRow]:
    """Unlike `as_table`, this reads nothing ahead."""
    return _placed(_items(rows))


def _items(rows: Rows) -> Rows:
    if isinstance(rows, str | bytes) or not isinstance(rows, Iterable):
        raise InputError("expected rows: a list of dicts, a data frame, or read_table(path)")
    if hasattr(rows, "to_dicts"):
        return list(rows.to_dicts())
    if hasattr(rows, "to_dict") and hasattr(rows, "columns"):
        return list(rows.astype(object).where(rows.notna(), None).to_dict("records"))  # type: ignore[attr-defined]
    return [rows] if isinstance(rows, Mapping) else rows


def _placed(items: Rows) -> Iterator[PlacedRow]:
    for number, item in enumerate(items, start=1):
        yield item if isinstance(item, PlacedRow) else PlacedRow(_cells(item), f"row {number}")


def _cells(item: object) -> Row:
    if dataclasses.is_dataclass(item) and not isinstance(item, type):
        item = dataclasses.asdict(item)
    if not isinstance(item, Mapping):
        raise InputError(f"a row is a {type(item).__name__}; give a dict such as {{'source': ...}}")
    return with_plain_names({name: _plain(cell) for name, cell in item.items()})


def _plain(cell: Any) -> Any:
    """Data frames hold lists as arrays, and missing values as NaN."""
    if hasattr(cell, "tolist"):
        cell = cell.tolist()
    return None if isinstance(cell, float) and math.isnan(cell) else cell
