"""Turn the cells of a CSV file or a sheet into rows, under the header found among them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise, zip_longest
from typing import Any

from ctxrewrite.errors import InputError
from ctxrewrite.numerals import number_in
from ctxrewrite.records import PlacedRow
from ctxrewrite.tables.columns import ColumnMap

HEADER_SEARCH_LINES = 30
_TOTAL = re.compile(r"((grand )?totals?|sum|average|mean):?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Line:
    cells: Sequence[Any]
    place: str
    problem: str | None = None


_END = Line((), "")


def header_index(candidates: Sequence[Sequence[Any]], columns: ColumnMap) -> int:
    """The header is the first line with the most known names, else the first of the widest."""
    texts = [[str(cell) for cell in cells if not _is_blank(cell)] for cells in candidates]
    known = [columns.count_known(cells) for cells in texts]
    ranks = known if any(known) else [len(cells) for cells in texts]
    best = ranks.index(max(ranks))
    # One known name may be a mere cell under a header of the user's own.
    as_wide = [n for n, cells in enumerate(texts) if len(cells) == len(texts[best]) > 1]
    return as_wide[0] if max(known) == 1 and as_wide else best


def rows_under_header(
    lines: Iterable[Line], columns: ColumnMap, is_quoted: bool = False
) -> Iterator[PlacedRow]:
    """In a file that `is_quoted` throughout, a cell too many cannot come from a stray separator."""
    filled = (line for line in lines if not all(map(_is_blank, line.cells)))
    top = list(islice(filled, HEADER_SEARCH_LINES))
    if not top:
        return
    at = header_index([line.cells for line in top], columns)
    names, surplus = _names(top[at]), "quote text that holds the separator"
    if _have_row_names(top[at + 1 :], len(names)):
        names = ["", *names] if is_quoted else names
        surplus += ", or name the first column if it holds R's row names"
    for line, following in pairwise(chain(top[at + 1 :], filled, [_END])):
        cells, problem = {}, line.problem
        if following is _END and _is_totals(line):
            problem = "a row of totals is no example; delete it"
        for position, (name, cell) in enumerate(zip_longest(names, line.cells), start=1):
            if name:
                cells[name] = cell
            elif not _is_blank(cell):
                cells[f"column_{position}"] = cell
                if position > len(names) and not problem:
                    problem = f"more cells than the header has; {surplus}"
        yield PlacedRow(cells, line.place, problem)


def _have_row_names(lines: Sequence[Line], width: int) -> bool:
    """R's `write.table` starts each row with a name of its own, which the header leaves out."""
    whole = [line.cells for line in lines if not line.problem]
    return (
        all(len(cells) == width + 1 for cells in whole)
        and len({cells[0] for cells in whole}) == len(whole)
        and not all(_is_blank(cells[-1]) for cells in whole)
    )


def _is_totals(line: Line) -> bool:
    label, *figures = (cell for cell in line.cells if not _is_blank(cell))
    is_labelled = figures and _TOTAL.fullmatch(str(label).strip())
    return bool(is_labelled) and all(number_in(cell) is not None for cell in figures)


def _names(header: Line) -> list[str]:
    names = ["" if cell is None else str(cell).strip() for cell in header.cells]
    for name in names:
        if name and names.count(name) > 1:
            raise InputError(f"{header.place}: two columns are named {name!r}; rename one")
    return names


def _is_blank(cell: Any) -> bool:
    return cell is None or not str(cell).strip()
