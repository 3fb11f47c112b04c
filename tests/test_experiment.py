"""Whole experiments. The model is a mock server, and the metrics are lexical."""

import json
import shutil
from pathlib import Path

import pytest
from mock_server import fails, source_in
from samples import column

from ctxrewrite import read_table, run_experiment
from ctxrewrite.experiment.settings import read_settings

EXAMPLES = Path(__file__).parents[1] / "examples"
SETTINGS = """
metrics = ["rouge"]
conditions = ["contextual", "random-context"]

[[models]]
model = "m"
base_url = "URL"

[[corpora]]
name = "talk"
path = "talk.txt"
format = "dailydialog"
context_size = 2
to = "formal"

[[corpora]]
name = "ready"
path = "rows.jsonl"
format = "examples"
"""


@pytest.fixture
def experiment(tmp_path, server, jsonl):
    (tmp_path / "talk.txt").write_text("One __eou__ Two __eou__ three __eou__ four __eou__\n")
    jsonl([{"context": c, "source": "hi", "target_style": "polite"} for c in "xy"])

    def experiment(*change):
        text = SETTINGS.replace("URL", server.url)
        (tmp_path / "e.toml").write_text(text.replace(*change) if change else text)
        return run_experiment(tmp_path / "e.toml", tmp_path / "run")

    return experiment


def test_a_run_records_itself_and_a_rerun_does_nothing(experiment, tmp_path):
    first = experiment()
    rows = list(read_table(first.scores))
    assert column(rows, "system") == ["m/contextual", "m/random-context"] * 4
    assert column(rows, "rewrite")[:3] == ["THREE", "THREE", "FOUR"]
    assert "<summary>ready " in first.report.read_text()
    record = json.loads((tmp_path / "run/run.json").read_text())
    assert record["settings"]["seed"] == 0
    assert record["files"]["scores/talk/m.jsonl"]["signatures"]["rouge"].startswith("rouge|")
    assert experiment().made == []


def test_a_style_folder_is_found_beside_the_settings(experiment, tmp_path):
    shutil.copytree(Path(__file__).parent / "stored/1/style", tmp_path / "voice")
    rows = read_table(experiment('to = "formal"', 'to = "voice"').scores)
    assert column(rows, "target_style")[0] == "stored"


def test_a_change_redoes_only_what_it_affects(experiment, tmp_path):
    def stages(*change):
        return {
            "/".join(name.removesuffix(".jsonl").split("/")[:2])
            for name in experiment(*change).made
        }

    last = {"scores", "report.html"}
    experiment()
    assert stages('"formal"', '"informal"') == {"rewrites/talk", "scores/talk"} | last
    experiment()
    assert stages('"rouge"', '"wer"') == {"scores/talk", "scores/ready"} | last
    experiment()
    (tmp_path / "talk.txt").write_text("Un __eou__ Deux __eou__ trois __eou__ quatre __eou__\n")
    assert stages() == {"examples/talk", "rewrites/talk", "scores/talk"} | last


def test_rows_that_a_server_failed_are_tried_again(experiment, server):
    answer = server.answer
    server.answer = lambda body: fails(400) if source_in(body) == "four" else answer(body)
    assert experiment().tally.not_ok == 2
    server.answer = answer
    assert experiment().tally.not_ok == 0


def test_a_sweep_adds_a_system_for_each_amount_of_context(experiment, server):
    experiment()
    server.requests.clear()
    rows = list(read_table(experiment("metrics", "context_windows = [1]\nmetrics").scores))
    assert (rows[2]["system"], rows[2]["context_window"]) == ("m/contextual-1", 1)
    assert rows[2]["context"] == ["One", "Two"]
    asked = {request["messages"][-1]["content"].partition("\n\n")[0] for request in server.requests}
    assert asked == {"Background (said earlier): Two", "Background (said earlier): three"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (("context_size", "context_sise"), "corpora 1 context_sise: no such setting"),
        (('to = "formal"', ""), "give it a task"),
        (('"formal"', '"formall"'), "did you mean 'formal'"),
        (('"rouge"', '"rogue"'), "unknown metric"),
        (('"rouge"', '"rouge_ref"'), "no 'reference' column"),
        (('"ready"', '"../up"'), "corpora 2 name"),
        (("rows.jsonl", "gone.jsonl"), "cannot read"),
        (("]]", "]"), "not valid TOML"),
    ],
)
def test_a_slip_is_named_before_any_work(change, message, experiment, server):
    with pytest.raises(Exception, match=message) as raised:
        experiment(*change)
    assert (raised.type.__module__, server.requests) == ("ctxrewrite.errors", [])


def test_the_papers_configuration_has_table_1s_sizes():
    corpora = read_settings(EXAMPLES / "paper.toml").corpora
    assert [corpus.sample for corpus in corpora] == [1000, 1000, 1000, 1500, 1000, 900, 1000]
