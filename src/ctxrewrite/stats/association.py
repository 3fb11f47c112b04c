"""Tests of rank correlation that hold for small samples, and for those that are mostly ties."""

from itertools import permutations

import numpy as np
from scipy import stats

from ctxrewrite.stats.ranks import Numbers

_MOST_FOR_EXACT = 7
_MOST_CELLS = 250
_SHUFFLES = 9999


def correlation_p_values(x: Numbers, y: Numbers) -> tuple[float, float]:
    """Two-sided, for Spearman's rho and Kendall's tau. Both sides must vary.

    With few distinct values, the usual approximations call a lucky match impossible. So the table
    of counts is set against those of every pairing, or of a seeded sample of pairings.
    """
    (xs, of_x), (ys, of_y) = (np.unique(side, return_inverse=True) for side in (x, y))
    if len(xs) * len(ys) > _MOST_CELLS:
        return float(stats.spearmanr(x, y).pvalue), float(stats.kendalltau(x, y).pvalue)
    in_row, in_column = np.eye(len(xs))[of_x], np.eye(len(ys))[of_y]
    observed = in_row.T @ in_column
    if len(x) <= _MOST_FOR_EXACT:  # The first pairing is the observed one.
        tables = in_row.T @ in_column[np.array(list(permutations(range(len(y)))))]
    else:
        shuffled = stats.random_table(observed.sum(1), observed.sum(0), seed=0).rvs(_SHUFFLES)
        tables = np.concatenate([[observed], shuffled])
    down, across = _order(len(xs)), _order(len(ys))
    # Pairing changes only the numerators, which are whole numbers and so compare exactly.
    rho = (down @ observed.sum(1)) @ tables @ (across @ observed.sum(0))
    tau = (tables * (down @ tables @ across.T)).sum((1, 2))
    return _share_as_large(rho), _share_as_large(tau)


def _order(values: int) -> Numbers:
    """1 where the row's value is above the column's, and -1 where it is below."""
    return np.sign(np.subtract.outer(np.arange(values), np.arange(values)), dtype=float)


def _share_as_large(statistics: Numbers) -> float:
    return float(np.mean(np.abs(statistics) >= abs(statistics[0])))
