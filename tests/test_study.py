"""Making a study, and moving judgments in and out of it."""

import csv
import html
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from samples import column
from simulation import DIMENSIONS, judgment, rewrites

from ctxrewrite import (
    Study,
    correlate_judgments,
    create_study,
    export_mturk,
    import_judgments,
    read_table,
    summarize,
    write_table,
)
from ctxrewrite.study import rating
from ctxrewrite.study.rating import Assignment, Finished, RatingQueue
from ctxrewrite.tables.judgments import Choice, Dimension

ALL_A = dict.fromkeys(Dimension, Choice.A)


def ids(study):
    return {pair.id for pair in study.pairs.values()}


def test_the_strongest_sources_of_each_direction_are_picked(tmp_path):
    def labelled(row):
        strength = int(row["id"]) / 19
        return row | {
            "source_strength": strength,
            "target_style": "formal" if strength < 0.8 else "informal",
        }

    rows = [labelled(row) for row in rewrites(20) if not 9 < int(row["id"]) < 16]
    assert ids(create_study(rows, tmp_path / "a.db", sample=4)) == {"0", "1", "18", "19"}
    drawn = [
        ids(create_study(rows, tmp_path / f"{n}.db", sample=4, pick="random", seed=n % 2))
        for n in range(3)
    ]
    assert drawn[0] == drawn[2] != drawn[1]


def test_with_no_labels_a_probe_finds_the_strongest(tmp_path):
    sources = ["We regret the delay.", "lol omg sry dude im sooo late"]
    rows = [row | {"source": sources[int(row["id"])]} for row in rewrites(2)]
    assert ids(create_study(rows, tmp_path / "a.db", sample=1)) == {"1"}


def test_create_needs_two_systems_and_never_overwrites(run, jsonl):
    path = jsonl([*rewrites(2), rewrites(1)[0] | {"system": "third"}])
    assert "--systems A,B" in run("study", "create", path, "-o", "s.db").err
    arguments = ("study", "create", path, "-o", "s.db", "--systems", "theirs,third")
    assert "has 1 pairs of theirs and third" in run(*arguments).err
    assert "may hold ratings" in run(*arguments).err
    with closing(sqlite3.connect("s.db")) as database:
        database.execute("PRAGMA user_version = 99")
    assert "newer ctxrewrite" in run("study", "export", "s.db").err
    assert "not a usable study" in run("study", "export", path).err


@pytest.mark.parametrize(
    ("wrong", "passed"),
    [
        ([], True),
        ([(0, "naturalness")], True),
        ([(0, "naturalness"), (2, "naturalness")], False),
        ([(1, "style")], False),
    ],
)
def test_the_papers_rule_for_qualifying_and_one_attempt(wrong, passed, tmp_path):
    study = create_study(rewrites(1), tmp_path / "s.db")
    queue = RatingQueue(study)
    queue.enrol("r")
    right = [
        Choice.A if shown.first == trial.pair.rewrite_a else Choice.B
        for shown, trial in zip(queue.next_step("r").pairs, study.trials["formality"], strict=True)
    ]
    right = [
        side if t.answers["style"] == "a" else side.opposite
        for side, t in zip(right, study.trials["formality"], strict=True)
    ]

    def answers(wrong):
        return [
            {d: Choice.TIE if (n, d) in wrong else side for d in Dimension}
            for n, side in enumerate(right)
        ]

    assert queue.take_test("r", "formality", answers(wrong)) is passed
    assert queue.take_test("r", "formality", answers([])) is passed
    assert isinstance(queue.next_step("r"), Assignment if passed else Finished)


def test_own_test_pairs_replace_the_built_in_ones(tmp_path):
    own = {
        "task": "Formality",
        "source": "s",
        "target_style": "formal",
        "rewrite_a": "x",
        "rewrite_b": "y",
    }
    study = create_study(
        rewrites(1), tmp_path / "s.db", qualification=[own | {"style": "B", "naturalness": "a"}]
    )
    assert [trial.pair.rewrite_a for trial in study.trials["formality"]] == ["x"]


