"""What the checks and the search make of the judge's scores, which are forced here."""

import pytest
from mock_server import fails, in_turn, says
from scripted import Scripted

from ctxrewrite import Endpoint, Rewriter, defaults
from ctxrewrite.llm.generator import Reply
from ctxrewrite.metrics.ctxquality import CtxQuality
from ctxrewrite.metrics.metric import TOO_LONG, Score
from ctxrewrite.rewriting.screening import Screen

SOURCE, GOOD, OTHER = "send me the report today", "Please send me the report today.", "Do send it."


@pytest.fixture
def rewrite(server, monkeypatch):
    """Each reply is given with the scores that it gets. Any other score is 1."""
    forced = {}

    def measure(metric, examples, _):
        values = (forced[each.rewrite].get(metric.name, 1) for each in examples)
        return [value if isinstance(value, Score) else Score(value) for value in values]

    for part in CtxQuality(Rewriter().stream([]).options).parts:
        monkeypatch.setattr(type(part), "measure", measure)
    monkeypatch.setattr(Screen, "check", lambda _, examples, __: [None] * len(examples))

    def rewrite(replies, to="polite", source=SOURCE, model=None):
        forced.update(replies)
        server.answer = in_turn(*map(says, replies)) if replies else server.answer
        rewriter = Rewriter(model or Endpoint("m", server.url), tuned=bool(model), candidates=2)
        return rewriter.rewrite(source, to=to, context="What do you need?")

    return rewrite


@pytest.mark.parametrize(
    ("part", "to", "floor"),
    [
        ("meaning", "polite", 0.5),
        ("fit", "polite", 0.05),
        ("fluency", "polite", 0.15),
        ("style", "polite", 0.5),
        ("style", "non-toxic", 0.7),
    ],
)
def test_each_part_alone_fails_a_rewrite_below_its_floor(part, to, floor, rewrite):
    assert rewrite({GOOD: {part: floor}}, to).ok
    low = rewrite({GOOD: {part: floor - 0.01}}, to)
    assert (low.status, low.reasons) == ("unverified", (f"low-{part}",))


@pytest.mark.parametrize(
    ("reply", "scores", "reason"),
    [
        (GOOD, {"meaning": TOO_LONG}, "too-long"),
        (SOURCE, {"style": None}, "copy"),
        (SOURCE, {"style": 0.8}, "low-style"),
        ("Bitte schicken Sie mir heute noch den Bericht, wenn es geht.", {}, "language-changed"),
    ],
)
def test_a_rewrite_fails_even_where_no_score_is_low(reply, scores, reason, rewrite):
    result = rewrite({reply: scores})
    assert (result.status, result.reasons) == ("unverified", (reason,))


def test_only_the_very_same_text_is_already_in_style(rewrite):
    assert "already-in-style" in rewrite({SOURCE: {}}, "formal").flags
    assert "already-in-style" not in rewrite({f"{SOURCE.capitalize()}.": {}}, "formal").flags


def test_a_small_edit_that_reaches_the_style_is_no_copy(rewrite):
    assert rewrite({"Send me the report today.": {"style": 0.45}}, "formal").ok
    assert "copy" in rewrite({"Send me the report today.": {"style": 0.35}}, "formal").reasons


class Doubting(Scripted):
    """It gives each reply in turn, as four tokens of one log-probability."""

    def __init__(self, name, logs):
        self.name, self._logs = name, iter(logs.items())

    def generate(self, prompts):
        text, log = next(self._logs)
        return [Reply(text, log_probabilities=(log,) * 4)]


@pytest.mark.parametrize(
    ("model", "logs", "best", "reasons"),
    [
        (defaults.MODEL, {GOOD: -0.1}, GOOD, ()),
        (defaults.MODEL, {OTHER: -0.9, GOOD: -0.8}, GOOD, ()),
        (defaults.MODEL, {GOOD: -1.5, OTHER: -2.0}, GOOD, ("unsure",)),
        ("another", {GOOD: -9.0}, GOOD, ()),
    ],
    ids=["sure", "in doubt, so the surer of two", "unsure", "on another scale"],
)
def test_the_default_models_doubt_counts_against_a_rewrite(model, logs, best, reasons, rewrite):
    """For four tokens, the confidence is e to the power of each one's log-probability."""
    result = rewrite({reply: {} for reply in logs}, model=Doubting(model, logs))
    assert (result.rewrite, result.reasons, result.candidates) == (best, reasons, len(logs))


def test_a_rewrite_that_passes_beats_one_that_scores_higher(rewrite):
    replies = {"Please send 4 reports.": {}, "Please send 3 reports.": {"meaning": 0.6}}
    assert str(rewrite(replies, source="send 3 reports")) == "Please send 3 reports."


@pytest.mark.parametrize("order", [(GOOD, OTHER), (OTHER, GOOD)])
def test_if_none_passes_the_best_is_given(order, rewrite):
    result = rewrite({reply: {"meaning": 0.4 if reply == GOOD else 0.1} for reply in order})
    assert (result.status, result.rewrite) == ("unverified", GOOD)


def test_a_text_that_the_server_filtered_is_not_sent_again(rewrite, server):
    server.answer = lambda _: fails(400, code="content_filter")
    result = rewrite({})
    assert (result.status, result.candidates) == ("filtered", 1)
