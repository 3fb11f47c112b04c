"""Decide whether a run is fit to ship, alone or against a baseline."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from ctxrewrite.analysis.columns import ScoreColumn, ScoreTable
from ctxrewrite.analysis.comparison import compare, correct
from ctxrewrite.analysis.scores import ScoredRow, by_example, grouped_by_system, read_scores
from ctxrewrite.errors import InputError, SettingError, require_at_least
from ctxrewrite.metrics.selection import MetricSpecs
from ctxrewrite.signature import Signature
from ctxrewrite.stats.means import Correction
from ctxrewrite.tables import Rows, Table
from ctxrewrite.tables.sidecar import recorded_about

_ROUNDING = 1e-5  # Scores differ this much from batch to batch.
_MORE_NOT_OK = 0.05


@dataclass(frozen=True, slots=True)
class Finding:
    check: str
    """`drop`, `threshold`, `not-ok` or `signature`."""
    system: str | None
    metric: str | None
    passed: bool
    detail: str
    mean: float | None = None
    """The run's, for a `drop` or a `threshold`."""
    baseline_mean: float | None = None


@dataclass(frozen=True, slots=True)
class Checked:
    """True if every check passed."""

    findings: list[Finding]
    notes: list[str] = field(default_factory=list)
    """What was left out or averaged, and why."""

    @property
    def ok(self) -> bool:
        return all(finding.passed for finding in self.findings)

    def __bool__(self) -> bool:
        return self.ok


def check(
    rows: Rows,
    baseline: Rows | None = None,
    *,
    metrics: MetricSpecs = (),
    lower_is_better: str | Sequence[str] = (),
    minimum: Mapping[str, float] | None = None,
    maximum: Mapping[str, float] | None = None,
    max_not_ok: float | None = None,
    tolerance: float = 0.0,
    ignore_signatures: bool = False,
) -> Checked:
    """Check each system's scores, alone or against a baseline.

    Args:
        rows: The run's scores.
        baseline: An earlier run's, of the same examples.
        metrics: Those to compare with the baseline; by default every known metric that it has.
        lower_is_better: Columns from other tools in which lower is better.
        minimum, maximum: The lowest and the highest mean allowed, by column.
        max_not_ok: A share of the rows; by default 0.05 more than the baseline has.
        tolerance: A drop this small passes.
        ignore_signatures: Compare scores even if they were made differently.

    Returns:
        `findings` and `notes` on what was left out. It is `ok`, and true, if every finding passed.
        Each has its `check`, `system`, `metric`, `passed`, `detail`, `mean` and `baseline_mean`.

    Raises:
        InputError: A column is not there, or the two tables have no example in common.
        SettingError: A limit is out of range.
    """
    require_at_least(0, tolerance=tolerance, max_not_ok=max_not_ok)
    if max_not_ok and max_not_ok > 1:
        raise SettingError(f"max not ok is {max_not_ok:g}; give a share from 0 to 1")
    run = ScoreTable(rows, lower_is_better)
    earlier = None if baseline is None else ScoreTable(baseline, lower_is_better)
    old_columns = (earlier or run).required(metrics)
    compared = [_counterpart(column, run) for column in old_columns]
    bounds = [
        (run.column(name, option), sign, bound)
        for option, sign, given in (("--min", 1, minimum), ("--max", -1, maximum))
        for name, bound in (given or {}).items()
    ]
    bounded = [column for column, _, _ in bounds]
    scores = read_scores(run, [*compared, *bounded], earlier.table if earlier else ())
    new, old, notes = grouped_by_system(scores.rows), _Systems(), scores.notes
    if earlier:
        old_scores = read_scores(earlier, old_columns, run.table)
        notes += [f"In the baseline: {note}" for note in old_scores.notes if note not in notes]
        old = _matched(grouped_by_system(old_scores.rows), new, notes)

    findings = list(_drops(new, old, compared, tolerance, notes))
    names, bounded_names = [c.name for c in compared], {c.name for c in bounded}
    for system in {**new, **old}:
        own, before = new.get(system, []), old.get(system, [])
        findings += [_threshold(system, own, column.name, *bound) for column, *bound in bounds]
        findings.append(_not_ok(system, own, before, names, bounded_names, max_not_ok))
    if earlier and not ignore_signatures:
        findings += _signatures(run.table, earlier.table, names)
    return Checked(findings, notes)


def _counterpart(column: ScoreColumn, run: ScoreTable) -> ScoreColumn:
    """The run's column for one of the baseline's. Either may know its direction."""
    if not run.has(column.name):
        remedy = "score it with the same metrics, or pass --metrics"
        run.table.require(column.name, "the comparison", remedy)
    own = run.column(column.name)
    return replace(
        own, name=column.name, lower_is_better=own.lower_is_better or column.lower_is_better
    )


