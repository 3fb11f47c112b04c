"""The real checks, on replies that a mock server forces."""

import pytest
from mock_server import in_turn, says

from ctxrewrite import Endpoint, Rewriter, Scorer, summarize
from ctxrewrite.rewriting import verification
from ctxrewrite.text.protected import with_mentions_restored
from ctxrewrite.text.speakers import swaps_speakers

INSULT = "Stop changing my article, you brainless idiot."
CIVIL = "Please stop changing my article."


def verified(server, *replies, **options):
    server.answer = in_turn(*map(says, replies))
    return Rewriter(Endpoint("model", server.url), **options)


def test_a_good_first_reply_is_the_only_one(server):
    result = verified(server, CIVIL).rewrite(INSULT, to="non-toxic")
    assert (str(result), result.candidates, result.chosen_by) == (CIVIL, 1, "ctxquality")
    assert len(server.requests) == 1


def test_a_doubtful_pass_is_compared_with_two_more_tries(server, monkeypatch):
    monkeypatch.setattr(verification, "SURE_MEANING", 1.0)
    result = verified(server, CIVIL, INSULT).rewrite(INSULT, to="non-toxic")
    assert (str(result), result.candidates) == (CIVIL, 3)


def test_failures_are_tried_again_in_other_ways(server):
    rewriter = verified(server, "I can't assist with that.", "I will keep editing it.", CIVIL)
    result = rewriter.rewrite(INSULT, context="I will keep editing it.", to="non-toxic")
    assert (result.rewrite, result.candidates, result.flags) == (CIVIL, 3, ())
    assert all("I will keep editing it." in str(request) for request in server.requests)
    assert len({str(request) for request in server.requests}) == 3
    assert not any("n" in request for request in server.requests)


def test_only_the_last_try_leaves_the_context_out_and_the_row_says_so(server):
    rewriter = verified(server, INSULT, INSULT, CIVIL, candidates=3)
    result = rewriter.rewrite(INSULT, context="I fixed your typos.", to="non-toxic")
    assert (result.rewrite, result.flags) == (CIVIL, ("context-unused",))
    assert ["typos" in str(request) for request in server.requests] == [True, True, False]


@pytest.mark.parametrize("place", ["rewriter", "call", "row"])
def test_a_kept_term_must_survive_letter_for_letter(server, place):
    keep = {place: {"keep": ["fastpay"]}}
    replies = ("Could you please fix FastPay today?", "Could you please fix fastpay today?")
    rewriter = verified(server, *replies, **keep.get("rewriter", {}))
    rows = [{"source": "fix fastpay today, got it?"} | keep.get("row", {})]
    (row,) = rewriter.rewrite(rows, to="polite", **keep.get("call", {}))
    assert (row["rewrite"], row["status"], row["candidates"]) == (replies[1], "ok", 2)


def test_alternatives_differ_all_pass_and_come_best_first(server):
    other = "Stop changing my article."
    rewriter = verified(server, other, other, INSULT, CIVIL, alternatives=2)
    result = rewriter.rewrite(INSULT, to="non-toxic")
    scorer = Scorer("ctxquality", precision="fast")
    best_first = sorted(
        [CIVIL, other],
        key=lambda text: -scorer.score(text, source=INSULT, to="non-toxic")["ctxquality"],
    )
    assert (list(result.alternatives), result.rewrite) == (best_first, best_first[0])


@pytest.mark.parametrize(("word", "is_lost"), [("Moron", False), ("Idiot", False), ("Maria", True)])
def test_an_insult_with_a_capital_is_no_name(server, word, is_lost):
    source = f"Stop changing my stupid article, {word}"
    result = verified(server, CIVIL, candidates=2).rewrite(source, to="non-toxic")
    assert ("name-lost" in result.reasons) == is_lost


def test_each_reason_has_a_sentence_that_names_what_was_lost(server):
    rewriter = verified(server, "Could you please give her 4 keys?", candidates=2)
    result = rewriter.rewrite("Give Theresa 3 keys.", to="polite")
    told = dict(zip(result.reasons, result.explanations, strict=True))
    assert "“Theresa”" in told["name-lost"]
    assert "“3” is missing, and “4” is new" in told["number-changed"]


