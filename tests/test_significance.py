"""Tests and intervals, against scipy, brute force and their own stated rates."""

from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from ctxrewrite.analysis.columns import ScoreColumn
from ctxrewrite.analysis.comparison import compare
from ctxrewrite.analysis.scores import ScoredRow
from ctxrewrite.stats.association import correlation_p_values
from ctxrewrite.stats.means import Correction, corrected, paired_test


def test_the_interval_of_a_difference_is_paired_and_agrees_with_scipy():
    random = np.random.default_rng(0)
    shared, gaps = random.normal(0, 10, 40), random.normal(0.4, 1, 40)
    rows = [
        ScoredRow(str(n), system, True, {"m": score})
        for system, scores in [("a", shared + gaps), ("b", shared)]
        for n, score in enumerate(scores)
    ]
    found = compare(rows, ScoreColumn("m", "m"), resamples=9999).differences["a", "b"].estimate
    ends = stats.bootstrap([gaps], np.mean, method="percentile", rng=1).confidence_interval
    assert (found.low, found.high) == pytest.approx(ends, abs=0.02)


@given(st.lists(st.integers(-4, 4), min_size=1, max_size=8))
def test_a_small_sample_gets_the_share_of_all_sign_flips(gaps):
    sums = np.array(list(product([1, -1], repeat=len(gaps)))) @ gaps
    p, is_exact = paired_test(np.array(gaps, float))
    assert (p, is_exact) == (pytest.approx(np.mean(abs(sums) >= abs(sum(gaps)))), True)


@pytest.mark.parametrize(
    ("count", "kind"),
    [(7, "normal"), (30, "normal"), (30, "lognormal"), (100, "coin")],
)
def test_with_no_true_difference_about_one_test_in_twenty_rejects(count, kind):
    random = np.random.default_rng(0)
    shape = (2, 600, count)
    one, other = (
        random.integers(2, size=shape) if kind == "coin" else getattr(random, kind)(size=shape)
    )
    assert 0.02 < np.mean([paired_test(gaps).p < 0.05 for gaps in 1.0 * one - other]) < 0.075


@given(st.lists(st.floats(0, 1), min_size=1, max_size=12))
@settings(max_examples=15)
def test_corrections_equal_statsmodels(p_values):
    for ours, theirs in [(Correction.HOLM, "holm"), (Correction.BH, "fdr_bh")]:
        assert corrected(p_values, ours) == pytest.approx(multipletests(p_values, method=theirs)[1])


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 3)), min_size=3, max_size=4))
@settings(max_examples=15)
def test_a_small_correlation_gets_the_share_of_all_pairings(pairs):
    x, y = np.array(pairs, float).T
    assume(np.ptp(x) and np.ptp(y))
    for p, measure in zip(
        correlation_p_values(x, y), (stats.spearmanr, stats.kendalltau), strict=True
    ):
        sizes = np.abs([measure(x, each).statistic for each in permutations(y)])
        assert p == pytest.approx(np.mean(sizes >= sizes[0] - 1e-9))


def test_a_lucky_match_of_mostly_ties_is_not_called_impossible():
    choices = np.array([1.0] * 11 + [-1.0])
    assert correlation_p_values(choices, choices) == pytest.approx((1 / 12, 1 / 12), abs=0.01)
