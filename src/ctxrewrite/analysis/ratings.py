"""Read metric scores and a column of people's ratings, group by group."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ctxrewrite.analysis.columns import ScoreColumn, problem_in
from ctxrewrite.analysis.groups import NO_GROUP, groups_in
from ctxrewrite.errors import InputError
from ctxrewrite.records import Row, example_named_by, number_in
from ctxrewrite.stats.bootstrap import Indices
from ctxrewrite.stats.ranks import Numbers
from ctxrewrite.tables import Table
from ctxrewrite.tables.identity import Examples, subject_of

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class RatedGroup:
    """A missing number is NaN."""

    key: Row
    examples: Indices
    ratings: Numbers
    scores: dict[ScoreColumn, Numbers]


def rated_groups(
    table: Table,
    human: str,
    columns: Sequence[ScoreColumn],
    by: Sequence[str],
    example_column: str,
) -> list[RatedGroup]:
    headers = [human, *(column.header for column in columns)]
    lines: defaultdict[tuple[str | None, ...], list[list[float | None]]] = defaultdict(list)
    example_numbers: dict[str, int] = {}
    faults = []
    examples_and_groups = [_examples(table, example_column), *(groups_in(table, n) for n in by)]
    for row, example, *names in zip(table, *examples_and_groups, strict=True):
        if problem := problem_in(row, headers):
            faults.append(f"{row.place}: {problem}")
        if not row.problem:
            key = tuple(None if name == NO_GROUP else name for name in names)
            number = example_numbers.setdefault(example, len(example_numbers))
            lines[key].append([number, *(number_in(row.get(name)) for name in headers)])

    groups = []
    for key, cells in lines.items():
        examples, ratings, *scores = np.array(cells, float).T
        named = dict(zip(columns, scores, strict=True))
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


def _examples(table: Table, column: str) -> list[str]:
    if column != "id":
        return [example_named_by(row, column) or row.place for row in table]
    examples = Examples()
    keys = examples.keys(list(map(subject_of, table)))
    for note in examples.notes:
        log.warning("%s", note)
    return keys
