"""Intervals for means, paired tests, and corrections for making many tests."""

import warnings
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from scipy import stats

from ctxrewrite.stats.ranks import Numbers

MOST_FOR_EXACT = 13
_CELLS_AT_ONCE = 2_000_000


class PairedTest(NamedTuple):
    p: float
    is_exact: bool


class Correction(StrEnum):
    HOLM = "holm"
    BH = "bh"
    NONE = "none"


def resampled_means(values: Numbers, resamples: int, seed: int) -> Numbers:
    """A line of bootstrap means for each line of `values`, which has a column for each example.

    All lines draw the same examples, so two can be subtracted. One example gives no draws.
    """
    if values.shape[1] < 2 or not resamples:
        return values[:, :0]
    batch = max(_CELLS_AT_ONCE // values.size, 1)
    found = stats.bootstrap(
        [values], np.mean, axis=1, method="percentile", n_resamples=resamples, batch=batch, rng=seed
    )
    return np.asarray(found.bootstrap_distribution)


def paired_test(differences: Numbers) -> PairedTest:
    """Two-sided: an exact permutation test where few examples differ, or else Student's t."""
    differing = differences[differences != 0]
    if len(differing) < 2:
        return PairedTest(1.0, True)
    if len(differing) <= MOST_FOR_EXACT:
        exact = stats.permutation_test(
            [differing], np.mean, permutation_type="samples", n_resamples=np.inf
        )
        return PairedTest(float(exact.pvalue), True)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # Of no variance.
        p = float(stats.ttest_1samp(differences, 0).pvalue)
    return PairedTest(max(least_p(len(differing)), p), False)


def least_p(examples: int) -> float:
    """The chance that they all fall on one side, which no honest paired test can go under."""
    return min(2.0 ** (1 - examples), 1.0)


def corrected(p_values: Sequence[float], correction: Correction) -> list[float]:
    """Holm's bounds the chance of any false claim, and Benjamini-Hochberg's their share."""
    if correction is Correction.NONE or not p_values:
        return list(p_values)
    if correction is Correction.BH:
        return list(map(float, stats.false_discovery_control(p_values)))
    # scipy lacks Holm's, and statsmodels would make every user install pandas.
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1))
    return list(map(float, np.minimum(stepped, 1)[np.argsort(order)]))
