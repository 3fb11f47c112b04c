"""`doctor`: what it says that a job needs is what the job loads and downloads."""

import shutil
from pathlib import Path

import pytest
from huggingface_hub import constants
from mock_server import fails, says
from samples import SMALL_CHAT_MODEL

from ctxrewrite import Endpoint, Metric, Rewriter, Scorer, defaults, diagnose
from ctxrewrite.doctor.needs import models_of
from ctxrewrite.metrics.registry import METRICS, SETS
from ctxrewrite.models.adapters import SHIPPED_JUDGE, SHIPPED_REWRITER
from ctxrewrite.models.pool import Models

KEY = "sk-made-up-for-this-test"


@pytest.fixture
def loaded(monkeypatch):
    """The names of the models that are really asked for."""
    names, load = set(), Models._load

    def noting(models, kind, name, *options):
        names.add(name)
        return load(models, kind, name, *options)

    monkeypatch.setattr(Models, "_load", noting)
    return names


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    return tmp_path / "hub"


def needed(job, to=None):
    return {name for name, _ in models_of(job, to)}


@pytest.mark.parametrize("name", [name for name in METRICS if name not in SETS["lexical"]])
def test_a_metric_needs_the_models_that_it_loads(name, loaded, folder_of):
    grader = SMALL_CHAT_MODEL if name == "rubric" else None
    scorer = Scorer(name, bertscore_model=folder_of(defaults.SBERT_MODEL), rubric_model=grader)
    assert (name in scorer.signatures, needed(scorer)) == (True, loaded)


def test_a_users_metric_says_which_models_it_needs():
    class Mine(Metric):
        name, needs = "my_metric", ("rewrite",)
        settings = measure = dict

        def checkpoints(self):
            return ["me/my-model"]

    assert list(models_of(Scorer(Mine()))) == [("me/my-model", "my_metric")]


def test_a_checked_rewrite_through_a_server_needs_what_it_loads(server, loaded):
    rewriter = Rewriter(Endpoint("m", server.url), candidates=2)
    rewriter.rewrite("nah cant, swamped", to="formal")
    assert needed(rewriter) == loaded == {SHIPPED_JUDGE.base}


@pytest.mark.parametrize(
    ("settings", "to", "model"),
    [
        ({}, None, SHIPPED_REWRITER.base),
        ({}, "like a patient teacher", defaults.CHAT_MODEL),
        ({"shots": 2}, "formal", defaults.CHAT_MODEL),
    ],
)
def test_the_style_decides_the_default_model(settings, to, model):
    assert needed(Rewriter(candidates=1, **settings), to) == {model}


def test_an_experiment_needs_its_models_and_tries_each_server_once(server, tmp_path, folder_of):
    small, encoder = folder_of(SMALL_CHAT_MODEL), folder_of(defaults.SBERT_MODEL)
    (tmp_path / "run.toml").write_text(f"""
        metrics = ["bertscore", "wer"]
        scoring = {{ bertscore_model = "{encoder}" }}
        models = [{{ model = "m", base_url = "{server.url}" }}, {{ model = "{small}" }}]
        corpora = [
            {{ name = "a", format = "examples", path = "a.csv" }},
            {{ name = "b", format = "examples", path = "b.csv" }},
        ]
    """)
    _, checkup = diagnose(tmp_path / "run.toml"), diagnose(tmp_path / "run.toml")
    uses = {model.name: model.uses for model in checkup.models}
    assert uses == {small: ("rewriting",), encoder: ("bertscore",)}
    assert (checkup.faults, len(server.requests)) == ([], 2)  # Neither came from the cache.


def test_the_server_of_a_rubric_is_tried_too(server):
    server.answer = lambda _: fails(404, "No m")
    (fault,) = diagnose(Scorer("rubric", rubric_model=Endpoint("m", server.url))).faults
    assert "No m" in fault


def test_it_shows_the_machine_and_the_servers_reply(run, server):
    server.answer = lambda _: says("Good morning.")
    finished = run("doctor", "--model=m", f"--base-url={server.url}", "--candidates=1")
    assert (finished.status, len(server.requests)) == (0, 1)
    for words in ("memory free", "Number formats: float32", "m answered in", "'Good morning.'"):
        assert words in finished.out


@pytest.mark.parametrize(
    ("answer", "diagnosis"),
    [
        (fails(401, f"Bad key {KEY}"), "(Bad key [key]); check OPENAI_API_KEY"),
        (fails(403, "Not yours"), "(Not yours); check OPENAI_API_KEY"),
        (fails(404, "No m"), "(No m); check --model"),
        (fails(402, "Pay"), "(Pay); add credit"),
        (fails(500, "Down"), "500 (Down)"),
        ((200, {"page": "home"}, {}), "ends in /v1"),
        (says("", "length"), "raise --max-tokens"),
        (says(None, "content_filter"), "was filtered"),
    ],
)
def test_a_servers_fault_is_one_plain_line(run, server, answer, diagnosis, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.answer = lambda _: answer
    finished = run("doctor", "--model=m", f"--base-url={server.url}", "--candidates=1")
    (line,) = finished.err.splitlines()
    assert (finished.status, diagnosis in line, KEY in finished.out + line) == (1, True, False)


def test_each_model_that_cannot_be_had_is_a_fault(run, empty_cache, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    Path("pickled").mkdir()
    for name in ("config.json", "pytorch_model.bin"):
        Path("pickled", name).touch()
    finished = run("doctor", "--metrics=sbert", "--also=pickled")
    absent, pickled = finished.err.splitlines()
    assert f"could not download {defaults.SBERT_MODEL}" in absent
    assert (finished.status, "--allow-pickle" in pickled) == (1, True)


@pytest.mark.tier2
def test_it_foretells_a_download_and_makes_it_ahead(run, empty_cache, empty_pool, monkeypatch):
    scorer = Scorer("sbert")
    with monkeypatch.context() as full:
        usage = shutil.disk_usage(".")._replace(free=10**6)
        full.setattr(shutil, "disk_usage", lambda _: usage)
        before = diagnose(scorer)
    assert ("do not fit" in before.faults[0], list(empty_cache.rglob("*.safetensors"))) == (
        True,
        [],
    )

    assert "on disk" in run("doctor", "--metrics=sbert", "--fetch").out
    files = [path for path in empty_cache.glob("*/snapshots/**/*") if path.is_file()]
    assert before.bytes_to_download == sum(path.stat().st_size for path in files)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert scorer.score("a", source="a")["sbert"] == pytest.approx(1)
    assert diagnose(scorer, fetch=True).faults == []
