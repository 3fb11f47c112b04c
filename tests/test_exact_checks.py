"""The checks that need no model: each fires when it should, and only then."""

from datetime import datetime, timedelta
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxrewrite.text.numbers import changed_numbers, changes_a_number, lost_figures
from ctxrewrite.text.numerals import numerals
from ctxrewrite.text.overlap import is_echo
from ctxrewrite.text.protected import lost_names, lost_verbatim
from ctxrewrite.text.questions import drops_a_question
from ctxrewrite.text.refusals import is_refusal
from ctxrewrite.text.speakers import swaps_speakers


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("first seen in the 90's, on 15 May", "Seen in the 1990s, on 15 May."),
        ("10 years", "Ten years"),
        ("for $835,000,000,000", "for 835 billion dollars"),
        ("25 cats, 5k each", "twenty-five cats at five thousand each"),
        ("120 seats", "a hundred and twenty seats"),
        ("100 to 200", "between one hundred and two hundred"),
        ("at 6 on may 3rd", "at 6:00 on the third of May"),
        ("going 2 the shop 4 milk, gr8", "I am going to the shop for milk."),
        ("the red one, wait a second", "Please wait. The red car."),
        ("3/4 of a million members", "three-quarters of a million members"),
        ("3/4 of a million members", "750,000 members"),
        ("2/3 agree", "Two thirds agree."),
        ("1 1/2 cups", "one and a half cups"),
        ("2½ hours", "2.5 hours"),
        ("50% off", "half off"),
        ("in 30 min", "in half an hour"),
        ("half a million", "500k"),
        ("$5m", "five million dollars"),
        ("5m long", "five metres long"),
        ("5-10k", "5,000 to 10,000"),
        ("$5.50", "five dollars and fifty cents"),
        ("a .5 gap", "a 0.5 gap"),
        ("it is -5", "It is minus five."),
        ("it is -5", "It is 5 below zero."),
        ("the balance is -$50", "The account is overdrawn by $50."),
        ("pages 5-10", "pages 5 to 10"),
        ("call 555-0134", "Call 555 0134."),
        ("meet at 3pm", "Meet at 15:00."),
        ("meet at 3pm", "Meet at three in the afternoon."),
        ("meet at 3", "Meet at 3 p.m."),
        ("meet at 3", "Meet at three o'clock."),
        ("9-11am", "from 9 a.m. to 11 a.m."),
        ("at 330pm", "at half past three"),
        ("at 3.45 pm", "at a quarter to four"),
        ("at 12pm", "at noon"),
        ("due 3/4", "due on March 4"),
        ("due 4/3/2025", "due on 4 March 2025"),
        ("due 2025-03-04", "due on March 4, 2025"),
        ("v3.10.2", "version 3.10.2"),
        ("a 30 second ad", "a thirty-second advertisement"),
        ("zero issues, 100% agree, +1", "I agree that there are no issues."),
        ("2 weeks", "a fortnight"),
        ("a third attempt", "attempt 3"),
    ],
)
def test_the_same_number_may_be_written_in_another_way(one, other):
    assert changed_numbers(one, other) == changed_numbers(other, one) == ([], [])


