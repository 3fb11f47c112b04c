"""A user's metric goes wherever ours do."""

from functools import partial
from pathlib import Path

import pytest
from samples import column
from simulation import rewrites

from ctxrewrite import (
    Metric,
    Score,
    Scorer,
    SettingError,
    metric,
    read_table,
    score_to_file,
    summarize,
)

MINE = """
from ctxrewrite import metric

@metric(lower_is_better=True)
def typos(rewrite):
    return rewrite.count("Poor") + len(rewrite) / 100
"""


def growth(rewrite, source, scale=1):
    return scale * len(rewrite) / len(source)


class Letters(Metric):
    name, needs, lower_is_better = "letters", ("rewrite",), True

    def settings(self):
        return {"unit": "letter"}

    def measure(self, examples, memo):
        return [Score(len(each.rewrite)) for each in examples]


def test_functions_and_classes_score_beside_ours_and_keep_their_direction():
    rows = [
        {"id": 1, "system": system, "source": "ab", "rewrite": rewrite}
        for system, rewrite in [("short", "a"), ("long", "abcd")]
    ]
    scorer = Scorer(["wer", growth, Letters()])
    scored = scorer.score(rows)
    assert (column(scored, "growth"), column(scored, "letters")) == ([0.5, 2], [1, 4])
    assert scorer.signatures["letters"].startswith("letters|better:lower|unit:letter|")
    best = summarize(scored).best
    assert (best["growth"], best["letters"]) == (["long"], ["short"])


@pytest.mark.parametrize("origin", ["file", "module", "entry point"])
def test_one_named_on_the_command_line_reaches_every_comparison(origin, run, jsonl, monkeypatch):
    module = f"mine_by_{origin[0]}"
    Path(f"{module}.py").write_text(MINE)
    if origin == "entry point":
        Path("mine-1.dist-info").mkdir()
        Path("mine-1.dist-info/METADATA").write_text("Name: mine\nVersion: 1\n")
        Path("mine-1.dist-info/entry_points.txt").write_text(
            f"[ctxrewrite.metrics]\ntypos = {module}:typos\n"
        )
    if origin != "file":
        monkeypatch.syspath_prepend(Path.cwd())
    name = {"file": f"{module}.py:typos", "module": f"{module}:typos"}.get(origin, "typos")
    rows = [row | {"rating": row["system"] == "ours"} for row in rewrites(8)]
    for output, chosen in [("both", rows), ("good", rows[::2]), ("poor", rows[1::2])]:
        assert run("score", jsonl(chosen), "--metrics", name, "-o", f"{output}.jsonl").status == 0
    assert (
        "| typos ↓ |\n|---|--:|--:|--:|\n| ours | 8 | 0.0% | **0.140**"
        in run("report", "both.jsonl").out
    )
    assert run("check", "poor.jsonl", "--baseline", "good.jsonl").status == 4
    assert run("check", "good.jsonl", "--baseline", "poor.jsonl").status == 0
    (row,) = run("correlate", "both.jsonl", "--human=rating", "--resamples=0").rows
    assert (row["metric"], row["lower_is_better"], round(row["spearman"])) == ("typos", True, -1)
    assert ("typos" in run("metrics").out) == (origin == "entry point")


@pytest.mark.parametrize(("version", "redone"), [("1", 344), ("2", 600)])
def test_a_run_resumes_unless_the_metric_has_changed(version, redone, jsonl, tmp_path):
    seen, stops = [], ["row 300"]

    def length(rewrite):
        if rewrite in stops:
            raise KeyboardInterrupt
        seen.append(rewrite)
        return len(rewrite)

    rows = read_table(jsonl([{"rewrite": f"row {n}"} for n in range(600)]))
    with pytest.raises(KeyboardInterrupt):
        score_to_file(Scorer(metric(length, version="1")), rows, tmp_path / "out.jsonl")
    seen.clear()
    stops.clear()
    score_to_file(Scorer(metric(length, version=version)), rows, tmp_path / "out.jsonl")
    assert len(seen) == redone
    assert column(read_table(tmp_path / "out.jsonl"), "length") == [len(r["rewrite"]) for r in rows]


def test_a_signature_changes_with_the_code_and_with_what_is_bound_to_it(tmp_path):
    def signature(code):
        (tmp_path / "mine.py").write_text(code)
        return Scorer(f"{tmp_path}/mine.py:typos").signatures

    assert signature(MINE) == signature(MINE + "\n") != signature(MINE.replace("100", "1000"))
    one, same, other = (Scorer(partial(growth, scale=n)).signatures for n in (2, 2, 3))
    assert one == same != other


@pytest.mark.parametrize("batched", [False, True])
def test_a_row_that_it_fails_on_is_flagged_until_it_is_mended(batched, caplog):
    def of_lists(rewrite, source):
        return list(map(growth, rewrite, source))

    scorer = Scorer(metric(of_lists if batched else growth, name="growth", batched=batched))
    good, bad = scorer.score([{"source": source, "rewrite": "ab"} for source in ("a", "")])
    assert (good["growth"], bad["growth"], bad["flags"]) == (2, None, ["growth-failed"])
    assert "ZeroDivisionError" in caplog.text
    assert scorer.score([bad | {"source": "a"}])[0]["flags"] == []


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (metric(growth, name="WER"), "one of our metrics"),
        (lambda rewrite: 1, "cannot name a metric"),
        (lambda hypothesis: 1, "unknown parameter 'hypothesis'"),
        ([growth, partial(growth, scale=2)], "two metrics are named 'growth'"),
        ("absent.py:mine", "cannot load the metric absent.py:mine"),
        ("math:pi", "a float is no metric"),
    ],
)
def test_one_that_cannot_work_is_refused_at_once(given, message):
    with pytest.raises(SettingError, match=message):
        Scorer(given)


def test_another_tools_column_can_be_declared_lower_is_better(run, jsonl):
    good, poor = ([{"id": n, "TER": n + more, "rating": -n} for n in range(8)] for more in (0, 1))
    compared = ("check", jsonl(poor, "new.jsonl"), "--baseline", jsonl(good), "--metrics=ter")
    assert "Higher is taken to be better for TER" in run(*compared).out
    assert run(*compared, "--lower-is-better=ter").status == 4
    options = ["--human=rating", "--lower-is-better=ter", "--resamples=0"]
    assert column(run("correlate", "new.jsonl", *options).rows, "lower_is_better") == [True]
