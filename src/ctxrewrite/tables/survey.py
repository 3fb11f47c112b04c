"""What one pass over a table's rows tells of all of them."""

from collections import defaultdict
from collections.abc import Iterable

from ctxrewrite.numerals import DecimalComma, readings
from ctxrewrite.records import PlacedRow

_LONGEST_NUMBER = 40


class Survey:
    """A table's columns, its number of rows, and where `1,695` has a decimal comma."""

    def __init__(self, rows: Iterable[PlacedRow]) -> None:
        self.columns: dict[str, None] = {}
        self.row_count = 0
        marks: defaultdict[str, set[str]] = defaultdict(set)
        doubtful = set()
        for row in rows:
            self.columns.update(dict.fromkeys(row))
            self.row_count += 1
            for column, cell in row.items():
                if len(possible := _decimal_marks(cell)) == 1:
                    marks[column] |= possible
                elif possible and "," in cell:
                    doubtful.add(column)
        # A column's own cells decide. Only where they cannot do those of the other columns.
        anywhere = set().union(*marks.values())
        self._with_comma = [c for c in doubtful if (marks.get(c) or anywhere) == {","}]

    def settled(self, row: PlacedRow) -> PlacedRow:
        """The row with its doubtful numbers marked. As text they stay what they were."""
        if not self._with_comma:
            return row
        marked = {
            column: DecimalComma(cell)
            for column in self._with_comma
            if len(_decimal_marks(cell := row.get(column))) == 2 and "," in str(cell)
        }
        return PlacedRow(row | marked, row.place, row.problem)


def _decimal_marks(cell: object) -> set[str]:
    if isinstance(cell, str) and len(cell) <= _LONGEST_NUMBER and ("," in cell or "." in cell):
        return set(readings(cell))
    return set()
