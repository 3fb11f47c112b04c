"""Tables for papers, and the page as text. `test_report_page.py` opens it in a browser."""

import csv
import json
import re
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from scipy import stats
from simulation import scores, simulated_judgments
from statsmodels.stats.multitest import multipletests

from ctxrewrite import write_report


def three_systems(count=40):
    """On rouge `ours` is above `theirs`, and `worse` below. On nsp all are noise."""
    rows = scores(count)
    return rows + [r | {"system": "worse", "rouge": r["rouge"] - r["nsp"] / 9} for r in rows[1::2]]


@pytest.fixture
def written(tmp_path):
    def written(rows, ending, **options):
        write_report(rows, tmp_path / f"report.{ending}", **options)
        return (tmp_path / f"report.{ending}").read_text()

    return written


def test_a_table_has_directions_intervals_and_the_best_in_bold(run, jsonl):
    path = jsonl([row | {"system": row["system"].replace("ours", "a_b&c|d")} for row in scores()])
    printed = run("report", path, "--metrics", "rouge,wer").out
    assert "| rouge ↑ | wer ↓ |" in printed
    assert r"| a_b\&c\|d | 40 | 0.0% | **0.295**\* [0.2" in printed
    assert r"| **0.800**\* [0.800, 0.800] |" in printed
    assert run("report", path, "--metrics", "rouge,wer").out == printed
    run("report", path, "-o", "table.tex")
    (line,) = (each for each in Path("table.tex").read_text().splitlines() if "0.295" in each)
    assert line.startswith(r"a\_b\&c\textbar{}d & 40 & 0.0\% & ")
    assert r"\textbf{0.295}\rlap{$^*$}" in line


def test_failing_the_hard_rows_gains_nothing(tmp_path):
    failed = {"rouge": None, "status": "failed"}
    rows = [r | failed if r["system"] == "theirs" and int(r["id"]) < 30 else r for r in scores()]
    write_report(rows, tmp_path / "table.csv", metrics="rouge")
    ours, theirs = csv.DictReader((tmp_path / "table.csv").read_text().splitlines())
    assert [float(row["rouge"]) for row in (ours, theirs)] == pytest.approx([0.445, 0.345])
    assert (ours["rouge_best"], ours["rouge_n"], theirs["share_not_ok"]) == ("True", "10", "0.75")


def test_the_page_warns_of_chosen_rewrites_unpaired_means_and_simulated_raters(tmp_path):
    rows = [row | {"chosen_by": "ctxquality"} for row in scores()]
    rows += [{"id": "other", "system": "third", "rouge": 0.5}]
    write_report(rows, tmp_path / "r.html", judgments=simulated_judgments(40))
    page = (tmp_path / "r.html").read_text()
    for said in (
        "chosen by ctxquality",
        "No example has rouge",
        "judgments are simulated",
        "Fleiss",
    ):
        assert said in page
    assert "What people preferred" not in page


def test_a_report_needs_scores_and_a_known_ending(run, jsonl):
    assert "ctxrewrite score" in run("report", jsonl([{"id": 1, "rewrite": "a"}])).err
    assert "must end in" in run("report", jsonl(scores()), "-o", "r.pdf").err


def test_an_id_that_two_corpora_use_is_two_examples(run, jsonl):
    rows = [
        {"id": n, "corpus": c, "rouge": r}
        for c, r, k in [("x", 0.9, 3), ("y", 0.1, 1)]
        for n in range(k)
    ]
    printed = run("report", jsonl(rows)).out
    assert ("| 0.700 [" in printed, "n = 4 for all" in printed) == (True, True)