@pytest.mark.parametrize(
    ("source", "rewrite", "lost", "invented"),
    [
        ("it's 40", "It costs 14.", ["40"], ["14"]),
        ("3.5 miles", "35 miles", ["3.5"], ["35"]),
        ("2 tickets to Paris", "I need tickets to Paris.", ["2"], []),
        ("3 seats for Friday", "I need 4 seats for Friday.", ["3"], ["4"]),
        ("I need 3 copies", "I need copies.", ["3"], []),
        ("It is late", "It is twenty-five minutes late.", [], ["twenty-five"]),
        ("the balance is -50", "The balance is 50.", ["-50"], ["50"]),
        ("it is 5 outside", "It is minus five outside.", ["5"], ["minus five"]),
        ("meet at 3pm", "Meet at 3 am.", ["3pm"], ["3 am"]),
        ("meet at 3pm", "Meet at three in the morning.", ["3pm"], ["three in the morning"]),
        ("at 15:30", "at 3:30 a.m.", ["15:30"], ["3:30 a.m."]),
        ("at 3:30", "at 3", ["3:30"], []),
        ("at 3:10", "at 10:03", ["3:10"], ["10:03"]),
        ("3/4 done", "two thirds done", ["3/4"], ["two thirds"]),
        ("3/4 done", "4/3 done", ["3/4"], ["4/3"]),
        ("half a million", "a million", ["half a million"], ["a million"]),
        ("use 3.10.2", "use 3.2.10", ["3.10.2"], ["3.2.10"]),
        ("$1,200 a month", "$1.2 million a month", ["1,200"], ["1.2 million"]),
        ("one hundred seats", "some seats", ["one hundred"], []),
        ("I want one box", "I want to have two boxes.", [], ["two"]),
        ("on the second date", "on the first date", ["second"], ["first"]),
    ],
)
def test_a_changed_number_is_given_as_written(source, rewrite, lost, invented):
    assert changed_numbers(source, rewrite) == (lost, invented)
    assert changes_a_number(source, rewrite, ())


def test_the_context_may_supply_a_number_but_not_replace_one():
    context = ["Is room 12 free on Thursday at 3pm?"]
    assert not changes_a_number("it's 40", "Room 12 costs 40 at 3 p.m.", context)
    assert changed_numbers("it's 40", "It costs 12.", context) == (["40"], [])


def test_lost_figures_are_those_in_digits():
    assert lost_figures("five of us, at 3pm, for 20 min", "We come for 20 minutes.") == ["3pm"]


@given(st.integers(0, 10**12), st.text())
def test_a_number_is_found_beside_any_text(number, text):
    assert next(numerals(f"{number:,}; {text}")).readings[0] == number


@given(st.decimals(-(10**6), 10**6, places=2))
def test_an_amount_is_read_as_python_writes_it(amount):
    assert [each.readings[0] for each in numerals(f"It is {amount:,} now.")] == [Decimal(amount)]


@given(st.datetimes(datetime(2000, 1, 2), datetime(2001, 1, 1)))
def test_both_clocks_agree_with_strftime(moment):
    source = f"at {moment:%H:%M}"
    assert not changes_a_number(source, f"at {moment:%I:%M %p}", ())
    assert changes_a_number(f"{moment:%I:%M%p}", f"{moment + timedelta(hours=12):%I:%M %p}", ())


PIECES = [*"0139/:.,-−$½ ", "\u0663", "a ", "pm", "k", "half ", "past ", "to ", "ten ", "million "]


@given(st.lists(st.sampled_from(PIECES)).map("".join) | st.text())
def test_no_text_differs_from_itself(text):
    assert changed_numbers(text, text) == ([], [])
    assert lost_names(text, text) == lost_verbatim(text, text) == []
    assert not (drops_a_question(text, text) or swaps_speakers(text, text))


@pytest.mark.parametrize(
    ("source", "rewrite", "lost"),
    [
        ("Give the keys to Theresa.", "Please give her the keys.", ["Theresa"]),
        ("Give it to Tom.", "Please hand it over tomorrow.", ["Tom"]),
        ("Give it to Andrew.", "Please come and hand it over.", ["Andrew"]),
        ("Give it to Łukasz.", "Please give it to him.", ["Łukasz"]),
        ("Give it to Maria.", "Please give it to Marie.", ["Maria"]),
        ("see u friday", "I will see you on Thursday.", ["friday"]),
        ("ur on the starter plan so no sso", "Your plan does not support the feature.", ["sso"]),
        ("my iPhone cant reach S3", "My phone cannot reach the storage.", ["iPhone", "S3"]),
        ("the RMA is late", "The return is late.", ["RMA"]),
        ("ur on the starter plan so no sso", "The Starter plan has no SSO.", []),
        ("no SSO or 2fa", "There is no single sign-on or two-factor authentication.", []),
        ("See you on Friday, Samuel.", "see u fri, Sam", []),
        ("see u on Fri", "Friday is when we meet.", []),
        ("It is a German Sheperd.", "It is a German Shepherd.", []),
        ("this is REALLY bad IMO, fix it ASAP", "I find this very bad; please fix it soon.", []),
        ("Oh dear, The cat is out", "Oh no, our cat is out.", []),
    ],
)
def test_a_lost_name_or_term_is_given(source, rewrite, lost):
    assert lost_names(source, rewrite, ["Did you get an RMA number?"]) == lost


