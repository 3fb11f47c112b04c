"""What a release stored opens in every later one. The samples are never edited or remade."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from fastapi.testclient import TestClient
from samples import column
from simulation import ALL_TIES

from ctxrewrite import Endpoint, Scorer, Study, check, read_table
from ctxrewrite.experiment.settings import read_settings
from ctxrewrite.experiment.steps import Steps
from ctxrewrite.llm.connection import Connection
from ctxrewrite.llm.generator import Message, Prompt
from ctxrewrite.probes.probe import read_probe
from ctxrewrite.study.rating import Assignment, RatingQueue
from ctxrewrite.tables.sidecar import recorded_about
from ctxrewrite.tuning.folder import TuningFolder
from ctxrewrite.web.rating_site import create_rating_site

PROMPT = Prompt((Message("system", "Be formal."),), "thx", "", "\n", 20)


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(Path(__file__).parent / "stored" / "1", tmp_path / "stored")


@pytest.mark.parametrize("ending", ["jsonl", "csv", "tsv", "parquet"])
def test_scores_and_their_signatures(stored, ending):
    table = read_table(stored / f"scores.{ending}")
    assert column(table, "context") == [["Well?", "Go on."]]
    assert column(table, "source") == ["=007 as it was"]
    assert recorded_about(table)["signatures"]["wer"].startswith("wer|")
    assert check(table, minimum={"wer": 0.25}, maximum={"wer": 0.25})


def test_a_style_with_its_probe(stored):
    style = Scorer(styles=[stored / "style"]).catalog.resolve("stored")
    assert [example.rewrite for example in style.examples] == ["Thank you."]
    assert read_probe(style.probe).probability(np.ones((3, 2)), "stored") == pytest.approx(0.75)


def test_a_style_from_before_adapters_has_none(stored):
    style = Scorer(styles=[stored / "style"]).catalog.resolve("stored")
    assert (style.adapter, style.keep) == (None, ())


def test_a_tuned_style_and_its_record():
    folder = Path(__file__).parent.resolve() / "stored/2/style"
    style = Scorer(styles=[folder]).catalog.resolve("stored")
    assert (style.adapter, style.keep) == (folder, ("Acme Cloud",))
    assert [example.rewrite for example in style.examples] == ["Thank you."]
    tuning = TuningFolder(folder, "0123456789abcdef").finished()
    assert (tuning.styles, tuning.held_out, tuning.loss_after) == (["stored"], 2, 0.5)


def test_a_reply_cache(stored, monkeypatch):
    monkeypatch.setattr(Connection, "post", lambda *_: pytest.fail("the cache was missed"))
    endpoint = Endpoint("m", "http://stored.invalid/v1", cache=stored / "replies.sqlite")
    assert endpoint.generate([PROMPT])[0].text == "Thank you."
    newer = shutil.copy(Path(__file__).parent / "stored/2/replies.sqlite", stored)
    endpoint = Endpoint("m", "http://stored.invalid/v1", cache=newer)
    assert endpoint.generate([PROMPT])[0].text == "thanks a lot"


def test_a_study_in_progress(stored):
    with Study(stored / "study.db") as study:
        assert column(study.judgments(), "dimension") == [
            "naturalness",
            "style",
            "event",
            "intent",
            "fit",
        ]
        step = RatingQueue(study).next_step("simulated")
    assert (type(step), step.done, step.total) == (Assignment, 1, 2)


def test_a_version_1_study_goes_on_to_its_code_by_its_old_links(stored):
    with closing(sqlite3.connect(stored / "study.db")) as old:
        (token,) = old.execute("SELECT token FROM raters").fetchone()
    with Study(stored / "study.db") as study:
        earlier = study.judgments()
        study.set_codes(completion_code="C0DE")
        site = TestClient(create_rating_site(study))
        assert "Pair 2 of 2" in site.get(f"/rate/{token}").text
        assert "complete?cc=C0DE" in site.post(f"/rate/{token}/pairs/2", data=ALL_TIES).text
        assert (study.judgments()[:5], len(study.judgments())) == (earlier, 10)


@pytest.mark.parametrize(
    ("since", "status"),
    [
        ("UPDATE settings SET json = json_set(json, '$.pairs_per_rater', 1)", "finished"),
        ("INSERT INTO assignments VALUES (2, 'simulated', 'skipped', 'a', 0, NULL)", "finished"),
        ("INSERT INTO assignments VALUES (2, 'simulated', 'open', 'a', 0, NULL)", "under-way"),
        (
            "UPDATE raters SET token = NULL, excluded = 1;"
            "UPDATE assignments SET state = 'rejected'",
            "excluded",
        ),
    ],
)
def test_a_version_1_study_shows_who_finished_and_can_reinstate(stored, since, status):
    with closing(sqlite3.connect(stored / "study.db")) as old:
        old.executescript(since)
    with Study(stored / "study.db") as study:
        assert column(study.raters(), "status") == [status]
        study.reinstate("simulated")
        assert (len(study.judgments()), all(column(study.progress()["raters"], "token"))) == (
            5,
            True,
        )


def test_a_version_2_study(tmp_path):
    with Study(shutil.copy(Path(__file__).parent / "stored/2/study.db", tmp_path)) as study:
        assert column(study.raters(), "status") == ["finished", "excluded"]
        assert (study.settings.screen_out_code, study.reinstate("simulated-2")) == ("0UT", 1)


def test_an_experiment_and_its_record(stored):
    assert read_settings(stored / "experiment.toml").corpora[0].sources[0].path == ["scores.jsonl"]
    record = Steps(stored, {}).record_of(stored / "scores/rows/m.jsonl")
    assert record["signatures"]["wer"].startswith("wer|")
