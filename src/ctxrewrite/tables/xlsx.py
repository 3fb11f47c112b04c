"""Excel workbooks, for input."""

import logging
import warnings
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any
from zipfile import BadZipFile

import openpyxl

from ctxrewrite.errors import InputError, unknown_choice
from ctxrewrite.records import PlacedRow
from ctxrewrite.tables.columns import ColumnMap
from ctxrewrite.tables.files import InputFile
from ctxrewrite.tables.grid import HEADER_SEARCH_LINES, Line, rows_under_header

log = logging.getLogger(__name__)


def read_xlsx(file: InputFile, columns: ColumnMap) -> Iterator[PlacedRow]:
    with file.path.open("rb") as stream:
        try:
            with warnings.catch_warnings(action="ignore"):  # They concern styles, not cells.
                workbook = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            sheets = {sheet.title: sheet for sheet in workbook.worksheets}
            for sheet in sheets.values():
                sheet.reset_dimensions()  # Some writers state a wrong size, which would drop rows.
            file.sheet = file.sheet or _likeliest(sheets, file.name, columns)
            if file.sheet not in sheets:
                raise InputError(f"{file.name}: {unknown_choice('sheet', file.sheet, sheets)}")
            name = f"{file.name}#{file.sheet}" if len(sheets) > 1 else file.name
            lines = (
                Line(cells, f"{name}, row {number}")
                for number, cells in enumerate(sheets[file.sheet].values, start=1)
            )
            yield from rows_under_header(lines, columns)
        except (BadZipFile, KeyError, OSError, SyntaxError):
            raise InputError(f"{file.name} is not a whole xlsx workbook; save it again") from None


def _likeliest(sheets: Mapping[str, Any], file_name: str, columns: ColumnMap) -> str:
    """The first visible sheet whose header has the most known names."""
    tops = {title: list(islice(each.values, HEADER_SEARCH_LINES)) for title, each in sheets.items()}

    def rank(title: str) -> tuple[bool, int]:
        known = max((columns.count_known(map(str, cells)) for cells in tops[title]), default=-1)
        return sheets[title].sheet_state == "visible", known

    chosen = max(sheets, key=rank)
    if others := [title for title, top in tops.items() if top and title != chosen]:
        log.warning(
            "Reading the sheet %r and not %s; to choose, write %r.",
            chosen,
            ", ".join(map(repr, others)),
            f"{file_name}#{others[0]}",
        )
    return chosen
