"""Compare systems on the examples that they share, with intervals and paired tests."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from math import nan

import numpy as np

from ctxrewrite.analysis.columns import ScoreColumn
from ctxrewrite.analysis.pairing import Pairing
from ctxrewrite.analysis.scores import ScoredRow, by_example
from ctxrewrite.defaults import RESAMPLES, SIGNIFICANCE
from ctxrewrite.stats.bootstrap import interval
from ctxrewrite.stats.means import Correction, corrected, least_p, paired_test, resampled_means
from ctxrewrite.stats.ranks import Numbers

_ROUNDING = 1e-12  # Averaging repeats must not make equal scores differ.


@dataclass(frozen=True, slots=True)
class Estimate:
    """A mean and its 95% interval, whose ends are NaN for one example."""

    mean: float
    low: float
    high: float
    count: int


@dataclass(slots=True)
class Difference:
    """One system's score minus another's."""

    estimate: Estimate
    p: float
    is_exact: bool
    corrected_p: float = nan
    """Set by `correct`, as is the next."""
    is_testable: bool = True
    """False if so few examples could not have been significant, whatever their scores."""

    @property
    def is_significant(self) -> bool:
        return self.corrected_p < SIGNIFICANCE


@dataclass(frozen=True, slots=True)
class Comparison:
    pairing: Pairing
    means: dict[str, Estimate]
    """A system with no score at all is absent."""
    differences: dict[tuple[str, str], Difference]
    """Empty if the systems share no example."""

    @property
    def column(self) -> ScoreColumn:
        return self.pairing.column

    def between(self, one: str, other: str) -> Difference | None:
        """The test of two systems, whichever was subtracted from which."""
        return self.differences.get((one, other)) or self.differences.get((other, one))

    def lead(self, one: str, other: str) -> float:
        """Above 0 if `one` is the better."""
        return self.column.direction * (self.means[one].mean - self.means[other].mean)

    def beats(self, one: str, other: str) -> bool:
        test = self.between(one, other)
        return bool(test and test.is_significant and self.lead(one, other) > 0)

    def beats_all(self, system: str) -> bool:
        others = [other for other in self.means if other != system]
        return bool(others) and all(self.beats(system, other) for other in others)


def compare(
    rows: Sequence[ScoredRow],
    column: ScoreColumn,
    *,
    baseline: str | None = None,
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> Comparison:
    """Test each system against the `baseline`, or with none, every two against each other."""
    scoring = {row.system for row in rows if column.name in row.scores}
    systems = [name for name in dict.fromkeys(row.system for row in rows) if name in scoring]
    pairing = Pairing(column, systems)
    examples = [scores for _, scores in sorted(by_example(rows, column.name).items())]
    shared = list(filter(pairing.add, examples))
    values = {
        name: np.array([each[name] for each in shared or examples if name in each])
        for name in systems
    }
    if shared:
        lines = resampled_means(np.array(list(values.values())), resamples, seed)
        draws = dict(zip(systems, lines, strict=True))
    else:
        draws = {
            name: resampled_means(own[None], resamples, seed)[0] for name, own in values.items()
        }
    means = {n: _estimate(mean, draws[n], pairing.count(n)) for n, mean in pairing.means.items()}

    def difference(one: str, other: str) -> Difference:
        is_same = np.isclose(values[one], values[other], rtol=_ROUNDING, atol=0)
        gaps = np.where(is_same, 0, values[one] - values[other])
        estimate = _estimate(float(gaps.mean()), draws[one] - draws[other], len(gaps))
        return Difference(estimate, *paired_test(gaps))

    if baseline is None:
        pairs = list(combinations(systems, 2))
    else:
        pairs = [(name, baseline) for name in systems if name != baseline and baseline in systems]
    return Comparison(pairing, means, {pair: difference(*pair) for pair in pairs if shared})


def correct(comparisons: Sequence[Comparison], correction: Correction) -> None:
    """Treat all of their tests as one family, in which some would look significant by chance."""
    tests = [test for each in comparisons for test in each.differences.values()]
    found = corrected([test.p for test in tests], correction)
    at_best = corrected([least_p(test.estimate.count) for test in tests], correction)
    for test, p, least in zip(tests, found, at_best, strict=True):
        test.corrected_p, test.is_testable = p, least < SIGNIFICANCE


def _estimate(mean: float, draws: Numbers, count: int) -> Estimate:
    low, high = (nan if end is None else end for end in interval(draws))
    return Estimate(mean, low, high, count)
