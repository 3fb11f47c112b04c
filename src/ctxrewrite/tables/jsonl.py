"""JSON Lines, and for input also JSON that is one array or object."""

import base64
import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from ctxrewrite.errors import InputError
from ctxrewrite.limits import NESTING
from ctxrewrite.records import PlacedRow, Row
from ctxrewrite.tables.columns import ColumnMap
from ctxrewrite.tables.files import FENCE, InputFile
from ctxrewrite.tables.json_arrays import is_json_array, items_of_array, values_of
from ctxrewrite.tables.json_layouts import rows_within


def read_jsonl(file: InputFile, columns: ColumnMap) -> Iterator[PlacedRow]:
    if is_json_array(file):
        return _item_rows(items_of_array(file), file)
    is_indented = next(filter(None, map(str.strip, file.lines())), "") == "{"
    rows = _item_rows(values_of(file), file) if is_indented else _line_rows(file)
    top = list(islice(rows, 2))
    if len(top) == 1 and (within := rows_within(top[0], columns)) is not None:
        return _item_rows(within, file)
    return chain(top, rows)


def _line_rows(file: InputFile) -> Iterator[PlacedRow]:
    first_problem, any_readable = None, False
    for number, line in enumerate(file.lines(), start=1):
        if line.strip() and not FENCE.fullmatch(line.strip()):
            row = _parse(line.strip(), f"{file.name}, line {number}")
            first_problem = first_problem or (row.problem and f"{row.place}: {row.problem}")
            any_readable = any_readable or not row.problem
            yield row
    if first_problem and not any_readable:
        raise InputError(first_problem)


def to_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=_as_text)


def _as_text(value: object) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)


def to_line(row: Row) -> bytes:
    # A lone surrogate in a faulty row becomes \udXXX, which is its JSON escape too.
    return to_json(row).encode(errors="backslashreplace") + b"\n"


_DECODER = json.JSONDecoder(parse_constant=lambda _: None)  # NaN means "missing".


def _parse(line: str, place: str) -> PlacedRow:
    try:
        cells = _DECODER.decode(line)
        if line.count("[") + line.count("{") > NESTING and _is_too_deep(cells):
            raise RecursionError
        if isinstance(cells, dict):
            return PlacedRow(cells, place)
        cause = "not a JSON object"
    except json.JSONDecodeError as error:
        cause = f"not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno})"
    except (ValueError, RecursionError):
        cause = f"JSON that is over {NESTING} levels deep or has too long a number"
    return PlacedRow({"raw_line": line}, place, f"{cause}; put one whole object on each line")


def _item_rows(items: Iterable[Any], file: InputFile) -> Iterator[PlacedRow]:
    for number, item in enumerate(items, start=1):
        place = f"{file.name}, item {number}"
        if _is_too_deep(item):
            yield PlacedRow({}, place, f"it is over {NESTING} levels deep; flatten it")
        else:
            yield PlacedRow(item if isinstance(item, dict) else {"items": item}, place)


def _is_too_deep(value: object) -> bool:
    level = [value]
    for _ in range(NESTING):
        nested = (each for each in level if isinstance(each, dict | list))
        level = [v for each in nested for v in (each.values() if isinstance(each, dict) else each)]
        if not level:
            return False
    return True
