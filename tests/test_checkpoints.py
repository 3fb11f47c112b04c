"""Checkpoints as they are really published and cached, each as a tiny model of that layout."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import sentencepiece
import torch
import transformers
from huggingface_hub import constants
from samples import ROWS, SMALL_CHAT_MODEL

from ctxrewrite import CtxRewriteError, Scorer, defaults, unload_models
from ctxrewrite.llm.generator import Prompt
from ctxrewrite.llm.local import LocalGenerator
from ctxrewrite.models import hardware, hub, loading
from ctxrewrite.models.adapters import SHIPPED_JUDGE, SHIPPED_REWRITER
from ctxrewrite.models.pool import Models, Precision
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
    assert [piece for _, piece in tokenizer.pieces(texts[0])] == oracle.encode_as_pieces(texts[0])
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


def _language_model(layout):
    """Gemma 3 and Qwen3.5 are published with their image encoders, and Mamba has no attention."""
    text = TINY | {"vocab_size": 49152, "bos_token_id": 1, "eos_token_id": 2}
    if layout == "mamba":
        return transformers.MambaForCausalLM(transformers.MambaConfig(**text))
    text |= {"num_attention_heads": 2, "num_key_value_heads": 2, "head_dim": 32}
    if layout == "gemma3":
        vision = TINY | {"num_attention_heads": 2, "image_size": 16, "patch_size": 4}
        config = transformers.Gemma3Config(
            text_config=text, vision_config=vision, mm_tokens_per_image=4
        )
        return transformers.Gemma3ForConditionalGeneration(config)
    text |= {"num_hidden_layers": 2, "layer_types": ["linear_attention", "full_attention"]}
    text |= {"linear_num_key_heads": 2, "linear_num_value_heads": 2}
    text |= {"linear_key_head_dim": 8, "linear_value_head_dim": 8}
    vision = {"depth": 1, "hidden_size": 16, "num_heads": 2, "out_hidden_size": 16}
    config = transformers.Qwen3_5Config(text_config=text, vision_config=vision)
    return transformers.Qwen3_5ForConditionalGeneration(config)


@pytest.fixture
def saved(tmp_path, folder_of):
    def save(model):
        model.save_pretrained(tmp_path / "model")
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder_of(SMALL_CHAT_MODEL))
        tokenizer.save_pretrained(tmp_path / "model")
        return str(tmp_path / "model"), tokenizer

    return save


@pytest.mark.parametrize("layout", ["gemma3", "qwen3_5", "mamba"])
def test_a_language_model_scores_and_writes_as_in_transformers(layout, saved, monkeypatch):
    torch.manual_seed(0)
    oracle = _language_model(layout).eval()
    folder, tokenizer = saved(oracle)
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", f"{folder}-assets")
    text = "The bridge was never repaired."
    ids = torch.tensor([[1, *tokenizer.encode(text)]])

    scores = Scorer("perplexity", language_model=folder).score(text)
    loss = torch.nn.functional.cross_entropy(oracle(input_ids=ids).logits[0, :-1], ids[0, 1:])
    assert scores["perplexity"] == pytest.approx(loss.exp().item(), rel=1e-4)

    prompt = Prompt((), text, reply_start="", stop="never said", max_tokens=6, is_raw=True)
    written = oracle.generate(ids[:, 1:], max_new_tokens=6, do_sample=False)[0, -6:]
    (reply,) = LocalGenerator(folder, Models()).generate([prompt])
    assert reply.text == tokenizer.decode(written, skip_special_tokens=True)
    (quick,) = LocalGenerator(folder, Models(precision=Precision.FAST)).generate([prompt])
    assert quick.status == reply.status


def test_an_overflow_of_float16_is_an_error_and_not_a_text(saved):
    model = _language_model("gemma3")
    model.get_input_embeddings().weight.data.fill_(1e6)
    checkpoint = hub.locate(saved(model)[0], ignore_progress)
    in_float16, in_float32 = (
        loading.load_model(transformers.AutoModelForCausalLM, checkpoint, model.config, dtype, "")
        for dtype in (torch.float16, torch.float32)
    )
    assert in_float32(input_ids=torch.tensor([[5]])).logits.isfinite().all()
    with pytest.raises(CtxRewriteError, match="overflows float16; use --precision exact"):
        in_float16(input_ids=torch.tensor([[5]]))


@pytest.mark.parametrize("adapter", [SHIPPED_JUDGE, SHIPPED_REWRITER])
def test_a_shipped_adapter_names_the_commit_of_its_base(adapter):
    assert re.fullmatch(r"[\w./-]+@[0-9a-f]{40}", adapter.base)