@pytest.mark.parametrize(("correction", "method"), [("holm", "holm"), ("bh", "fdr_bh")])
def test_tests_against_a_baseline_equal_scipys_and_statsmodels(correction, method, run, jsonl):
    rows = [row | {"nsp": row["nsp"] ** len(row["system"])} for row in three_systems()]
    options = ["--baseline=theirs", "--by=task", "--metrics=nsp", f"--correction={correction}"]
    assert run("report", jsonl(rows), *options, "-o", "t.csv").status == 0
    table = pd.read_csv("t.csv").query("system != 'theirs' and task != 'all rows'")
    wide = pd.DataFrame(rows).pivot(index=["task", "id"], columns="system", values="nsp")
    expected = [
        stats.ttest_rel(wide.loc[task][system], wide.loc[task]["theirs"]).pvalue
        for task, system in zip(table.task, table.system, strict=True)
    ]
    assert (len(table), {*table.nsp_versus}, {*table.nsp_n}) == (4, {"theirs"}, {20})
    assert list(table.nsp_p) == pytest.approx(expected)
    assert list(table.nsp_corrected_p) == pytest.approx(multipletests(expected, method=method)[1])


@pytest.mark.parametrize("ending", ["md", "tex", "csv"])
def test_a_caption_states_the_test_n_and_signatures(ending, run, jsonl):
    path = jsonl(three_systems())
    recorded = {"format_version": 1, "signatures": {"rouge": "rouge|stem:no"}}
    Path(f"{path}.meta.json").write_text(json.dumps(recorded))
    run("report", path, "--metrics=rouge", "--baseline=theirs", "-o", f"t.{ending}")
    text = Path(f"t.{ending}").read_text()
    for said in ("paired t-test", "Holm's correction for the 2 tests", "n = 40", "than theirs"):
        assert said in text
    assert re.search("rouge.*stem:.*no", text)


def test_marks_say_who_beats_the_baseline_and_who_loses(written):
    lines = written(three_systems(), "md", metrics="rouge", baseline="theirs").splitlines()
    assert [re.search(r"(\\\*|†|) \[", line)[1] for line in lines[2:5]] == [r"\*", "", "†"]


def test_five_wins_of_five_are_not_starred(written):
    table = written(scores(5), "md", metrics="rouge")
    assert "| **0.120** [" in table
    assert "exact paired permutation test" in table


@pytest.mark.parametrize(
    ("rows", "metrics", "answer"),
    [
        (scores(), "wer,nsp", "ours is best on wer, and its lead over theirs is significant."),
        (three_systems(), "rouge", "its lead over every other system is significant."),
        (scores(5), "rouge", "the best mean rouge, but its lead over theirs is not significant."),
        ([r | {"wer": 1} for r in scores(3)], "wer", "ours and theirs tie for the best wer."),
        (scores(3)[::2], "wer", "Only ours has scores for wer."),
        (scores(2)[1:3], "wer", "No system can be called best on wer"),
    ],
)
def test_the_page_begins_with_the_answer(rows, metrics, answer, written):
    assert answer in re.search("<strong>(.*)</strong>", written(rows, "html", metrics=metrics))[1]


@pytest.mark.parametrize("ending", ["html", "md", "tex", "csv"])
@pytest.mark.parametrize("loss", ["one task", "failures"])
def test_a_table_that_shrinks_says_why(ending, loss, written):
    rows = scores(20)
    if loss == "one task":
        rows = [row for row in rows if row["system"] == "ours" or row["task"] == "toxicity"]
    else:
        rows[1::4] = [row | {"wer": None, "status": "failed"} for row in rows[1::4]]
    warning = "Only 10 of 20 examples count for wer: theirs lacks 10."
    assert warning in written(rows, ending, metrics="wer")


def test_headers_in_any_case_keep_their_direction(written):
    rows = [{"id": r["id"], "system": r["system"], "WER": r["wer"]} for r in scores(3)]
    table = written([row | {"Perplexity": 50 * row["WER"]} for row in rows], "md")
    assert "| wer ↓ | perplexity ↓ |" in table
    assert re.search(r"\| ours .*\*\*0.800\*\*.*\*\*40.0\*\*", table)


