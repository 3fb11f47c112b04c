"""CSV and TSV."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, TextIO

from ctxrewrite.limits import LINE_CHARACTERS
from ctxrewrite.records import PlacedRow, Row
from ctxrewrite.tables.columns import ColumnMap
from ctxrewrite.tables.files import FENCE, InputFile
from ctxrewrite.tables.grid import HEADER_SEARCH_LINES, Line, header_index, rows_under_header
from ctxrewrite.tables.jsonl import to_json

_SEPARATORS = ",;\t|"
_AS_R_WRITES_IT = re.compile(r'"[^"]*"( "[^"]*")+\s*')
# What a spreadsheet would run, perhaps already behind apostrophes. Signed numbers are harmless.
_FORMULA = re.compile(r"'*(?![+-][\d.]+(?:[eE][+-]?\d+)?\Z)[=+\-@\t\r]")


def read_delimited(file: InputFile, usual: str, columns: ColumnMap) -> Iterator[PlacedRow]:
    header = _header(list(islice(file.lines(""), HEADER_SEARCH_LINES)), columns)
    lines = split_lines(file, _separator(header, usual))
    return rows_under_header(lines, columns, is_quoted=header.startswith('"'))


def write_delimited(
    rows: Iterable[Row], columns: Sequence[str], out: TextIO, separator: str
) -> None:
    # Quoting all text keeps a leading space, which the reader skips outside quotes.
    quoting: Any = csv.QUOTE_MINIMAL if separator == "\t" else csv.QUOTE_NONNUMERIC
    writer = csv.writer(out, delimiter=separator, quoting=quoting)
    writer.writerow(map(_to_cell, columns))
    writer.writerows([_to_cell(row.get(column)) for column in columns] for row in rows)


def _header(top: list[str], columns: ColumnMap) -> str:
    loosely_split = [re.split(f'[{_SEPARATORS}"]', line) for line in top]
    return top[header_index(loosely_split, columns)] if top else ""


def _separator(header: str, usual: str) -> str:
    """Judge by the header alone: the prose below it is full of commas and semicolons."""
    if _AS_R_WRITES_IT.fullmatch(header):
        return " "
    try:
        return csv.Sniffer().sniff(header, _SEPARATORS).delimiter
    except csv.Error:
        return usual


def split_lines(file: InputFile, separator: str) -> Iterator[Line]:
    """Parse records, so that a stray quote spoils its own line and swallows no others."""
    csv.field_size_limit(max(csv.field_size_limit(), LINE_CHARACTERS))
    text = file.lines(newline="")
    to_retry: deque[str] = deque()
    consumed: list[str] = []

    def next_line() -> str:
        consumed.append(to_retry.popleft() if to_retry else next(text, ""))
        return consumed[-1]

    number = 1
    while True:
        consumed.clear()
        place = f"{file.name}, line {number}"
        try:
            cells = _record(iter(next_line, ""), separator)
            if separator == "\t" and consumed[1:] and cells and _are_rows(consumed, len(cells)):
                raise csv.Error
        except csv.Error:
            to_retry.extendleft(reversed(consumed[1:]))
            yield _oddly_quoted(consumed[0], separator, place)
            number += 1
            continue
        if cells is None:
            return
        if not FENCE.fullmatch(consumed[0].strip()):
            yield Line([_from_cell(cell) for cell in cells], place)
        number += len(consumed)


def _record(lines: Iterable[str], separator: str) -> list[str] | None:
    skips = separator != "\t"
    return next(csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=skips), None)


def _oddly_quoted(line: str, separator: str, place: str) -> Line:
    with suppress(csv.Error):  # R and Spark escape a quote with a backslash.
        if '\\"' in line and (cells := _record([line.replace('\\"', '""')], separator)):
            return Line(cells, place)
    # Tab-separated files are often written with no quoting at all.
    problem = None if separator == "\t" else 'a stray quote; write it as "" within quotes'
    return Line(line.rstrip("\r\n").split(separator), place, problem)


def _are_rows(lines: Sequence[str], width: int) -> bool:
    """Whether a quote that seemed to span lines only began one row and ended another."""
    return width > 1 and all(line.count("\t") == width - 1 for line in lines)


def _to_cell(value: Any) -> Any:
    if isinstance(value, list | tuple | dict):
        return to_json(value)
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _from_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