def test_abandoned_and_skipped_pairs_return_to_the_pool_but_not_to_their_rater(
    tmp_path, monkeypatch
):
    study = create_study(rewrites(1), tmp_path / "s.db", raters_per_pair=1, qualification=False)
    queue = RatingQueue(study)
    for name in "xyz":
        queue.enrol(name)
    queue.skip("x", queue.next_step("x").number)
    assert isinstance(queue.next_step("x"), Finished)
    assert queue.next_step("y") == queue.next_step("y")
    assert isinstance(queue.next_step("z"), Finished)
    assert not queue.answer("z", 1, ALL_A)
    monkeypatch.setattr(rating, "LEASE_SECONDS", 0)
    assert queue.answer("z", queue.next_step("z").number, ALL_A)
    assert not queue.answer("y", 1, ALL_A)
    assert set(column(study.judgments(), "rater")) == {"z"}


def test_an_export_reads_back_unchanged_and_holds_no_formula(run, jsonl):
    run("study", "create", jsonl([row | {"id": "=1+1"} for row in rewrites(1)]), "-o", "s.db")
    given = jsonl([judgment("=1+1", "@x", "a", system_a="theirs", system_b="ours")], "j.jsonl")
    assert "Added 1 " in run("study", "import", "s.db", given).err
    run("study", "export", "s.db", "-o", "j.csv")
    assert '"\'=1+1"' in Path("j.csv").read_text()
    (row,) = read_table("j.csv")
    assert [row[name] for name in ("id", "rater", "choice", "simulated")] == [
        "=1+1",
        "@x",
        "b",
        "True",
    ]
    assert (
        "Added 0 judgments; the study already had 1" in run("study", "import", "s.db", "j.csv").err
    )


@pytest.mark.parametrize("is_bundled", [False, True])
def test_a_mechanical_turk_batch_comes_back_as_judgments(is_bundled, tmp_path):
    source = '=<b>"${first}" 🙂\nnext'
    study = create_study([row | {"source": source} for row in rewrites(12)], tmp_path / "s.db")
    export_mturk(study, tmp_path)
    text, template = ((tmp_path / name).read_text() for name in ("batch.csv", "template.html"))
    batch = list(csv.DictReader(text.splitlines()))
    assert text.isascii()
    assert not any(debris in text for debris in ("<b>", "${", '"=', "ours", "theirs"))
    assert html.unescape(batch[0]["source"]) == source
    assert all(f"${{{name}}}" in template for name in batch[0])

    def result(task, worker, status):
        answers = dict.fromkeys(DIMENSIONS, "a" if "Good" in task["first"] else "b")
        cells = {"WorkerId": worker, "AssignmentStatus": status, "WorkTimeInSeconds": 31}
        sent = {"taskAnswers": json.dumps([answers])} if is_bundled else answers
        return (
            cells
            | {f"Input.{n}": c for n, c in task.items()}
            | {f"Answer.{n}": c for n, c in sent.items()}
        )

    results = [
        result(task, *by) for task in batch for by in [("W1", "Approved"), ("W2", "Rejected")]
    ]
    write_table([*results, results[0] | {"Input.pair": "other"}], tmp_path / "results.csv")
    imported = import_judgments(study, read_table(tmp_path / "results.csv"))
    assert (imported.added, imported.left_out) == (60, 1)
    with Study(tmp_path / "s.db") as reopened:
        assert {(row["rater"], row["choice"]) for row in reopened.judgments()} == {("W1", "a")}


def test_a_later_rejection_and_an_exclusion_stop_counting_and_free_the_pair(tmp_path):
    study = create_study(rewrites(1), tmp_path / "s.db", raters_per_pair=1, qualification=False)
    export_mturk(study, tmp_path)
    (task,) = read_table(tmp_path / "batch.csv")
    result = {"WorkerId": "W", "Input.pair": task["pair"], "Answer.fit": "a"}
    for status, count in [("Submitted", 1), ("Rejected", 0), ("Submitted", 0)]:
        import_judgments(study, [result | {"AssignmentStatus": status}])
        assert len(study.judgments()) == count
    queue = RatingQueue(study)
    token = queue.enrol("x")
    assert queue.answer("x", queue.next_step("x").number, ALL_A)
    assert import_judgments(study, [judgment(0, "x", "tie")]).left_out == 1
    assert (study.exclude("x"), study.judgments()) == (1, [])
    assert queue.rater_with(token).is_excluded
    assert (study.reinstate("x", "W"), {*column(study.judgments(), "rater")}) == (1, {"x"})


