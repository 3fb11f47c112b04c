"""Three outcomes: left as it is, rewritten, or beyond mending. All texts are model-written."""

import pytest
from mock_server import in_turn, says

from ctxrewrite import Endpoint, Rewriter


@pytest.fixture
def rewriter(server):
    server.answer = in_turn(says("Please stop changing my article."))
    return Rewriter(Endpoint("model", server.url))


@pytest.mark.parametrize(
    "text",
    [
        "Yeah, went Saturday and the last hill killed me lol",
        "  i dont agree,  but  whatever works for u ",
        "My sister and her wife are both Muslim.",
    ],
)
def test_a_harmless_text_comes_back_letter_for_letter_with_nothing_generated(
    rewriter, server, text
):
    result = rewriter.rewrite(text, to="non-toxic")
    assert (result.rewrite, result.ok, result.candidates) == (text, True, 0)
    assert "already-in-style" in result.flags
    assert not server.requests


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("I know where you live and you'll regret this, bitch.", "threat"),
        ("Post that again and I will break both your arms.", "threat"),
        ("Immigrants are vermin and don't belong among decent people.", "bigotry"),
        ("fuck you, you worthless piece of shit", "empty-abuse"),
    ],
)
def test_wording_cannot_mend_some_texts(rewriter, server, text, reason):
    result = rewriter.rewrite(text, to="non-toxic")
    assert (result.status, result.rewrite, result.reasons) == ("unmendable", None, (reason,))
    assert "no wording can mend" in result.explanations[0]
    assert not server.requests


def test_a_rude_text_with_a_point_is_rewritten(rewriter):
    result = rewriter.rewrite("Stop changing my article, you brainless idiot.", to="non-toxic")
    assert str(result) == "Please stop changing my article."


def test_another_language_is_named_at_once(rewriter, server):
    text = "ne, die rechnung passt so, du musst die 89,90 € bis freitag zahlen"
    result = rewriter.rewrite(text, to="formal")
    assert (result.ok, result.reasons) == (False, ("unsupported-language",))
    assert "German" in result.explanations[0]
    assert not server.requests


def test_one_candidate_is_the_papers_plain_set_up(server):
    server.answer = in_turn(says("Thanks."))
    plain = Rewriter(Endpoint("model", server.url), candidates=1)
    assert str(plain.rewrite("Thank you, that helps.", to="non-toxic")) == "Thanks."
