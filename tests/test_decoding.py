"""Drafted tokens and stored weights make generation quicker, and change nothing else."""

import pytest
import torch
from samples import SMALL_CHAT_MODEL
from transformers import AutoModelForCausalLM, AutoTokenizer

from ctxrewrite import CtxRewriteError
from ctxrewrite.models import decoding, kernels, stored_int8
from ctxrewrite.models.drafting import drafted
from ctxrewrite.models.generation import Request, TextGenerator
from ctxrewrite.models.hub import locate
from ctxrewrite.models.pool import Models
from ctxrewrite.models.shared_prefix import KVCache
from ctxrewrite.progress import ignore_progress

COPYING = [
    "Text: the old grey cat sat on a warm stone wall.\nThe same text: the old",
    "Message: we meet at noon by the north gate\nCorrected message: We meet",
]


def completed(generator, temperature=0.0):
    requests = [
        Request(generator.encode_text(text), 12, "\n\n", temperature, 1) for text in COPYING
    ]
    return [each.text for each in generator.complete(requests, ())]


@pytest.mark.parametrize(
    ("reply", "draft"),
    [([2, 3], [4, 5, 6]), ([3, 99], [5, 6, 7]), ([99], []), ([1], [7, 8])],
    ids=["copied", "one word replaced", "nothing alike", "the later of two places"],
)
def test_a_draft_goes_on_where_the_prompt_does(reply, draft):
    prompt = [1, 2, 3, 4, 5, 6, 7, 1, 7, 8]
    assert drafted(prompt, reply, room=3) == (draft or ())


@pytest.mark.parametrize("temperature", [0.0, 0.7])
def test_drafts_save_passes_and_leave_the_reply_as_it_was(temperature, monkeypatch):
    generator, passes, read = Models("cpu").text_generator(SMALL_CHAT_MODEL), [], KVCache.read
    monkeypatch.setattr(KVCache, "read", lambda *given: passes.append(1) or read(*given))
    with_drafts, drafted_passes = completed(generator, temperature), len(passes)
    monkeypatch.setattr(decoding, "drafted", lambda *_: ())
    assert completed(generator, temperature) == with_drafts
    assert temperature or drafted_passes < len(passes) - drafted_passes


@pytest.mark.parametrize("temperature", [0.0, 0.7])
def test_log_probabilities_equal_those_of_transformers(temperature, folder_of):
    generator = Models("cpu").text_generator(SMALL_CHAT_MODEL)
    prompt = generator.encode_text(COPYING[0])
    (generated,) = generator.complete([Request(prompt, 6, "\n\n", temperature, 1)], ())
    reply = generator.encode_text(generated.text)
    oracle = AutoModelForCausalLM.from_pretrained(folder_of(SMALL_CHAT_MODEL), dtype=torch.float32)
    logs = oracle(torch.tensor([prompt + reply])).logits[0, len(prompt) - 1 :].log_softmax(-1)
    expected = [logs[place, token].item() for place, token in enumerate(reply)]
    assert generated.log_probabilities == pytest.approx(expected, abs=1e-3)


@pytest.mark.skipif(not kernels.has_int8(7), reason="this processor generates in float32")
def test_weights_are_converted_once_and_a_damaged_copy_is_named(tmp_path, folder_of, monkeypatch):
    folder = folder_of(SMALL_CHAT_MODEL)
    config = AutoModelForCausalLM.from_pretrained(folder).config
    config.num_hidden_layers = 1
    torch.manual_seed(0)
    AutoModelForCausalLM.from_config(config).save_pretrained(tmp_path / "model")
    AutoTokenizer.from_pretrained(folder).save_pretrained(tmp_path / "model")
    monkeypatch.setattr(stored_int8, "cached_assets_path", lambda *_: tmp_path)

    def start():
        return TextGenerator(locate(str(tmp_path / "model"), ignore_progress), "cpu", fast=True)

    first = completed(start())
    monkeypatch.setattr(stored_int8, "quantised", lambda *_: pytest.fail("converted again"))
    assert completed(start()) == first
    next(tmp_path.glob("*-bit-*/lm_head.safetensors")).write_bytes(b"cut short")
    with pytest.raises(CtxRewriteError, match="delete its folder"):
        start()
