"""A whole table in one JSON object, in the layouts of pandas' `to_json` and `to_dict`."""

from collections.abc import Iterable
from typing import Any

from ctxrewrite.records import Row
from ctxrewrite.tables.columns import ColumnMap, folded


def rows_within(held: Row, columns: ColumnMap) -> list[Any] | None:
    """None if the object is itself a row."""

    def is_row(inner: Row) -> bool:
        return columns.count_known(inner) > columns.count_known(held)

    values = list(held.values())
    match held:
        case {"columns": [*names], "data": [*lines]} if _all_are(list, lines):
            return [dict(zip(map(str, names), line, strict=False)) for line in lines]
        case {"data": [dict(first), *others]} if is_row(first):
            return [first, *others]
    if values and _all_are(dict, values):
        if is_row(values[0]):
            return [{"id": label} | cells for label, cells in held.items()]
        if all(cells.keys() == values[0].keys() for cells in values):
            return [{name: cells[label] for name, cells in held.items()} for label in values[0]]
    is_columnar = _all_are(list, values) and len({len(cells) for cells in values}) == 1
    # A row's own source and rewrite are never lists, though all its other cells may be.
    if is_columnar and {"source", "rewrite"}.intersection(map(folded, held)):
        return [dict(zip(held, cells, strict=True)) for cells in zip(*values, strict=True)]
    return None


def _all_are(kind: type, values: Iterable[object]) -> bool:
    return all(isinstance(value, kind) for value in values)