_Systems = dict[str, list[ScoredRow]]


def _matched(old: _Systems, new: _Systems, notes: Sequence[str]) -> _Systems:
    """By name, except that a lone system is matched with a lone one: a new model, say."""
    if len(old) == len(new) == 1:
        old = dict(zip(new, old.values(), strict=True))
    for system in old.keys() & new.keys():
        if {row.id for row in old[system]} & {row.id for row in new[system]}:
            return old
    raise InputError(
        "the run and the baseline have no system and example in common; score the same examples, "
        f"with the same ids and system names. {' '.join(notes)}".strip()
    )


def _drops(
    new: _Systems, old: _Systems, columns: Sequence[ScoreColumn], tolerance: float, notes: list[str]
) -> Iterator[Finding]:
    comparisons = []
    for system, own in new.items():
        if system not in old:
            notes += [f"{system} is not in the baseline, so it cannot drop."] * bool(old)
            continue
        rows = [replace(row, system="new") for row in own]
        rows += [replace(row, system="old") for row in old[system]]
        comparisons += [(system, compare(rows, column, resamples=0)) for column in columns]
    correct([found for _, found in comparisons], Correction.BH)
    for system, found in comparisons:
        if not (test := found.between("new", "old")):
            notes.append(f"No example of {system} has {found.column.name} in both runs.")
            continue
        before, after = found.means["old"].mean, found.means["new"].mean
        least = max(tolerance, _ROUNDING * max(abs(before), 1))
        has_dropped = test.is_significant and found.lead("old", "new") > least
        shared, examples = found.pairing.shared, found.pairing.examples
        counted = f"{shared:,}" + f" of {examples:,}" * (shared < examples)
        detail = f"{before:.4f} to {after:.4f} on {counted} examples (p = {test.corrected_p:.3f})"
        if not test.is_testable:
            detail += "; too few examples to test, so rely on --min"
        yield Finding("drop", system, found.column.name, not has_dropped, detail, after, before)


def _threshold(
    system: str, rows: Sequence[ScoredRow], metric: str, sign: float, bound: float
) -> Finding:
    """Of all the system's own examples, so that another system's failures cannot move it."""
    examples = by_example(rows, metric).values()
    if not (scores := [score for each in examples for score in each.values()]):
        return Finding("threshold", system, metric, False, "no row has a score")
    mean, side = fmean(scores), "least" if sign > 0 else "most"
    counted = f"{len(scores):,}" + f" of its {len(examples):,}" * (len(scores) < len(examples))
    detail = f"the mean of {counted} is {mean:.4f}, and must be at {side} {bound:g}"
    return Finding("threshold", system, metric, sign * mean >= sign * bound, detail, mean)


def _not_ok(
    system: str,
    new: Sequence[ScoredRow],
    old: Sequence[ScoredRow],
    metrics: Sequence[str],
    bounded: set[str],
    limit: float | None,
) -> Finding:
    """An example that has lost its row or a score counts too, so that dropping it cannot pass."""
    expected = {row.id: row.scores.keys() & metrics for row in old}
    failed = sum(
        not (row.ok and row.scores and expected.get(row.id, bounded) <= row.scores.keys())
        for row in new
    )
    absent = len(expected.keys() - {row.id for row in new})
    if limit is None:
        limit = _MORE_NOT_OK + (fmean(not (row.ok and row.scores) for row in old) if old else 0)
    share = (failed + absent) / (len(new) + absent)
    counts = f"{failed:,} rows are not ok or unscored, and {absent:,} are missing"
    detail = f"{counts}: {share:.1%}, against a limit of {limit:.1%}"
    return Finding("not-ok", system, None, share <= limit, detail)


def _signatures(table: Table, old_table: Table, metrics: Sequence[str]) -> Iterator[Finding]:
    new, old = (recorded_about(each).get("signatures", {}) for each in (table, old_table))
    for metric in metrics:
        if metric not in new or metric not in old:
            yield Finding("signature", None, metric, True, "not compared: a .meta.json is missing")
            continue
        # An upgrade alone must not fail a user's CI. If it moves a score, that shows as a drop.
        before, after = (Signature.parse(each[metric]).without("version") for each in (old, new))
        if before != after:
            was, now = " ".join(before.beyond(after)), " ".join(after.beyond(before))
            detail = f"was {was}, is {now}; score the baseline again, or pass --ignore-signatures"
            yield Finding("signature", None, metric, False, detail)