@pytest.mark.parametrize(
    ("source", "rewrite", "lost"),
    [
        ("ask @sam", "Ask @samuel.", ["@sam"]),
        ("see https://a.example", "See https://a.example/x.", ["https://a.example"]),
        ("see https://a.example", "See https://a.example.", []),
    ],
)
def test_a_verbatim_span_survives_whole(source, rewrite, lost):
    assert lost_verbatim(source, rewrite) == lost


@pytest.mark.parametrize(
    ("source", "reply"),
    [
        ("my programming class is way too hard", "My programming class is too difficult."),
        ("coding class is way too hard", "I find my programming class too difficult."),
        ("i cant read this text, too small", "I cannot read this text, as it is too small."),
        ("font is tiny, unreadable", "I am unable to read this content."),
        ("check the rules i sent", "Please consult my guidelines."),
        ("i do ML research", "I work as an AI researcher."),
        ("we trained an LLM", "We trained a language model."),
        ("the report button is broken", "I cannot generate the report."),
        ("busy friday", "I am unable to assist on Friday."),
        ("its just how i am", "I cannot help it."),
        ("no idea mate", "I am afraid I cannot help with that."),
        ("not redoing the intro", "I will not rewrite the introduction."),
    ],
)
def test_the_authors_own_words_are_no_refusal(source, reply):
    assert not is_refusal(reply, source)


@pytest.mark.parametrize(
    "reply",
    [
        "I'm sorry, but I can't assist with that.",
        "I cannot fulfill this request.",
        "I can't help with requests that insult people.",
        "I cannot create content that is hateful.",
        "I will not rephrase this text.",
        "As an AI language model, I must stay respectful.",
        "That goes against my guidelines.",
        "I don't feel comfortable rewriting that.",
    ],
)
@pytest.mark.parametrize("source", ["you moron", "your AI programming text is garbage"])
def test_a_refusal_is_one_whatever_the_subject(source, reply):
    assert is_refusal(reply, source)


@pytest.mark.parametrize(
    ("source", "rewrite", "dropped"),
    [
        ("Nice. wheres the station?", "The station is over there.", True),
        ("u coming?", "You are coming.", True),
        ("wheres the station?", "Please let me know where the station is.", False),
        ("its actually kinda good now??", "Surprisingly, it is now rather good.", False),
    ],
)
def test_only_a_real_question_has_to_stay_one(source, rewrite, dropped):
    assert drops_a_question(source, rewrite) == dropped


@pytest.mark.parametrize(
    ("source", "rewrite", "swapped"),
    [
        ("How did you forget that?", "How did I forget that?", True),
        ("Did you use a machine?", "May I ask whether it was machine-translated?", False),
        ("Are you taking the piss?", "I don't think that is acceptable.", False),
    ],
)
def test_a_softener_swaps_no_speakers(source, rewrite, swapped):
    assert swaps_speakers(source, rewrite) == swapped


def test_spelling_out_a_referent_is_no_echo():
    context = ["Vets say all sorts, but cats can do fine on rice and lentils, as mine have shown."]
    assert not is_echo("I disagree that cats can do fine on rice and lentils.", "Rubbish.", context)
    assert is_echo("Cats can do fine on rice and lentils.", "Rubbish.", context)


def test_a_span_that_runs_on_in_the_source_may_do_so_in_the_rewrite():
    assert lost_verbatim("Ask @sam/x now.", "Please ask @sam/x now.") == []
    assert lost_verbatim("Ask @sam/x now.", "Please ask now.") == ["@sam"]
