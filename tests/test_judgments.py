"""Statistics of judgments. Every rater here is simulated, or from a published worked example."""

import krippendorff
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from simulation import judgment
from statsmodels.stats import inter_rater
from statsmodels.stats.proportion import proportion_confint

from ctxrewrite import analyze_judgments, analyze_raters, correlate_judgments
from ctxrewrite.stats.agreement import fleiss_kappa, krippendorff_alpha

CHOICES = {"a": "a", "b": "b", "t": "tie", ".": None}


def judged(*pairs, **more):
    """Each pair is its raters' choices, such as `ab.`"""
    return [
        judgment(n, rater, CHOICES[choice], **more)
        for n, choices in enumerate(pairs)
        for rater, choice in enumerate(choices)
    ]


def scored(metric, ours, theirs):
    both = {"ours": ours, "theirs": theirs}
    return [{"id": n, "system": s, metric: v} for s in both for n, v in enumerate(both[s])]


def test_krippendorffs_worked_example_with_missing_ratings():
    # Example C of "Computing Krippendorff's Alpha-Reliability" (2011), a unit a word.
    units = [
        "111",
        "2232",
        "3333",
        "3333",
        "2222",
        "1234",
        "4444",
        "1121",
        "2222",
        "555",
        "11",
        "3",
    ]
    counts = np.array([[unit.count(value) for value in "12345"] for unit in units], float)
    assert krippendorff_alpha(counts) == pytest.approx(0.743, abs=5e-4)
    assert fleiss_kappa(counts) == pytest.approx(0.76117, abs=5e-6)  # As Gwet's irrCAC prints it.


def test_the_worked_example_of_fleiss_kappa():
    # Wikipedia's: 14 raters, 10 subjects, 5 categories, in hexadecimal.
    rows = [
        "0000e",
        "02642",
        "00356",
        "03920",
        "22811",
        "77000",
        "32630",
        "25322",
        "65210",
        "02237",
    ]
    counts = np.array([[int(digit, 16) for digit in row] for row in rows], float)
    assert fleiss_kappa(counts) == pytest.approx(0.210, abs=5e-4)


@given(st.lists(st.text("abt.", min_size=3, max_size=3), min_size=2, max_size=12))
def test_alpha_is_nominal_and_skips_and_counts_missing_ratings(pairs):
    pairs = ["aab", *pairs]
    (row,) = analyze_judgments(judged(*pairs))
    data = [["atb".index(c) if c != "." else np.nan for c in pair] for pair in pairs]
    expected = krippendorff.alpha(np.transpose(data), level_of_measurement="nominal")
    assert row["krippendorff_alpha"] == pytest.approx(expected)
    assert row["missing"] == "".join(pairs).count(".")


@given(st.lists(st.text("abt", min_size=3, max_size=3), min_size=2, max_size=12))
def test_kappa_equals_statsmodels(pairs):
    assume(len(set("".join(pairs))) > 1)
    expected = inter_rater.fleiss_kappa([[pair.count(c) for c in "abt"] for pair in pairs])
    assert analyze_judgments(judged(*pairs))[0]["fleiss_kappa"] == pytest.approx(expected)


def test_a_three_way_split_is_a_tie_and_shares_have_intervals_and_a_test():
    (row,) = analyze_judgments(judged(*["aab"] * 7, "abt", "ab.", "bbt"))
    assert (row["win"], row["tie"], row["loss"]) == (0.7, 0.2, 0.1)
    assert (row["win_low"], row["win_high"]) == pytest.approx(
        proportion_confint(7, 10, method="wilson")
    )
    assert row["p"] == pytest.approx(2 * 9 / 256)


def test_one_choice_everywhere_is_undefined_with_a_reason(run, jsonl):
    finished = run("study", "analyze", jsonl(judged("aaa", "aaa")))
    (row,) = finished.rows
    assert (row["krippendorff_alpha"], row["fleiss_kappa"], row["raw_agreement"]) == (None, None, 1)
    assert "undefined where every rater made the same choice" in finished.err
    assert "by simulated raters" in finished.err