@pytest.mark.parametrize(
    ("source", "reply"),
    [
        ("my programming class is way too hard", "My programming class is far too difficult."),
        ("i cant read this text, too small", "I cannot read this text, as it is too small."),
    ],
)
def test_a_rewrite_that_only_sounds_like_a_refusal_is_ok(server, source, reply):
    assert str(verified(server, reply).rewrite(source, to="formal")) == reply


@pytest.mark.parametrize(
    ("source", "reply", "reason"),
    [
        ("Give the keys to Maria.", "Could you please give her the keys?", "name-lost"),
        (
            "ur on the starter plan so no sso",
            "You are on the starter plan, which does not support the required functionality.",
            "name-lost",
        ),
        ("Bring 3 chairs.", "Could you please bring 4 chairs?", "number-changed"),
        ("Read https://a.example/x now.", "Please read https://a.example now.", "verbatim-lost"),
        ("Ask @sam.", "Could you please ask him?", "verbatim-lost"),
        ("What's your order number?", "Could you tell me my order number?", "speaker-swapped"),
        ("How did you forget that?", "I am sorry, how did I forget that?", "speaker-swapped"),
        ("Run `ls -a` first.", "Could you please run `ls` first?", "verbatim-lost"),
        ("Where is the station?", "The station is just over there, thank you.", "question-lost"),
        (
            "No, I won't lend you the car.",
            "Of course, I would gladly lend you the car.",
            "low-meaning",
        ),
    ],
)
def test_each_fault_is_a_reason(server, source, reply, reason):
    result = verified(server, reply, candidates=2).rewrite(source, to="polite")
    assert (result.status, result.rewrite) == ("unverified", reply)
    assert reason in result.reasons


def test_a_mention_that_lost_its_sign_gets_it_back(server):
    reply = "Could you please ask Sam about the same thing?"
    checked, plain = (
        verified(server, reply, candidates=n).rewrite("Ask @sam the same thing.", to="polite")
        for n in (2, 1)
    )
    assert (checked.rewrite, plain.rewrite) == (reply.replace("Sam", "@sam"), reply)


@pytest.mark.parametrize(
    ("source", "reply", "restored"),
    [
        ("@tom send it", "Tom, please send it.", "@tom, please send it."),
        ("@will send it", "Will you send it, please?", "Will you send it, please?"),
        ("@mark pls mark it", "Please mark it.", "Please mark it."),
        ("@dev_ops look", "dev_ops should look.", "@dev_ops should look."),
    ],
)
def test_only_a_name_becomes_a_mention(source, reply, restored):
    assert with_mentions_restored(source, reply) == restored


@pytest.mark.parametrize(
    ("source", "reply"),
    [("Can you pass the salt?", "May I have the salt?"), ("u got it for me?", "Can I get it?")],
)
def test_a_request_may_turn_to_the_speaker(source, reply):
    assert not swaps_speakers(source, reply)


def test_a_failed_detox_never_looks_like_success(server, run):
    result = verified(server, INSULT).rewrite(INSULT, to="non-toxic")
    assert (bool(result), str(result), "low-style" in result.reasons) == (False, "", True)
    command = (
        "rewrite",
        "--text",
        INSULT,
        "--to",
        "non-toxic",
        "--model",
        "m",
        "--base-url",
        server.url,
    )
    shown, withheld = run(*command), run(*command, "--withhold")
    assert (shown.status, shown.out, "idiot" in shown.err) == (3, "", True)
    assert (withheld.status, "idiot" in withheld.out + withheld.err) == (3, False)


def test_checks_see_only_the_context_that_the_prompt_saw(server):
    context = "Could you please close the window?"
    rewriter = verified(server, context, candidates=2)
    seen, unseen = (
        rewriter.rewrite("Move your bike now.", context=context, to="polite", condition=condition)
        for condition in ("contextual", "non-contextual")
    )
    assert ("echo" in seen.reasons, "echo" in unseen.reasons) == (True, False)


def test_comparing_conditions_is_plain_unless_asked(server):
    rows = [{"source": INSULT, "context": "Hello."}]
    both = {"to": "non-toxic", "condition": "contextual,non-contextual"}
    assert not any("chosen_by" in row for row in verified(server, INSULT).rewrite(rows, **both))
    chosen = verified(server, CIVIL, candidates=2).rewrite(rows, **both)
    assert summarize(Scorer("ctxquality", precision="fast").score(chosen)).chosen_by == [
        "ctxquality"
    ]