def test_every_column_is_shown_or_named_as_left_out(run, jsonl):
    path = jsonl([row | {"bleurt.20": row["rouge"], "sbert": None} for row in scores(4)])
    table = run("report", path).out
    assert "Left out, as no known metric: bleurt.20." in table
    assert "No row has a score for sbert." in table
    assert run("report", path, "--metrics=bleurt.20,wer", "-o", "r.html").status == 0
    assert "ours has the best mean bleurt.20" in Path("r.html").read_text()
    turned = run("report", path, "--metrics=bleurt.20", "--lower-is-better=bleurt.20").out
    assert re.search(r"bleurt.20 ↓(?s:.*)\| theirs .*\*\*", turned)
    assert run("report", path, "--metrics=sbert").status == 1


@pytest.mark.parametrize(("count", "said"), [(30, "<summary>c29 "), (101, "101 groups by corpus")])
def test_many_corpora_are_shown_or_named_as_left_out(count, said, written):
    rows = [row | {"corpus": f"c{row['id']}"} for row in scores(count)]
    assert said in written(rows, "html", metrics="wer")


def test_tasks_follow_from_target_styles_and_a_set_names_its_columns(run, jsonl):
    styles = {"formality": "informal", "toxicity": "non-toxic"}
    rows = scores(4)
    for row in rows:
        row["target_style"] = styles[row.pop("task")]
    path = jsonl(rows)
    table = run("report", path, "--metrics=lexical", "--by=task").out
    assert "| task | system | rows | not ok | rouge ↑ | wer ↓ |" in table
    assert "| toxicity | theirs | 2 |" in table
    run("report", path, "-o", "r.html")
    assert "<summary>formality " in Path("r.html").read_text()


def test_decimal_commas_above_and_below_one_all_count(run):
    Path("s.csv").write_text("id;system;wer\n1;a;0,991\n2;a;1,695\n3;a;0,014\n")
    assert "| a | 3 | 0.0% | 0.900 [" in run("report", "s.csv").out


def test_an_unknown_baseline_is_refused(run, jsonl):
    assert "did you mean 'theirs'" in run("report", jsonl(scores(2)), "--baseline=their").err


AWKWARD = [
    "a_b&c|d 100%",
    r"[v2] \input{x} #1 $~^<>",
    "*Łódź é β-VAE 模型 🙂",
    "org/" + "long-" * 14,
]


@pytest.mark.tier2
@pytest.mark.parametrize(
    "place", [r"\input{t}", r"\begin{table}\caption{Mine}\input{t}\end{table}"]
)
def test_the_latex_table_compiles_with_awkward_names(place, run, jsonl):
    rows = [
        row
        | {
            "system": name,
            "rouge": row["rouge"] - n / 5,
            "my_%": n,
            "task": AWKWARD[int(row["id"]) % 2],
        }
        for n, name in enumerate(AWKWARD)
        for row in scores(30)[::2]
    ]
    path = jsonl(rows[1:])
    signatures = {"rouge": "rouge|" + "model:org/name_1@0123456789abcdef|" * 100}
    Path(f"{path}.meta.json").write_text(
        json.dumps({"format_version": 1, "signatures": signatures})
    )
    options = ["--metrics=rouge,wer,nsp,bertscore,my_%", "--by=task", "--baseline", AWKWARD[1]]
    assert run("report", path, *options, "--title", AWKWARD[1], "-o", "t.tex").status == 0
    preamble = r"\documentclass[twocolumn]{article}\usepackage{booktabs}"
    Path("paper.tex").write_text(rf"{preamble}\begin{{document}}Text. {place}\end{{document}}")
    command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "-no-shell-escape", "paper"]
    assert subprocess.run(command).returncode == 0, Path("paper.log").read_text(errors="replace")
    text = " ".join(subprocess.check_output(["pdftotext", "paper.pdf", "-"], text=True).split())
    assert all(said in text for said in ("[v2]", "100%", "U+6A21", "0.250"))
    assert ("Holm" in text) != ("Mine" in text)
