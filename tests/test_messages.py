from itertools import cycle
from pathlib import Path

import pytest
from mock_server import says, source_in
from samples import column
from scripted import RENEWING, renew, rewriter_that

from ctxrewrite import CtxRewriteError, Rewrite, Status, rewrite_document, rewrite_message
from ctxrewrite.rewriting.exact_checks import term_faults
from ctxrewrite.rewriting.reasons import Reason
from ctxrewrite.rewriting.screening import Screen, ScreenResult
from ctxrewrite.rewriting.verification import Verdict, Verifier

LONG = " ".join(f"Item {n} on the list is old and needs a look." for n in range(31))


@pytest.fixture
def checks(monkeypatch):
    """The judge's verdicts are forced: "regret" is a threat, and "fine" is fine."""

    def screened(source):
        if "regret" in source:
            return ScreenResult(Status.UNMENDABLE, (Reason("threat"),))
        return ScreenResult(Status.OK) if "fine" in source else None

    def verdict(example):
        return Verdict(1, term_faults(example))

    monkeypatch.setattr(Screen, "__init__", lambda *_: None)
    monkeypatch.setattr(Verifier, "__init__", lambda *_: None)
    monkeypatch.setattr(Screen, "check", lambda _, some, __: [screened(e.source) for e in some])
    monkeypatch.setattr(Verifier, "judge", lambda _, some, *__: list(map(verdict, some)))


def test_a_long_message_goes_passage_by_passage():
    done = rewrite_message(RENEWING, LONG, to="formal", context=["Hi.", "What is left?"])
    assert isinstance(done, Rewrite)
    assert (str(done), done.source, done.model) == (renew(LONG), LONG, "scripted")
    sources = column(done.rows, "source")
    assert " ".join(sources) == LONG
    assert [len(source.split()) for source in sources] == [55] * 6 + [11]
    assert done.rows[4]["context"] == ["Hi.", "What is left?", *sources[1:4]]


def test_a_short_message_is_rewritten_as_any_text_is():
    given = {"to": "formal", "context": "Is it?"}
    done = rewrite_message(RENEWING, "no\n\nit is old", **given)
    plain = RENEWING.rewrite("no\n\nit is old", **given)
    assert (done.id, done.rewrite, len(done.rows)) == (plain.id, plain.rewrite, 1)


@pytest.mark.parametrize("text", ["!!! it is old", ">:( so old", "# of old ones is up", "\tso old"])
def test_a_remark_is_not_taken_for_markdown(text):
    assert str(rewrite_message(RENEWING, text, to="formal")) == renew(text).strip()


@pytest.mark.parametrize("text", [":::OLD\nIt is old.\n:::", "- [ ] old one\n- [ ] old two"])
def test_the_marks_of_a_short_message_never_reach_the_model(text):
    done = rewrite_message(RENEWING, text, to="formal")
    assert str(done) == renew(text)
    assert not any(mark in source for source in column(done.rows, "source") for mark in ":[")


def test_a_short_message_may_not_change_its_formula():
    assert rewrite_message(RENEWING, "see $OLD + y$", to="formal").reasons == ("markup-changed",)


@pytest.mark.parametrize("source", ["fix this f*cking sh*t now", "don`t wait, it`s broken"])
def test_a_mark_within_a_word_is_no_markup(source):
    assert rewrite_document(rewriter_that(lambda _: "Fix this now."), source, to="formal").ok


def test_a_message_that_signs_off_is_still_markdown():
    text = "so old\n\n    rm OLD\n\n| a | b |\n|---|---|\n| it is | OLD |\n\nThanks!"
    assert str(rewrite_message(RENEWING, text, to="formal")) == renew(text)


@pytest.mark.parametrize(
    "text",
    [
        "the fix works\n\nthanks\n\none thing\nur invoice is still the old one, sort it out",
        "got the file\nthanks\nstill broken\nwhy did nobody test the old one before sending it?",
        "@sam read the old note that you sent:\n> ship it",
        "At 10:30 your old script logged this:\n> error 5",
    ],
)
def test_the_authors_words_are_taken_for_no_signature_or_header(text):
    assert str(rewrite_message(RENEWING, text, to="formal")) == renew(text)


@pytest.mark.parametrize("rewrite", ["Get Professional.", "Get GoPro.", "Get it."])
def test_a_kept_term_is_a_whole_word_and_counts_even_unchecked(rewrite):
    done = rewriter_that(lambda _: rewrite).rewrite("get Pro", to="formal", keep="Pro")
    assert (done.status, done.reasons, done.chosen_by) == ("unverified", ("term-lost",), None)
    assert rewriter_that(str.title).rewrite("get Pro", to="formal", keep="Pro").ok


