"""How well metrics choose between two systems as people do (the paper's appendix D.1)."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from math import isclose
from statistics import fmean

import numpy as np

from ctxrewrite.analysis.columns import ScoreColumn, ScoreTable
from ctxrewrite.analysis.groups import NO_GROUP, groups_in
from ctxrewrite.analysis.scores import ScoredRow, by_example, read_scores
from ctxrewrite.analysis.votes import ALL_TASKS, Ballot, ballots
from ctxrewrite.errors import InputError
from ctxrewrite.metrics.registry import FAMILIES
from ctxrewrite.metrics.selection import MetricSpecs
from ctxrewrite.records import Row
from ctxrewrite.stats.association import correlation_p_values
from ctxrewrite.stats.ranks import kendall, spearman, why_no_correlation
from ctxrewrite.tables import Rows, Table
from ctxrewrite.tables.frames import Records
from ctxrewrite.tables.judgments import Judgments, read_judgments

log = logging.getLogger(__name__)

ALPHAS = [step / 10 for step in range(11)]
MEAN_OF_TASKS = "mean"
_FIGURES = ("spearman", "kendall", "accuracy")


@dataclass(frozen=True, slots=True)
class _Predictor:
    """A metric, a family of them, or CtxSimFit at one alpha."""

    about: Row
    scores: Mapping[ScoreColumn, Mapping[str, Mapping[str, float]]]
    """By metric, example and system."""

    def leaning(self, example: str, a: str, b: str) -> float | None:
        """The mean preference, from 1 for a to -1 for b, of the members that have scored both."""
        votes = [
            column.direction * np.sign(of[example][a] - of[example][b])
            for column, of in self.scores.items()
            if {a, b} <= of.get(example, {}).keys()
        ]
        return fmean(votes) if votes else None


def correlate_judgments(
    rows: Rows,
    judgments: Rows | Judgments,
    *,
    metrics: MetricSpecs = (),
    lower_is_better: str | Sequence[str] = (),
) -> Records:
    """Measure how well each metric chooses between two systems as raters did.

    Args:
        rows: The scores of the rewrites that were judged.
        judgments: Raters' choices, as `Study.judgments` gives them.
        metrics: Columns, sets or your own metrics; by default every known metric that is there.
        lower_is_better: Columns from other tools in which lower is better.

    Returns:
        A row of `spearman`, `kendall` and `accuracy` for each dimension, task and metric. Each
        family of metrics and each alpha of CtxSimFit counts as a metric too.

    Raises:
        InputError: A column is not there, or no judgment is of scored rows.
    """
    source = ScoreTable(rows, lower_is_better)
    columns = source.required(metrics)
    scores = read_scores(source, with_parts_to_sweep(source, columns))
    for note in scores.notes:
        log.warning("%s", note)
    return judged_correlations(source.table, columns, scores.rows, judgments)


def with_parts_to_sweep(source: ScoreTable, columns: Sequence[ScoreColumn]) -> list[ScoreColumn]:
    return [*columns, *(source.column(n) for n in ("bertscore", "nsp") if source.has(n))]


def judged_correlations(
    table: Table,
    columns: Sequence[ScoreColumn],
    rows: Sequence[ScoredRow],
    judgments: Rows | Judgments,
) -> Records:
    scored = list(_with_equal_rewrites_tied(table, rows))
    judged = read_judgments(judgments).rows
    known = {(row.system, row.id) for row in scored}
    matched = [j for j in judged if {(j.system_a, j.id), (j.system_b, j.id)} <= known]
    if not matched:
        systems = ", ".join(dict.fromkeys(row.system for row in scored))
        raise InputError(
            f"{table.name} has no id with rows for both {judged[0].system_a} and "
            f"{judged[0].system_b} (its systems are {systems}); score the rewrites that were judged"
        )
    if len(matched) < len(judged):
        log.warning(
            "%d judgments have no scores, and count as missing.", len(judged) - len(matched)
        )
    of_rows = zip(scored, groups_in(table, "task"), strict=True)
    tasks = {row.id: task for row, task in of_rows if task != NO_GROUP}
    judged = [replace(each, task=each.task or tasks.get(each.id)) for each in judged]
    predictors = list(_predictors(scored, columns))
    found = [_row(ballot, predictor) for ballot in ballots(judged) for predictor in predictors]
    return Records([*found, *_means_over_tasks(found)])


def _with_equal_rewrites_tied(table: Table, scored: Sequence[ScoredRow]) -> Iterator[ScoredRow]:
    """Rounding differs from batch to batch, and must not choose between two copies of one text."""
    firsts: dict[tuple[str, ...], float] = {}
    for row, each in zip(table, scored, strict=True):
        rewrite, scores = str(row.get("rewrite") or "").strip(), {}
        for name, score in each.scores.items():
            first = firsts.setdefault((each.id, rewrite, name), score)
            is_rounding = rewrite and isclose(first, score, rel_tol=1e-4, abs_tol=1e-4)
            scores[name] = first if is_rounding else score
        yield replace(each, scores=scores)


def _predictors(rows: Sequence[ScoredRow], columns: Sequence[ScoreColumn]) -> Iterator[_Predictor]:
    scores = {column: by_example(rows, column.name) for column in columns}
    for column, own in scores.items():
        yield _Predictor({"metric": column.name, "members": None, "alpha": None}, {column: own})
    usable = {column.name: column for column in columns if any(scores[column].values())}
    for family, possible in FAMILIES.items():
        if members := [name for name in possible if name in usable]:
            about: Row = {"metric": family, "members": "+".join(members), "alpha": None}
            yield _Predictor(about, {usable[name]: scores[usable[name]] for name in members})
    both = [row for row in rows if {"bertscore", "nsp"} <= row.scores.keys()]
    sweeps = "ctxsimfit" in usable or {"bertscore", "nsp"} <= usable.keys()
    for alpha in ALPHAS if both and sweeps else ():
        name = f"ctxsimfit@{alpha:g}"
        mixed = [
            replace(
                row,
                scores={name: alpha * row.scores["bertscore"] + (1 - alpha) * row.scores["nsp"]},
            )
            for row in both
        ]
        about = {"metric": name, "members": None, "alpha": alpha}
        yield _Predictor(about, {ScoreColumn(name, name): by_example(mixed, name)})


def _row(ballot: Ballot, predictor: _Predictor) -> Row:
    verdicts = ballot.verdicts
    pairs = [
        (v.preference, predictor.leaning(each, *ballot.systems)) for each, v in verdicts.items()
    ]
    people, metric = np.array([p for p in pairs if p[1] is not None], float).reshape(-1, 2).T
    decided = people != 0
    row = ballot.key | predictor.about | {"n": len(people), "missing": len(verdicts) - len(people)}
    problem = why_no_correlation(metric, people)
    row |= dict.fromkeys(("spearman", "spearman_p", "kendall", "kendall_p"))
    if not problem:
        row |= {"spearman": spearman(metric, people), "kendall": kendall(metric, people)}
        row["spearman_p"], row["kendall_p"] = correlation_p_values(metric, people)
    credit = (1 + np.sign(metric[decided]) * people[decided]) / 2  # A metric's tie earns half.
    accuracy = float(credit.mean()) if decided.any() else None
    row["decided"] = int(decided.sum())
    return row | {"accuracy": accuracy, "flags": [problem] if problem else []}


def _means_over_tasks(rows: Sequence[Row]) -> Iterator[Row]:
    """Null unless every task has the figure, so that all means are of the same tasks."""

    def key(row: Row) -> tuple[str, ...]:
        return row["system_a"], row["system_b"], row["dimension"], row["metric"]

    places = {key(row): place for place, row in reversed(list(enumerate(rows)))}
    of_tasks = sorted((r for r in rows if r["task"] != ALL_TASKS), key=lambda r: places[key(r)])
    for _, grouped in groupby(of_tasks, key):
        if len(tasks := list(grouped)) > 1:
            columns = {
                name: [row[name] for row in tasks]
                for name in (*_FIGURES, "n", "missing", "decided")
            }
            yield (
                tasks[0]
                | {"task": MEAN_OF_TASKS, "spearman_p": None, "kendall_p": None}
                | {name: sum(columns[name]) for name in ("n", "missing", "decided")}
                | {
                    name: None if None in columns[name] else fmean(columns[name])
                    for name in _FIGURES
                }
                | {"flags": sorted({flag for row in tasks for flag in row["flags"]})}
            )
