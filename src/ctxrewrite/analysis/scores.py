"""Scored rows, held so that systems can be compared example by example."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from statistics import fmean

from ctxrewrite.analysis.ratings import metric_columns, unreadable_in
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.metrics.registry import METRICS
from ctxrewrite.records import (
    UNNAMED_SYSTEM,
    PlacedRow,
    digest,
    example_named_by,
    is_ok,
    number_in,
    subject_of,
    system_of,
)
from ctxrewrite.tables import Table
from ctxrewrite.tables.columns import COLUMNS

log = logging.getLogger(__name__)

GROUPINGS = ("task", "corpus", "model", "kind")


@cache
def direction(metric: str) -> int:
    """1 if higher is better, and -1 if lower is."""
    return -1 if metric in METRICS and METRICS[metric](ScoreOptions()).lower_is_better else 1


def preference(metric: str, of_a: float, of_b: float) -> int:
    """1 if the metric prefers a, -1 if it prefers b, and 0 for equal scores."""
    return direction(metric) * ((of_a > of_b) - (of_a < of_b))


@dataclass(frozen=True, slots=True)
class ScoredRow:
    id: str
    system: str
    ok: bool
    groups: dict[str, str]
    scores: dict[str, float]
    """Only those that it has."""


def chosen_metrics(table: Table, names: str | Sequence[str]) -> list[str]:
    return table.columns_named(names, "--metrics") or metric_columns(table, COLUMNS)


def scored_rows(table: Table, metrics: Sequence[str]) -> list[ScoredRow]:
    """An id that a system uses for different examples, as in two corpora, is made distinct."""
    rows, subjects, faults = [], [], []
    first_subjects: dict[tuple[str, str], str] = {}
    ambiguous = set()
    for row in table:
        if problem := unreadable_in(row, metrics):
            faults.append(f"{row.place}: {problem}")
        rows.append(scored := _scored_row(row, metrics))
        subjects.append(subject := digest(*subject_of(row)).hex()[:6])
        if first_subjects.setdefault((scored.system, scored.id), subject) != subject:
            ambiguous.add(scored.id)
    if faults:
        log.warning(
            "%d rows have cells that count as unscored, the first at %s.", len(faults), faults[0]
        )
    if ambiguous:
        log.warning("%d ids each stand for several examples, which are kept apart.", len(ambiguous))
    _warn_of_mixed_models(rows)
    systems = {row.system for row in rows if row.system}
    unnamed = systems.pop() if len(systems) == 1 else UNNAMED_SYSTEM
    return [
        replace(
            row,
            system=row.system or unnamed,
            id=f"{row.id}:{subject}" if row.id in ambiguous else row.id,
        )
        for row, subject in zip(rows, subjects, strict=True)
    ]


def _warn_of_mixed_models(rows: Sequence[ScoredRow]) -> None:
    for system, own in grouped_by_system(rows).items():
        if len(models := {row.groups.get("model") for row in own} - {None}) > 1:
            log.warning("%s mixes %d models; give each its own 'system'.", system, len(models))


def _scored_row(row: PlacedRow, metrics: Sequence[str]) -> ScoredRow:
    numbers = {name: None if row.problem else number_in(row.get(name)) for name in metrics}
    return ScoredRow(
        id=example_named_by(row) or row.place,
        system=system_of(row),
        ok=is_ok(row) and not row.problem,
        groups={name: str(row[name]) for name in GROUPINGS if row.get(name)},
        scores={name: number for name, number in numbers.items() if number is not None},
    )


def grouped_by_system(rows: Iterable[ScoredRow]) -> dict[str, list[ScoredRow]]:
    found: dict[str, list[ScoredRow]] = {}
    for row in rows:
        found.setdefault(row.system, []).append(row)
    return found


def by_system(rows: Iterable[ScoredRow], metric: str) -> dict[str, dict[str, float]]:
    """Each system's score for each id. Rows that repeat an id are averaged."""
    found: defaultdict[str, defaultdict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        if metric in row.scores:
            found[row.system][row.id].append(row.scores[metric])
    return {
        system: {
            example: fmean(values) if values[1:] else values[0] for example, values in ids.items()
        }
        for system, ids in found.items()
    }
