import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from samples import column
from scipy import stats

from ctxrewrite import CtxRewriteError, correlate


def rated(count=60, seed=0):
    """Simulated ratings, which `meaning` and `wer` follow closely and `rouge` loosely."""
    random = np.random.default_rng(seed)
    return [
        {
            "id": n,
            "task": "ab"[n % 2],
            "human": round(truth),
            "meaning": truth + random.normal(0, 0.3),
            "wer": -truth + random.normal(0, 0.3),
            "rouge": truth + random.normal(0, 4),
        }
        for n, truth in enumerate(random.uniform(1, 5, count).tolist())
    ]


def by_metric(rows, **options):
    found = correlate(rows, human="human", **{"resamples": 300, **options})
    return {row["metric"]: row for row in found}


def test_a_worked_example():
    rows = [{"human": h, "nsp": s} for h, s in [(1, 1), (2, 3), (3, 2), (4, 4)]]
    row = by_metric(rows)["nsp"]
    # 1 - 6 * 2 / (4 * 15), and five concordant pairs of six.
    assert (row["spearman"], row["kendall"]) == pytest.approx((0.8, 4 / 6))


def test_figures_and_intervals_equal_scipys():
    rows = rated()
    data = column(rows, "rouge"), column(rows, "human")
    row = by_metric(rows, metrics="rouge", resamples=2000)["rouge"]
    assert (row["spearman"], row["spearman_p"]) == pytest.approx(tuple(stats.spearmanr(*data)))
    assert (row["kendall"], row["kendall_p"]) == pytest.approx(tuple(stats.kendalltau(*data)))
    oracle = stats.bootstrap(
        data,
        lambda x, y: stats.spearmanr(x, y).statistic,
        paired=True,
        method="percentile",
        n_resamples=2000,
        rng=1,
    )
    found = row["spearman_low"], row["spearman_high"]
    assert found == pytest.approx(tuple(oracle.confidence_interval), abs=0.03)


def test_intervals_are_seeded():
    one, same, other = (by_metric(rated(), resamples=20, seed=seed) for seed in (0, 0, 1))
    assert one == same != other


def test_repeating_an_examples_rows_does_not_narrow_an_interval():
    once, often = (by_metric(rated() * times, metrics="rouge")["rouge"] for times in (1, 9))
    assert often["spearman_low"] == pytest.approx(once["spearman_low"])


def test_the_paired_test_finds_a_real_lead_and_knows_direction():
    found = by_metric(rated(), versus="wer")
    assert found["wer"]["spearman"] < -0.8
    assert found["rouge"]["lead_high"] < 0
    assert found["rouge"]["lead_p"] < 0.01
    assert found["meaning"]["lead_p"] > 0.05
    assert by_metric(rated())["rouge"]["versus"] in ("meaning", "wer")


def test_missing_cells_are_skipped_and_counted(caplog):
    rows = rated(10)
    rows[0]["human"], rows[1]["rouge"], rows[2]["rouge"] = None, "", "high"
    found = by_metric(rows)
    assert [(found[name]["n"], found[name]["missing"]) for name in ("wer", "rouge")] == [
        (9, 1),
        (7, 3),
    ]
    assert "row 3: 'rouge' is not a number" in caplog.text


@pytest.mark.parametrize(
    ("rows", "flag"),
    [
        (rated(2), "too-few-rows"),
        ([row | {"human": 3} for row in rated(5)], "constant-ratings"),
        ([row | {"wer": 0} for row in rated(5)], "constant-scores"),
    ],
)
def test_an_undefined_correlation_is_null_with_its_reason(rows, flag):
    row = by_metric(rows)["wer"]
    assert (row["spearman"], row["lead"], row["flags"]) == (None, None, [flag])


def test_an_unknown_column_is_named():
    with pytest.raises(CtxRewriteError, match="--human: unknown column 'humans'"):
        correlate(rated(), human="humans")


def test_the_command_groups_another_tools_file(run):
    lines = [f"{row['task']},{row['human']},{row['meaning']}" for row in rated()]
    Path("theirs.csv").write_text("\n".join(["Task,Rating,BLEURT", *lines]))
    finished = run(
        "correlate", "theirs.csv", "--human", "rating", "--by", "task", "--resamples", 50
    )
    found = [(row["task"], row["metric"], row["n"]) for row in finished.rows]
    assert found == [("a", "BLEURT", 30), ("b", "BLEURT", 30)]
    assert "95% intervals" in finished.err


def test_it_never_imports_torch():
    program = (
        "import sys, ctxrewrite;"
        "ctxrewrite.correlate([dict(h=n, ctxquality=n % 3) for n in range(5)], human='h');"
        "sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
