"""What an earlier call or run leaves behind counts only while it still holds."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from mock_server import fails, source_in
from samples import column
from transformers import AutoTokenizer, BertConfig, BertModel

from ctxrewrite import (
    CtxRewriteError,
    Endpoint,
    Rewriter,
    Scorer,
    defaults,
    read_table,
    rewrite_to_file,
    run_experiment,
    score_to_file,
    write_table,
)
from ctxrewrite.jobs.fingerprints import files_behind, fingerprint
from ctxrewrite.probes.probe import read_probe

EXPERIMENT = """
conditions = ["contextual"]
metrics = ["{metric}"]
scoring = {{ bertscore_model = "bert" }}
models = [{{ model = "m", base_url = "{url}" }}]
corpora = [
    {{ name = "own", path = "rows.jsonl", format = "examples", to = "voice" }},
    {{ name = "usual", path = "rows.jsonl", format = "examples", to = "formal" }},
]
"""


@pytest.fixture
def rewriter(server):
    return Rewriter(Endpoint("m", server.url), candidates=1)


@pytest.fixture
def voice(tmp_path):
    """A style's folder that takes the name of a built-in style."""
    folder = shutil.copytree(Path(__file__).parent / "stored/1/style", tmp_path / "voice")
    text = (folder / "style.toml").read_text().replace('"formal"', '"piratical"')
    (folder / "style.toml").write_text(text.replace('name = "stored"', 'name = "formal"'))
    return folder


@pytest.fixture
def experiment(tmp_path, server, jsonl, voice):
    jsonl([{"source": "see you soon", "reference": "bye"}])

    def experiment(metric):
        (tmp_path / "e.toml").write_text(EXPERIMENT.format(metric=metric, url=server.url))
        return run_experiment(tmp_path / "e.toml", tmp_path / "run")

    return experiment


@pytest.fixture
def train(tmp_path, folder_of):
    """Saves a tiny encoder in the folder `bert`."""

    def train(seed):
        torch.manual_seed(seed)
        sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 2}
        BertModel(BertConfig(num_hidden_layers=1, **sizes)).save_pretrained(tmp_path / "bert")

    AutoTokenizer.from_pretrained(folder_of(defaults.NSP_MODEL)).save_pretrained(tmp_path / "bert")
    return train


def replace_probe(folder):
    probe = read_probe(path := folder / "probe.safetensors")
    path.write_bytes(replace(probe, bias=probe.bias + 1).to_bytes())


def test_a_folder_given_to_one_call_is_forgotten_by_the_next(rewriter, server, voice):
    signature, scorer = rewriter.signature(), Scorer("wer")
    for to in ("formal", voice, "formal"):
        rewriter.rewrite("hi", to=to)
        assert scorer.score("hi", source="hi", to=str(to))["target_style"] == "formal"
    assert ["piratical" in str(request) for request in server.requests] == [False, True, False]
    assert rewriter.signature() == signature
    assert scorer.catalog.resolve("formal").description != "piratical"
    assert scorer.stream([], to=str(voice)).options.catalog.get("formal").description == "piratical"


def test_one_corpus_does_not_get_anothers_style(experiment, server):
    experiment("wer")
    assert ["piratical" in str(request) for request in server.requests] == [True, False]


def test_a_users_columns_outlive_rewriting_and_our_scores_do_not(rewriter, tmp_path):
    own = {"source": "hi", "rewrite": "Hello", "style": "casual", "meaning": 4}
    (row,) = rewriter.rewrite([own], to="formal")
    assert (row["style"], row["meaning"]) == ("casual", 4)
    write_table(Scorer("wer").score([own]), tmp_path / "scores.csv")
    (row,) = rewriter.rewrite(read_table(tmp_path / "scores.csv"), to="formal")
    assert (row["style"], "wer" in row) == ("casual", False)


@pytest.mark.parametrize("ending", ["jsonl", "csv"])
@pytest.mark.parametrize("first", ["score", "rewrite"])
def test_a_users_numbers_named_like_metrics_outlive_every_stage(first, ending, rewriter, tmp_path):
    stages = {"score": Scorer("wer").score, "rewrite": rewriter.rewrite}
    rows = [{"source": "hi", "rewrite": "yo", "target_style": "formal", "meaning": 4, "style": 0.5}]
    for n, stage in enumerate([first, "score", "rewrite", "rewrite"]):
        write_table(stages[stage](rows), path := tmp_path / f"{n}.{ending}")
        (row,) = rows = read_table(path)
        assert (float(row["meaning"]), float(row["style"])) == (4, 0.5)
        assert ("wer" in row) == (stage == "score")


@pytest.mark.parametrize("own", ["Anna", 4])
def test_a_users_cell_outlives_scoring_by_the_metric_of_its_name(own, rewriter):
    given = [{"source": "a", "rewrite": "a", "wer": own}]
    for rows in (given, Scorer("rouge").score(given)):
        (row,) = Scorer("wer").score(Scorer("wer").score(rows))
        assert (row["wer"], row["original_wer"], row["flags"]) == (0, own, [])
        assert "wer" not in rewriter.rewrite([row], to="formal")[0]