def test_swapped_systems_repeats_and_bad_choices(run, jsonl):
    rows = judged("aa")
    rows += [
        judgment(0, 2, "B", system_a="theirs", system_b="ours"),
        rows[0],
        judgment(0, 3, "left"),
    ]
    finished = run("study", "analyze", jsonl(rows))
    assert (finished.status, finished.rows[0]["ratings"], finished.rows[0]["raw_agreement"]) == (
        3,
        3,
        1,
    )
    assert "2 judgments were left out" in finished.err


def test_a_rater_who_takes_the_first_shown_stands_out():
    rows = []
    for n, first in enumerate("ab" * 5):
        rows += [judgment(n, name, "a", shown_first=first, seconds=20) for name in ("x", "y")]
        rows += [judgment(n, "hasty", first, shown_first=first, seconds=2)]
    careful, _, hasty = analyze_raters(rows)
    names = ("agreement", "median_seconds", "first_share", "side_bias_p")
    assert [careful[name] for name in names] == [0.75, 20, 0.5, 1]
    assert [hasty[name] for name in names] == pytest.approx([0.5, 2, 1, 2 / 1024])


@pytest.mark.parametrize(
    ("metric", "sign"), [("rouge", -1), ("wer", 1), ("perplexity", 1), ("coherence", 1)]
)
def test_the_lower_score_wins_where_lower_is_better_and_equal_scores_tie(metric, sign):
    rows = scored(metric, [1, 5, 3, None], [2, 4, 3, 1])
    row = correlate_judgments(rows, judged("a", "b", "t", "a"))[0]
    assert (row["spearman"], row["kendall"]) == pytest.approx((sign, sign))
    assert (row["accuracy"], row["n"], row["missing"]) == (max(sign, 0), 3, 1)


def test_rounding_does_not_choose_between_two_copies_of_one_rewrite():
    rows = scored("nsp", [0.9999991], [0.999999])
    for cells, accuracy in [({}, 1), ({"rewrite": "The same."}, 0.5)]:
        (row,) = correlate_judgments([each | cells for each in rows], judged("a"))
        assert row["accuracy"] == accuracy


def test_families_name_their_members_and_tasks_are_averaged():
    rows = scored("rouge", [1, 0, 1] * 2, [0, 1, 0] * 2)
    rows = [row | {"wer": 1 - row["rouge"], "task": "xy"[row["id"] // 3]} for row in rows]
    found = correlate_judgments(rows, judged(*"aba", *"abb"))
    family = {row["task"]: row for row in found if row["metric"] == "lexical"}
    assert family["mean"]["members"] == "rouge+wer"
    assert [family[task]["spearman"] for task in ("x", "y", "mean")] == pytest.approx(
        [1, 0.5, 0.75]
    )


def test_the_alpha_sweep_runs_from_nsp_to_bertscore(run, jsonl):
    rows = [
        r | {"nsp": (1 - r["bertscore"]) / 3} for r in scored("bertscore", [1, 0, 1], [0, 1, 0])
    ]
    found = run("correlate", jsonl(rows), "--judgments", jsonl(judged(*"aba"), "j.jsonl")).rows
    curve = [row["spearman"] for row in found if row["alpha"] is not None]
    assert curve == pytest.approx([-1] * 3 + [1] * 8)  # They balance at alpha 0.25.


def test_judgments_of_other_systems_are_refused(run, jsonl):
    path = jsonl(judged("a", system_a="else"), "j.jsonl")
    finished = run("correlate", jsonl(scored("wer", [1], [2])), "--judgments", path)
    assert (finished.status, "its systems are ours, theirs" in finished.err) == (1, True)


def test_six_pairs_split_five_to_one_get_an_exact_test():
    rows = scored("rouge", [1, 1, 1, 1, 1, 0], [0, 0, 0, 0, 0, 1])
    row = correlate_judgments(rows, judged(*"aaaaab"))[0]
    assert (row["spearman"], row["spearman_p"], row["kendall_p"]) == pytest.approx(
        (1, 1 / 6, 1 / 6)
    )
