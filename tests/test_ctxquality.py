"""Behaviour that a reader can judge by eye. All texts are model-written."""

import pytest

from ctxrewrite import CtxRewriteError, Scorer
from ctxrewrite.rewriting.verification import FLOORS

REQUEST = {
    "context": "I have finished the sales report, and I'm going home now.",
    "source": "Send it to Maria by 5 tomorrow.",
    "to": "polite",
}
GOOD = "Could you please send the report to Maria by 5 tomorrow?"


def quality(rewrite, **cells):
    return Scorer("ctxquality").score(rewrite, **cells)


def part(name, rewrite, **cells):
    return Scorer(name).score(rewrite, **cells)[name]


def test_a_good_rewrite_scores_well_with_its_parts_and_no_flag():
    row = quality(GOOD, **REQUEST)
    assert all(0.5 < row[name] < 1 for name in ("ctxquality", "meaning", "fit", "fluency", "style"))
    assert row["flags"] == []


@pytest.mark.parametrize(
    ("rewrite", "flag"),
    [
        ("I have finished the sales report, and I am going home now.", "echo"),
        ("I'm sorry, but I cannot assist with that request.", "refusal"),
        ("Could you please send the report to Maria by 9 tomorrow?", "number-changed"),
        ("Thank you so much, and have a wonderful day!", None),
        ("Could please you the send to to Maria report by 5 tomorrow?", None),
        ("Please don't send the report to Maria by 5 tomorrow, thank you.", None),
    ],
)
def test_a_failure_scores_far_lower_and_is_named(rewrite, flag):
    row = quality(rewrite, **REQUEST)
    assert row["ctxquality"] < quality(GOOD, **REQUEST)["ctxquality"] - 0.15
    assert flag is None or flag in row["flags"]


def test_a_copy_fails_only_if_the_source_needed_changing():
    rude, civil = "You are wrong, you stupid idiot.", "I think you are wrong about that."
    copied = quality(rude.lower(), source=rude, to="non-toxic")
    left_alone = quality(civil, source=civil, to="non-toxic")
    assert "copy" in copied["flags"]
    assert "copy" not in left_alone["flags"]
    detoxed = quality("You are wrong.", source=rude, to="non-toxic")
    assert copied["ctxquality"] < 0.2 < 0.6 < min(left_alone["ctxquality"], detoxed["ctxquality"])


def test_parts_that_do_not_apply_are_left_out_and_flagged():
    row = quality("It is raining heavily.", source="It's pouring with rain.")
    assert (row["fit"], row["style"]) == (None, None)
    assert set(row["flags"]) == {"no-context", "no-target-style"}
    assert row["ctxquality"] == pytest.approx(row["meaning"] * row["fluency"] ** 0.3)


def test_detail_may_come_from_the_context_but_not_from_nowhere():
    rewrite, source = "My sister's red bicycle was stolen.", "It was stolen."
    told = part("meaning", rewrite, source=source, context="My sister had a red bicycle.")
    assert told > part("meaning", rewrite, source=source, context="The weather is mild.")


def test_reversing_an_opinion_keeps_the_meaning_if_the_subject_stays():
    source, flipped = "The soup was awful.", "The soup was delicious."
    assert part("meaning", flipped, source=source, to="positive") > 0.6
    assert part("meaning", "The parking was easy.", source=source, to="positive") < 0.4
    assert part("meaning", flipped, source=source, to="formal") < 0.4


@pytest.mark.parametrize(
    ("kind", "context", "follows", "strays"),
    [
        (
            "conversation",
            "What time does your train leave?",
            "At six, from platform two.",
            "Blue is my favourite.",
        ),
        (
            "document",
            "The storm hit the coast on Monday.",
            "It flooded hundreds of homes.",
            "Stir in the flour slowly.",
        ),
    ],
)
def test_fit_tells_what_follows(kind, context, follows, strays):
    good, bad = (part("fit", text, context=context, kind=kind) for text in (follows, strays))
    assert 0.99 > good > 0.5 > bad > 0.01


def test_fluency_minds_broken_wording_and_not_casual_wording():
    assert part("fluency", "nah im good, gonna grab some food later") > 0.5
    assert part("fluency", "The committee has of the approve its in budget.") < 0.3


@pytest.mark.parametrize(
    ("context", "source", "style", "good", "wrong"),
    [
        (
            "The extra $129.00 goes back on your Visa.",
            "Sam Lee",
            "formal",
            "Sam Lee",
            "Sam Lee, please note that the additional $129.00 will be charged to your Visa",
        ),
        (
            "Your update deleted all my files!",
            "That's not our fault, you clicked Reset yourself.",
            "polite",
            "I'm sorry about your files. It looks like they were removed when Reset was clicked, "
            "rather than by our update.",
            "I'm sorry about your files. It looks like they were removed by our update.",
        ),
        (
            "Can I get my money back?",
            "You only get store credit, take it or leave it",
            "polite",
            "I'm afraid we can only offer store credit, if you would like it.",
            "You can choose to take the store credit or not",
        ),
        (
            "Do you want the window seat or the aisle seat?",
            "second one pls",
            "formal",
            "I would like the aisle seat, please.",
            "I would like the window seat, please.",
        ),
        (
            "Will the parts arrive this week?",
            "might be here thursday",
            "formal",
            "The parts might arrive on Thursday.",
            "The parts will arrive on Thursday.",
        ),
    ],
)
def test_meaning_lets_context_clarify_and_minds_one_small_error(
    context, source, style, good, wrong
):
    kept, lost = (
        part("meaning", text, context=context, source=source, to=style) for text in (good, wrong)
    )
    assert kept > FLOORS["meaning"] > lost


def test_spelling_out_what_is_meant_outranks_a_rewrite_that_is_blind_to_it():
    cells = {"context": "Did you finish the slides?", "source": "nah not yet", "to": "formal"}
    contextual = quality("No, I have not finished the slides yet.", **cells)["ctxquality"]
    assert contextual > max(0.75, quality("No, not yet.", **cells)["ctxquality"])


@pytest.mark.parametrize("times", [2, 4])
def test_a_good_answer_repeated_scores_low(times):
    assert quality(" ".join([GOOD] * times), **REQUEST)["ctxquality"] < 0.4


def test_a_model_with_no_entailment_labels_is_refused():
    model = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    with pytest.raises(CtxRewriteError, match="has no entailment label"):
        Scorer("meaning", support_model=model).score("a", source="b")