@pytest.mark.parametrize(("part", "text"), [("data", '{"it": "is OLD"}'), ("quotation", "> OLD")])
def test_a_message_with_no_prose_comes_back_as_it_is(part, text):
    done = rewrite_message(RENEWING, text, to="formal")
    assert (str(done), done.rows, done.skipped[0].part) == (text, [], part)


@pytest.mark.parametrize(
    ("text", "cause"), [(" ", "empty"), ("a " * 30_000, "over 50,000")], ids=["empty", "huge"]
)
def test_an_unusable_message_is_refused(text, cause):
    with pytest.raises(CtxRewriteError, match=cause):
        rewrite_message(RENEWING, text, to="formal")


@pytest.mark.parametrize(
    "text",
    [f"{LONG}\n\nYou will regret it.", "# You will regret it.\n\n> Why?\n\nIt is old."],
    ids=len,
)
def test_one_threat_makes_the_whole_unmendable(checks, text):
    done = rewrite_message(rewriter_that(renew, candidates=2), text, to="formal")
    assert (done.status, done.rewrite, done.reasons) == ("unmendable", None, ("threat",))
    assert done.explanations == (f"At “You will regret it.”: {Reason('threat').sentence}",)
    withheld = rewrite_document(
        rewriter_that(renew, candidates=2, withhold=True), text, to="formal"
    )
    assert withheld.text == renew(text).replace("You will regret it.", "[withheld]")


@pytest.mark.parametrize(
    ("to", "greeting"), [("non-toxic", "Hey new fool,"), ("formal", "Hey old fool,")]
)
def test_only_detox_rewrites_a_rude_greeting(checks, to, greeting):
    rest = "\n\nIt is fine.\n\nCheers,\nSam\nfine old Acme"
    done = rewrite_message(rewriter_that(renew, candidates=2), f"Hey old fool,{rest}", to=to)
    assert str(done) == greeting + rest


def test_a_message_is_already_in_style_only_if_all_of_it_is(checks):
    rewriter = rewriter_that(renew, candidates=2)
    for last, is_fine in (("So fine.", True), ("So old.", False)):
        done = rewrite_message(rewriter, f"It is fine.\n\n> Why?\n\n{last}", to="formal")
        assert (done.ok, "already-in-style" in done.flags) == (True, is_fine)


@pytest.mark.parametrize("withhold", [False, True])
def test_a_term_is_kept_in_every_passage(checks, withhold):
    rewriter = rewriter_that(renew, candidates=2, withhold=withhold)
    done = rewrite_message(
        rewriter, "> Why?\n\nIt is old.\n\nTry old Joe.", to="formal", keep="old Joe"
    )
    assert (done.status, done.reasons, str(done)) == ("unverified", ("term-lost",), "")
    assert done.rewrite == (None if withhold else "> Why?\n\nIt is new.\n\nTry old Joe.")


def test_alternatives_are_whole_versions_with_sound_markup(checks):
    words = cycle(["`new`", "fresh", "young"])
    rewriter = rewriter_that(lambda source: source.replace("old", next(words)), candidates=2)
    done = rewrite_message(
        rewriter, "> Why?\n\nIt is fine.\n\nSo old.", to="formal", alternatives=3
    )
    versions = [f"> Why?\n\nIt is fine.\n\nSo {word}." for word in ("fresh", "young")]
    assert (done.rewrite, list(done.alternatives)) == (versions[0], versions)


def test_the_command_takes_a_long_message_and_says_what_it_left(server, run):
    options = ("--to", "formal", "--model", "m", "--base-url", server.url, "--candidates", 1)
    server.answer = lambda body: says(renew(source_in(body)))
    text = f"> Is it OLD?\n\n{LONG}"
    finished = run("rewrite", "--text", text, *options)
    assert (finished.status, finished.out, len(server.requests)) == (0, renew(text) + "\n", 7)
    assert "line 1, quotation: Is it OLD?" in finished.err
    Path("long.txt").write_text(text)
    assert "7 of 7" in run("rewrite", "long.txt", "--kind", "conversation", *options).err


def test_the_command_explains_a_passage_that_it_leaves(checks, server, run):
    Path("note.md").write_text("It is fine. You will regret it.\n")
    finished = run("rewrite", "note.md", "--to", "formal", "--model", "m", "--base-url", server.url)
    assert (finished.status, "passage 2, unmendable (threat)" in finished.err) == (3, True)
    assert Reason("threat").sentence in finished.err
