"""The summary, `report` and `check` agree on which rows are one example, and on who won."""

import random
from pathlib import Path

import pandas as pd
import pytest
from samples import column

from ctxrewrite import InputError, check, read_table, summarize, write_report, write_table


def reported(rows, folder, **options):
    write_report(rows, folder / "table.csv", **options)
    return pd.read_csv(folder / "table.csv").set_index("system")


def messy_table(seed):
    """Two corpora with the same ids, and rows that are missing, repeated or failed."""
    draw, rows = random.Random(seed), []
    for corpus in "xy":
        for n in range(draw.randint(4, 16)):
            for system, shift in [("new", seed % 3 / 4), ("old", 0.25)]:
                for _ in range(draw.choices([0, 1, 2, 3], [1, 8, 2, 1])[0]):
                    failed = draw.random() < 0.1
                    rows.append(
                        {"id": draw.choice([n, str(n)]), "corpus": corpus, "system": system}
                        | {"status": "failed" if failed else "ok"}
                        | {"wer": None if failed else draw.random() / 2 + shift}
                    )
    draw.shuffle(rows)
    return rows


@pytest.mark.parametrize("seed", range(24))
def test_all_three_agree_with_pandas(seed, tmp_path):
    rows = messy_table(seed)
    frame = pd.DataFrame(rows).astype({"id": str})
    wide = frame.groupby(["corpus", "id", "system"]).wer.mean().unstack()
    means, count = wide.dropna().mean(), len(wide.dropna())

    summary, table = summarize(rows), reported(rows, tmp_path, baseline="old")
    checked = check(*([row for row in rows if row["system"] == name] for name in ("new", "old")))
    (drop,) = (finding for finding in checked.findings if finding.check == "drop")
    for found in (
        {each.system: each.means["wer"] for each in summary.systems},
        table.wer.to_dict(),
        {"new": drop.mean, "old": drop.baseline_mean},
    ):
        assert found == pytest.approx(means.to_dict())
    assert {each.counts["wer"] for each in summary.systems} == {*table.wer_n} == {count}
    assert summary.best["wer"] == list(table.index[table.wer_best]) == [means.idxmin()]
    is_worse = means.idxmin() == "old" and table.wer_corrected_p["new"] < 0.05
    assert drop.passed != is_worse
    for said in (" ".join(summary.notes), table.caption["new"]):
        assert (f"Only {count} of {len(wide)} examples" in said) == (count < len(wide))


def test_score_and_report_name_one_winner_where_corpora_share_ids(run, jsonl):
    """`dodging` is worse on the easy corpus, and fails the hard one."""
    given = {"easy": ("a b c x", "a b x x"), "hard": ("x x x x", None)}
    rows = [
        {"id": n, "corpus": corpus, "system": system, "source": "a b c d", "rewrite": rewrite}
        for corpus, rewrites in given.items()
        for n in range(1, 11)
        for system, rewrite in zip(("steady", "dodging"), rewrites, strict=True)
    ]
    summary = run("score", jsonl(rows), "--metrics=wer", "-o", "s.jsonl").err
    table = run("report", "s.jsonl").out
    assert summary.index("0.2500 (n=10)") < summary.index("0.5000 (n=10)")
    assert "| steady | 20 | 0.0% | **0.250**" in table
    assert all("Only 10 of 20 examples count for wer" in text for text in (summary, table))


def test_rows_that_name_no_system_are_a_system_of_their_own(tmp_path):
    rows = [{"id": n, "nsp": 0.2} for n in range(50)]
    rows += [{"id": n, "system": "mine", "nsp": 0.8} for n in range(50)]
    expected = pytest.approx({"(unnamed)": 0.2, "mine": 0.8})
    assert {row["system"]: row["nsp"] for row in summarize(rows).rows} == expected
    assert reported(rows, tmp_path).nsp.to_dict() == expected


@pytest.mark.parametrize("against", ["source", "reference"])
def test_unrelated_texts_with_the_same_line_numbers_are_not_paired(against, run):
    joined = []
    for system, word in [("good", "cat"), ("poor", "dog")]:
        Path("in.txt").write_text("".join(f"{word} number {n}\n" for n in range(20)))
        Path("out.txt").write_text("".join(f"cat number {n}\n" for n in range(20)))
        metric = "wer" if against == "source" else "wer_ref"
        options = [f"--{against}=in.txt", f"--system={system}=out.txt", f"--metrics={metric}"]
        run("score", *options, "-o", f"{system}.jsonl")
        joined += read_table(f"{system}.jsonl")
    write_table(joined, "joined.jsonl")
    table = run("report", "joined.jsonl").out
    assert ("*" in table, "not paired" in table, f"differ in {against}" in table) == (
        False,
        True,
        True,
    )
    assert summarize(joined).best == {metric: []}
    with pytest.raises(InputError, match=f"differ in {against}"):
        check(read_table("poor.jsonl"), read_table("good.jsonl"))


def test_another_tools_bare_ids_and_scores_pair_with_ours():
    rows = [{"id": "1", "system": "ours", "source": "a text", "corpus": "x", "nsp": 0.5}]
    rows += [{"id": 1.0, "system": "theirs", "nsp": 0.6}]
    summary = summarize(rows)
    assert (summary.best, summary.notes) == ({"nsp": ["theirs"]}, [])
    assert column(summary.rows, "nsp") == [0.5, 0.6]