def test_an_excluded_raters_later_judgments_do_not_count(run):
    study = create_study(rewrites(2), "ratings", qualification=False)
    import_judgments(study, [judgment(0, "x", "a"), judgment(0, "y", "b")])
    study.exclude("x")
    assert import_judgments(study, [judgment(1, "x", "a")]).rejected == 1
    assert column(run("study", "analyze", "ratings").rows, "ratings") == [1]


@pytest.mark.parametrize(
    "cells", [{"rewrite": " "}, {"status": "refused"}, {"target_style": "polite"}]
)
def test_an_unfair_pair_is_left_out(cells, tmp_path):
    first, *others = rewrites(2)
    assert ids(create_study([first | cells, *others], tmp_path / "s.db")) == {"1"}


@pytest.mark.parametrize(
    ("pairs", "quota", "raters"), [(12, 9, 4), (10, 6, 5), (7, 3, 7), (5, 4, 4)]
)
def test_raters_in_turn_with_just_enough_quota_finish_every_pair(pairs, quota, raters, tmp_path):
    study = create_study(
        rewrites(pairs), tmp_path / "s.db", pairs_per_rater=quota, qualification=False
    )
    queue = RatingQueue(study)
    for name in map(str, range(raters)):
        queue.enrol(name)
        while isinstance(step := queue.next_step(name), Assignment):
            assert queue.answer(name, step.number, ALL_A)
    assert column(study.progress()["tasks"], "complete") == [pairs]


def test_a_study_pairs_what_a_report_pairs(tmp_path):
    rows = [r | {"corpus": c, "source": f"{c} {r['id']}"} for c in "xy" for r in rewrites(2)]
    rows = [r | {"system": None} if r["system"] == "ours" else r for r in rows]
    rows[0]["source"] = "of another file"
    study = create_study(rows, tmp_path / "s.db")
    assert sorted(pair.source for pair in study.pairs.values()) == ["x 1", "y 0", "y 1"]
    judged = [judgment(each, "r", "a", system_a="(unnamed)") for each in ids(study)]
    scored = [row | {"rouge": row["system"] is None} for row in rows]
    (row, *_) = correlate_judgments(scored, judged)
    assert (row["n"], row["accuracy"], summarize(scored).systems[0].counts) == (3, 1, {"rouge": 3})


def test_create_refuses_a_misspelt_style_and_warns_of_no_code(run, jsonl):
    create = ("study", "create", jsonl(rewrites(1)), "-o")
    assert "did you mean 'formal'" in run(*create, "a.db", "--to=fromal").err
    assert not Path("a.db").exists()
    assert "no completion code" in run(*create, "b.db").err
    assert "no completion code" not in run(*create, "c.db", "--completion-code=C0DE").err


def test_an_exclusion_is_all_or_nothing_and_can_be_undone(run):
    study = create_study(rewrites(1), "s.db")
    import_judgments(study, [judgment(0, name, "a") for name in "AB"])
    before = study.judgments()
    assert "no rater 'nobody'" in run("study", "exclude", "s.db", "A", "nobody", "B").err
    assert study.judgments() == before
    run("study", "exclude", "s.db", "A", "B")
    listed = run("study", "raters", "s.db").rows
    assert (column(listed, "status"), study.judgments()) == (["excluded"] * 2, [])
    run("study", "reinstate", "s.db", "A", "B")
    assert study.judgments() == before


@pytest.mark.parametrize("other", ["out.csv", "./out.csv", "link.csv"])
def test_analyze_never_writes_two_tables_to_one_file(other, run, jsonl):
    Path("link.csv").symlink_to("out.csv")
    path = jsonl([judgment(0, "r", "a")])
    assert (
        "its own file"
        in run("study", "analyze", path, "-o", "out.csv", "--raters-output", other).err
    )
