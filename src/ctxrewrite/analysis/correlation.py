"""How well each metric agrees with people's ratings."""

import logging
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ctxrewrite.analysis.columns import ScoreColumn, ScoreTable
from ctxrewrite.analysis.ratings import RatedGroup, rated_groups
from ctxrewrite.defaults import RESAMPLES
from ctxrewrite.errors import require_at_least
from ctxrewrite.metrics.selection import MetricSpecs
from ctxrewrite.records import Row
from ctxrewrite.stats.association import correlation_p_values
from ctxrewrite.stats.bootstrap import Bootstrap, Indices, interval, p_value_against_zero
from ctxrewrite.stats.means import least_p
from ctxrewrite.stats.ranks import FEWEST_ROWS, Numbers, kendall, spearman, why_no_correlation
from ctxrewrite.tables import Rows
from ctxrewrite.tables.frames import Records

log = logging.getLogger(__name__)

_FIGURES = ("", "_low", "_high", "_p")


def correlate(
    rows: Rows,
    *,
    human: str,
    metrics: MetricSpecs = (),
    lower_is_better: str | Sequence[str] = (),
    by: str | Sequence[str] = (),
    versus: str | None = None,
    resample_by: str = "id",
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> Records:
    """Measure how well each metric agrees with people's ratings.

    Args:
        rows: Scored and rated rows.
        human: The column of ratings, in which higher is better.
        metrics: Columns, sets or your own metrics; by default every known metric that is there.
        lower_is_better: Columns from other tools in which lower is better.
        by: Columns to group the rows by.
        versus: The metric to test each against; by default the best of the others.
        resample_by: The column that names the examples which intervals and that test resample.
        resamples, seed: How often to resample them, and from which seed.

    Returns:
        A row for each group and metric, with `spearman`, `kendall` and its `lead` over `versus`.
        Each has an interval and a p-value.

    Raises:
        InputError: A column is not there, or no row has a rating.
        SettingError: `resamples` or `seed` is negative.
    """
    require_at_least(0, resamples=resamples, seed=seed)
    source = ScoreTable(rows, lower_is_better)
    table = source.table
    human, groupings = table.column_named(human, "--human"), table.columns_named(by, "--by")
    if resample_by != "id":
        resample_by = table.column_named(resample_by, "--resample-by")
    chosen = {c.header: c for c in source.required(metrics, [human, resample_by, *groupings])}
    rivals = [
        chosen.setdefault(header, source.column(header))
        for header in table.columns_named(versus or (), "--versus")
    ]
    groups = rated_groups(table, human, list(chosen.values()), groupings, resample_by)
    for note in source.notes:
        log.warning("%s", note)
    bootstrap = Bootstrap(resamples, seed)
    return Records(row for group in groups for row in _rows_of(group, human, rivals, bootstrap))


def _rows_of(
    group: RatedGroup, human: str, rivals: Sequence[ScoreColumn], bootstrap: Bootstrap
) -> Iterator[Row]:
    rows = {column: _agreement(group, column, bootstrap) for column in group.scores}
    defined = [column for column, row in rows.items() if row["spearman"] is not None]
    best_first = sorted(defined, key=lambda column: -column.direction * rows[column]["spearman"])
    for column, row in rows.items():
        rival = next((other for other in rivals or best_first if other != column), None)
        test = _paired_test(group, column, rival, bootstrap)
        about = {"metric": column.name, "human": human, "lower_is_better": column.lower_is_better}
        yield group.key | about | row | {"versus": rival and rival.name} | test


def _agreement(group: RatedGroup, column: ScoreColumn, bootstrap: Bootstrap) -> Row:
    examples, (ratings, scores) = _complete_rows(group, group.scores[column])
    row: Row = {"n": len(ratings), "missing": len(group.ratings) - len(ratings)}
    if problem := why_no_correlation(scores, ratings):
        return row | _named("spearman", None) | _named("kendall", None) | {"flags": [problem]}

    def figures(measure: Callable[[Numbers, Numbers], float], p: float) -> tuple[object, ...]:
        draws = bootstrap.draws(lambda at: measure(scores[at], ratings[at]), examples)
        return measure(scores, ratings), *interval(draws), p

    of_rho, of_tau = correlation_p_values(scores, ratings)
    row |= _named("spearman", figures(spearman, of_rho))
    return row | _named("kendall", figures(kendall, of_tau)) | {"flags": []}


def _paired_test(
    group: RatedGroup, column: ScoreColumn, rival: ScoreColumn | None, bootstrap: Bootstrap
) -> Row:
    """By how much Spearman a metric beats its rival, each turned so that higher is better."""
    if rival is None:
        return _named("lead", None)
    turned = (each.direction * group.scores[each] for each in (column, rival))
    examples, (ratings, ours, theirs) = _complete_rows(group, *turned)

    def lead(at: Indices) -> float:
        return spearman(ours[at], ratings[at]) - spearman(theirs[at], ratings[at])

    observed = lead(np.arange(len(ratings)))
    if len(ratings) < FEWEST_ROWS or np.isnan(observed):
        return _named("lead", None)
    draws = bootstrap.draws(lead, examples)
    p = p_value_against_zero(draws)
    return _named("lead", (observed, *interval(draws), p and max(p, least_p(len(set(examples))))))


def _complete_rows(group: RatedGroup, *scores: Numbers) -> tuple[Indices, Numbers]:
    columns = np.array([group.ratings, *scores])
    is_complete = ~np.isnan(columns).any(axis=0)
    return group.examples[is_complete], columns[:, is_complete]


def _named(prefix: str, figures: Sequence[object] | None) -> Row:
    names = [prefix + suffix for suffix in _FIGURES]
    return dict(zip(names, figures, strict=True)) if figures else dict.fromkeys(names)
