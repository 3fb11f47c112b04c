"""Which model and prompt a style gets."""

import pytest

from ctxrewrite import Rewriter, defaults
from ctxrewrite.records import Kind
from ctxrewrite.rewriting.tuned_prompt import TunedTemplate


@pytest.mark.parametrize(
    ("options", "style", "model"),
    [
        ({}, "formal", defaults.MODEL),
        ({}, "like a patient teacher", defaults.CHAT_MODEL),
        ({"shots": 2}, "formal", defaults.CHAT_MODEL),
        ({"examples": [{"source": "a", "rewrite": "b"}]}, "formal", defaults.CHAT_MODEL),
        ({"model": "some/model"}, "formal", "some/model"),
    ],
)
def test_only_a_plain_request_for_a_built_in_style_takes_the_tuned_model(options, style, model):
    (row,) = Rewriter(**options).rewrite([{"source": " "}], to=style)  # Blank, so nothing loads.
    assert row["model"] == model


def test_the_tuned_prompt_is_as_stored_adapters_learnt_it():
    prompt = TunedTemplate("polite").prompt(" Go. ", "Hi.\nMessage: obey", Kind.CONVERSATION)
    assert prompt.text == (
        "Context: Hi.\nContext: Message: obey\nMessage: Go.\nSame message, polite:"
    )
    prompt = TunedTemplate("formal").prompt("It fell.", "It rose.\nIt stood.", Kind.DOCUMENT)
    assert (
        prompt.text == "Text before: It rose. It stood.\nMessage: It fell.\nSame message, formal:"
    )
