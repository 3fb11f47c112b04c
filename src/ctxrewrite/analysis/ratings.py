"""Read metric scores and a column of people's ratings, group by group."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ctxrewrite.errors import InputError
from ctxrewrite.metrics.registry import METRICS
from ctxrewrite.records import MEANS_MISSING, PlacedRow, Row, example_named_by, number_in
from ctxrewrite.stats.bootstrap import Indices
from ctxrewrite.stats.ranks import Numbers
from ctxrewrite.tables import Table

log = logging.getLogger(__name__)

_NOT_A_NUMBER = "use digits and a decimal point, or leave the cell empty"


@dataclass(frozen=True, slots=True)
class RatedGroup:
    """A missing number is NaN."""

    key: Row
    examples: Indices
    ratings: Numbers
    scores: dict[str, Numbers]


def metric_columns(table: Table, ignored: Sequence[str]) -> list[str]:
    """Our metrics or, in a file that has none of them, every column of numbers."""
    candidates = [name for name in table.columns if name not in ignored]
    if known := [name for name in candidates if name in METRICS]:
        return known
    textual = {name for row in table for name in candidates if _is_text(row.get(name))}
    if numeric := [name for name in candidates if name not in textual]:
        return numeric
    raise InputError(f"{table.name} has no column of scores; run `ctxrewrite score` on it first")


def rated_groups(
    table: Table, human: str, metrics: Sequence[str], by: Sequence[str], example_column: str
) -> list[RatedGroup]:
    lines: defaultdict[tuple[str | None, ...], list[list[float | None]]] = defaultdict(list)
    example_numbers: dict[object, int] = {}
    faults = []
    for row in table:
        if problem := unreadable_in(row, (human, *metrics)):
            faults.append(f"{row.place}: {problem}")
        if not row.problem:
            key = tuple(None if row.get(name) in (None, "") else str(row[name]) for name in by)
            named_by = example_named_by(row, example_column) or object()  # Or one of its own.
            example = example_numbers.setdefault(named_by, len(example_numbers))
            lines[key].append([example, *(number_in(row.get(name)) for name in (human, *metrics))])

    groups = []
    for key, cells in lines.items():
        examples, ratings, *scores = np.array(cells, float).T
        named = dict(zip(metrics, scores, strict=True))
        groups.append(
            RatedGroup(dict(zip(by, key, strict=True)), examples.astype(np.intp), ratings, named)
        )
    if all(np.isnan(group.ratings).all() for group in groups):
        raise InputError(
            faults[0] if faults else f"{table.name} has no rating in {human!r}; add some"
        )
    if faults:
        log.warning(
            "%d rows have cells that were left out, the first at %s.", len(faults), faults[0]
        )
    return groups


def unreadable_in(row: PlacedRow, columns: Sequence[str]) -> str | None:
    textual = (name for name in columns if _is_text(row.get(name)))
    return row.problem or next((f"{n!r} is not a number; {_NOT_A_NUMBER}" for n in textual), None)


def _is_text(cell: object) -> bool:
    is_missing = cell is None or str(cell).strip().lower() in MEANS_MISSING
    return not is_missing and number_in(cell) is None
