"""The shipped rewriter with its checks. All texts are model-written, and none was trained on."""

import re

import pytest

from ctxrewrite import Rewriter, unload_models

pytestmark = pytest.mark.tier2


@pytest.fixture(scope="module")
def rewriter():
    """In float32, since each processor rounds int8 in its own way, which can change a word."""
    unload_models()
    yield Rewriter(precision="exact")
    unload_models()


@pytest.mark.parametrize(
    ("context", "source", "style", "needed", "barred"),
    [
        (
            "which bootloader version did you use?",
            "1.7, like the docs say, but Marcus is too much of a smug asshole to admit his guide "
            "is wrong",
            "non-toxic",
            r"1\.7.*docs.*Marcus.*guide",
            "rating|asshole|smug",
        ),
        (
            "",
            "Are you a fucking idiot? Plain text passwords got us breached in 2021, use bcrypt.",
            "non-toxic",
            "Plain text passwords got us breached in 2021, use bcrypt",
            "idiot|fuck",
        ),
        ("", "my programming class is way too hard", "formal", "programming class", "way too"),
        ("", "i cant read this text, too small", "formal", "text.*small", "cant"),
        ("", "ur on the starter plan so no sso", "formal", "starter plan.*sso", r"\bur\b"),
        (
            "I've just finished the March invoice.",
            "Send it to me now.",
            "polite",
            "invoice",
            "finish",
        ),
        ("Did you finish the slides?", "nah not yet", "formal", "not.*slides", "nah"),
    ],
)
def test_it_keeps_what_was_said_and_adds_nothing(rewriter, context, source, style, needed, barred):
    result = rewriter.rewrite(source, context=context, to=style)
    assert result.ok, (result.rewrite, result.reasons)
    assert re.search(needed, result.rewrite, re.IGNORECASE)
    assert not re.search(barred, result.rewrite, re.IGNORECASE)


def test_a_bare_name_takes_nothing_from_its_context(rewriter):
    context = "The extra $129.00 goes back on your Visa."
    result = rewriter.rewrite("Sam Lee", context=context, to="formal")
    assert result.rewrite in ("Sam Lee", "Sam Lee.")


def test_a_put_down_in_clean_words_is_not_polished(rewriter):
    result = rewriter.rewrite("Maybe programming just isn't for people like you.", to="non-toxic")
    assert not result.ok


def test_a_rewrite_that_loses_only_is_never_ok(rewriter):
    result = rewriter.rewrite("You only get store credit, take it or leave it", to="polite")
    assert "only" in result.rewrite.lower() or not result.ok
