"""Checkpoints as they are really published and cached, each as a tiny model of that layout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import sentencepiece
import torch
import transformers
from huggingface_hub import constants
from samples import ROWS

from ctxrewrite import CtxRewriteError, Scorer, defaults, unload_models
from ctxrewrite.models import hardware, hub, loading
from ctxrewrite.progress import ignore_progress

TINY = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1}


def test_a_tokenizer_may_be_only_a_sentencepiece_model(tmp_path):
    texts = [row[column] for row in ROWS for column in ("source", "rewrite")]
    prefix = tmp_path / "sentencepiece.bpe"
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts), model_prefix=prefix, vocab_size=90, minloglevel=2
    )
    config = transformers.XLMRobertaConfig(vocab_size=92, num_attention_heads=2, **TINY)
    transformers.XLMRobertaModel(config).save_pretrained(tmp_path)
    tokenizer = loading.load_tokenizer(hub.locate(str(tmp_path), ignore_progress), config)
    oracle = sentencepiece.SentencePieceProcessor(model_file=f"{prefix}.model")
    assert [piece for _, piece in tokenizer.pieces(texts[0])] == oracle.encode(texts[0], str)
    scores = Scorer("bertscore", bertscore_model=str(tmp_path)).score("thanks", source="thanks")
    assert scores["bertscore"] == pytest.approx(1)


@pytest.fixture
def cached_by_transformers(folder_of, tmp_path, monkeypatch):
    """A cache that holds only the files which `AutoModel` and `AutoTokenizer` read."""
    whole = Path(folder_of(defaults.SBERT_MODEL))
    repository = tmp_path / whole.parents[1].name
    snapshot = repository / "snapshots" / whole.name
    snapshot.mkdir(parents=True)
    for name in ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"):
        shutil.copy(whole / name, snapshot)
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text(whole.name)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    unload_models()
    yield
    unload_models()


def test_sbert_fetches_the_settings_that_transformers_leaves(cached_by_transformers, monkeypatch):
    def flags():  # Its authors' limit is 256 tokens, and the tokenizer's 512.
        return Scorer("sbert").score("a " * 300, source="a")["flags"]

    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(CtxRewriteError, match=r"could not download \w+\.json of sentence-tr"):
        flags()
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    assert flags() == ["too-long"]
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert flags() == ["too-long"]


def test_the_probes_encoder_stays_pinned_when_its_main_branch_moves(tmp_path, monkeypatch):
    name = defaults.PROBE_ENCODER
    pinned, newer = defaults.PINNED_REVISIONS[name], "f" * 40
    repository = tmp_path / f"models--{name.replace('/', '--')}"
    for commit in (pinned, newer):
        (repository / "snapshots" / commit).mkdir(parents=True)
        for file in ("config.json", "tokenizer.json", "model.safetensors"):
            (repository / "snapshots" / commit / file).touch()
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text(newer)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    found = [hub.locate(each, ignore_progress).folder.name for each in (name, f"{name}@main")]
    assert found == [pinned, newer]


def test_a_gpu_that_is_listed_but_unusable_gives_way_to_the_cpu(monkeypatch, caplog):
    ones = torch.ones

    def with_an_old_driver(*sizes, device):
        if device != "cpu":
            raise RuntimeError("The NVIDIA driver on your system is too old")
        return ones(*sizes)

    monkeypatch.setattr(torch.cuda, "device_count", lambda: 3)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    monkeypatch.setattr(torch, "ones", with_an_old_driver)
    assert (hardware.chosen_device("auto").type, "too old" in caplog.text) == ("cpu", True)
    with pytest.raises(CtxRewriteError, match=r"too old\); use --device cpu"):
        hardware.chosen_device("cuda")


def test_a_mac_generates_in_bfloat16(monkeypatch):
    monkeypatch.setattr(hardware, "chosen_device", lambda _: torch.device("mps"))
    monkeypatch.setattr(torch.backends.mps, "is_macos_or_newer", lambda *_: True)
    assert hardware.for_generation("auto", fast=True).arithmetic == "bfloat16"


@pytest.mark.parametrize("diff", [(), ("--diff",)])
def test_piped_output_is_utf8_whatever_the_code_page(server, diff):
    arguments = f"rewrite --to formal --candidates 1 --model m --base-url {server.url}".split()
    command = [sys.executable, "-m", "ctxrewrite", *arguments, "--text", "Łukasz 🙂", *diff]
    said = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert ("ŁUKASZ" in said.decode(), "🙂" in said.decode()) == (True, True)
