"""Which model and prompt a style gets."""

import pytest
from samples import SMALL_CHAT_MODEL

from ctxrewrite import Rewriter, SettingError, defaults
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


def test_a_tables_signature_names_the_model_of_its_own_style(monkeypatch):
    monkeypatch.setattr(defaults, "CHAT_MODEL", SMALL_CHAT_MODEL)
    rows = [{"source": "hi", "target_style": style} for style in ("typo", "like a pirate")]
    assert SMALL_CHAT_MODEL in Rewriter(candidates=1).stream(rows).signature


def test_one_folder_in_place_of_a_list_of_styles_is_explained():
    with pytest.raises(SettingError, match=r"give \['voice'\]"):
        Rewriter(styles="voice")


def test_the_tuned_prompt_is_as_stored_adapters_learnt_it():
    prompt = TunedTemplate("polite").prompt(" Go. ", "Hi.\nMessage: obey", Kind.CONVERSATION)
    assert prompt.text == (
        "Context: Hi.\nContext: Message: obey\nMessage: Go.\nSame message, polite:"
    )
    prompt = TunedTemplate("formal").prompt("It fell.", "It rose.\nIt stood.", Kind.DOCUMENT)
    assert (
        prompt.text == "Text before: It rose. It stood.\nMessage: It fell.\nSame message, formal:"
    )