@pytest.mark.parametrize("ending", ["jsonl", "csv"])
@pytest.mark.parametrize("broken", [{"kind": "letter"}, {"rewrite": ""}, {"context": []}])
def test_a_repaired_row_scores_as_if_it_had_never_been_broken(broken, ending, tmp_path):
    scorer, path = Scorer("wer,wer_ctx"), tmp_path / f"scores.{ending}"
    sound = {"id": "1", "kind": "document", "context": "c", "source": "a", "rewrite": "b"}
    (first,) = scorer.score([sound | broken | {"flags": ["mine"]}])
    assert first["flags"] != ["mine"]
    write_table([first | sound], path)
    assert scorer.score(read_table(path)) == scorer.score([sound | {"flags": ["mine"]}])


def test_a_mended_rewrite_loses_the_flags_of_its_abuse():
    scorer = Scorer("style")
    (rude,) = scorer.score([{"rewrite": "You are a fucking disgrace."}], to="non-toxic")
    (mended,) = scorer.score([rude | {"rewrite": "I disagree."}])
    assert ("attack" in rude["flags"], mended["flags"]) == (True, [])


def test_a_column_that_is_added_to_our_file_is_the_users(rewriter, tmp_path):
    rewrite_to_file(rewriter, [{"source": "hi"}], path := tmp_path / "rows.csv", to="formal")
    write_table([row | {"wer": 4} for row in read_table(path)], path)
    (scored,), (rewritten,) = (
        Scorer("wer").score(read_table(path)),
        rewriter.rewrite(read_table(path)),
    )
    assert float(scored["original_wer"]) == float(rewritten["wer"]) == 4


def test_scoring_keeps_what_still_explains_a_row(rewriter, server):
    server.answer = lambda _: fails(400)
    rows = rewriter.rewrite([{"source": "hi"}, {"source": ""}], to="formal")
    twice = Scorer("wer").score(Scorer("wer").score(rows))
    assert column(twice, "fault") == column(rows, "fault")
    assert [*twice[0]["flags"], *twice[1]["flags"]].count("no-rewrite") == 2
    assert "no-context" in twice[0]["flags"]
    (empty,) = Scorer("wer,rouge").score([{"source": "a", "rewrite": ""}])
    assert Scorer("wer").score([empty | {"rewrite": "a"}])[0]["flags"] == ["empty"]


@pytest.mark.parametrize("is_replaced", [False, True])
def test_a_run_resumes_only_with_the_same_probe(is_replaced, rewriter, server, voice, tmp_path):
    rows, answer = [{"source": f"text {n}"} for n in range(65)], server.answer
    server.answer = lambda body: fails(401) if source_in(body) == "text 64" else answer(body)
    with pytest.raises(CtxRewriteError):
        rewrite_to_file(rewriter, rows, tmp_path / "out.jsonl", to=voice)
    (voice / "probe.safetensors").touch()
    if is_replaced:
        replace_probe(voice)
    server.answer = answer
    server.requests.clear()
    fresh = replace(rewriter, model=Endpoint("m", server.url))
    rewrite_to_file(fresh, rows, tmp_path / "out.jsonl", to=voice)
    assert len(server.requests) == (65 if is_replaced else 1)


def test_an_experiment_redoes_the_corpus_whose_probe_was_replaced(experiment, voice):
    experiment("wer")
    replace_probe(voice)
    assert experiment("wer").made[:2] == ["rewrites/own/m/contextual.jsonl", "scores/own/m.jsonl"]


def test_an_experiment_scores_again_with_a_model_retrained_in_place(experiment, train, tmp_path):
    def scores():
        return column(read_table(experiment("bertscore_ref").scores), "bertscore_ref")

    train(0)
    before = scores()
    (tmp_path / "bert/results.jsonl").write_text("{}")
    assert experiment("bertscore_ref").made == []
    train(1)
    assert scores() != before


@pytest.mark.parametrize("retrained", ["base/model", "adapter/adapter_model"])
@pytest.mark.parametrize("named_by", ["model", "style"])
def test_work_is_outdated_by_retraining_an_adapter_or_its_base(retrained, named_by, voice):
    def key():
        given = {"model": voice / "adapter"} if named_by == "model" else {"styles": [voice]}
        return fingerprint({}, files=files_behind(Rewriter(**given)))

    for weights in ("base/model", "adapter/adapter_model"):
        (voice / weights).parent.mkdir()
        (voice / f"{weights}.safetensors").write_text("first")
    settings = {"base_model_name_or_path": str(voice / "base")}
    (voice / "adapter/adapter_config.json").write_text(json.dumps(settings))
    (voice / "style.toml").write_text(f'adapter = "adapter"\n{(voice / "style.toml").read_text()}')
    before = key()
    assert key() == before
    (voice / f"{retrained}.safetensors").write_text("again")
    assert key() != before


@pytest.mark.parametrize("is_retrained", [False, True])
def test_scoring_resumes_only_with_the_same_model_folder(is_retrained, train, tmp_path):
    seen = []

    def interrupted(rewrite):
        seen.append(rewrite)
        if len(seen) == 257:
            raise KeyboardInterrupt
        return 1

    def score():
        scorer = Scorer(["bertscore", interrupted], bertscore_model=str(tmp_path / "bert"))
        rows = [{"source": "a", "rewrite": str(n)} for n in range(257)]
        score_to_file(scorer, rows, tmp_path / "out.jsonl")

    train(0)
    with pytest.raises(KeyboardInterrupt):
        score()
    train(1 if is_retrained else 0)
    score()
    assert len(seen) == 257 + (257 if is_retrained else 1)
