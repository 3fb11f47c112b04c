"""Telling languages apart, on model-written chat messages."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctxrewrite.text.languages import changes_language, foreign_language

FOREIGN = [
    ("German", "ne, die rechnung passt so, du musst die 89,90 € bis freitag zahlen"),
    ("German", "hab keine zeit, sorry"),
    ("French", "mdr c'est n'importe quoi"),
    ("Spanish", "mandame el archivo porfa"),
    ("Italian", "non posso venire stasera"),
    ("Russian", "да ладно"),
    ("Russian", "это не работает, сделай update"),
    ("Ukrainian", "я сьогодні не можу прийти"),
    ("Chinese", "这个bug怎么修"),
    ("Japanese", "今日は行けない"),
]


@pytest.mark.parametrize(("language", "text"), FOREIGN)
def test_a_short_message_is_named_and_may_not_be_translated(language, text):
    assert foreign_language(text) == language
    assert changes_language(text, "I am afraid that this does not work.")
    assert changes_language("that is not going to work lol", text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "🙂 123",
        "okie dokie",
        "Gdańsk",
        "ur on the starter plan so no sso",
        "nah fam idk tbh lmao",
        "hahahahahahahahaha no no no no",
        "WHY IS IT SO SLOW",
        r"¯\_(ツ)_/¯ ಠ_ಠ",
        "how do you say спасибо большое",
        "𝐭𝐡𝐢𝐬 𝐢𝐬 𝐬𝐨 𝐠𝐨𝐨𝐝",
        "see https://a.example/wie-geht-es-dir-heute `datei nicht gefunden`",
    ],
)
def test_slang_names_and_symbols_are_not_foreign(text):
    assert foreign_language(text) is None
    assert not changes_language(text, "That is quite all right.")


@pytest.mark.parametrize(
    ("source", "rewrite", "changed"),
    [
        ("hab keine zeit, sorry", "Leider habe ich keine Zeit.", False),
        ("danke dir", "Ich danke Ihnen vielmals.", False),
        ("да ладно", "Неужели это правда?", False),
        ("hab keine zeit, sorry", "Je suis désolé, je n'ai pas le temps.", True),
        ("thanks", "非常感谢", True),
    ],
)
def test_a_rewrite_is_compared_with_its_own_source(source, rewrite, changed):
    assert changes_language(source, rewrite) == changed


@settings(deadline=None)
@given(st.text())
def test_no_text_differs_from_itself_or_is_foreign_and_english(text):
    assert not changes_language(text, text)
    assert foreign_language(text) != "English"
