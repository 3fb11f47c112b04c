import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxrewrite.llm.generator import Reply
from ctxrewrite.records import Status
from ctxrewrite.rewriting.replies import read_reply


@pytest.mark.parametrize(
    ("source", "said", "rewrite"),
    [
        ("hi", 'Paraphrase: "Hello."\n', "Hello."),
        ("hi", 'Paraphrase: "Hello.', "Hello."),
        ("hi", "**Paraphrase:** “Hello.”", "Hello."),
        ("hi", 'Paraphrase: "Hello." (This is more formal.)', "Hello."),
        ("hi", 'Sure! Here is a formal version:\n\n"Hello."\n\nAnything else?', "Hello."),
        ("hi", "<think>A greeting: hi.</think>\nHello.", "Hello."),
        ('he said "no"', 'Paraphrase: "He replied "no""', 'He replied "no"'),
        ('he said "no"', 'Paraphrase: "He replied "no"', 'He replied "no"'),
        ('"no" he said', '"No," he replied.', '"No," he replied.'),
        ("a\nb", 'Paraphrase: "First.\nSecond."\n', "First.\nSecond."),
        ("heres the plan: we leave at 6", "Here is the plan: we leave at 6.", None),
        ("new version: fixes login", "The new version: it fixes the login.", None),
        ("sorry cant help with that", "I am sorry, but I cannot help with that.", None),
        ("hi", 'Sure! Here is a more formal way to say it:\n\n"Hello."', "Hello."),
        ("hi", "Sure!\n\n```\nHello.\n```", "Hello."),
        ("hi", "Formal version: Hello.", "Hello."),
        ("hi jo", "Dear Jo,\n\nHello.", "Dear Jo, Hello."),
        ("that movie Dune rocks", '"Dune" is an excellent film.', None),
        ("get the new build", "Please get the latest version: it fixes the crash.", None),
        ("cant come, got my thesis", "I cannot attend, as I must rewrite my thesis.", None),
        ("i keep laughing", "I can't help laughing.", None),
    ],
)
def test_the_rewrite_is_found(source, said, rewrite):
    assert read_reply(Reply(said), source) == (rewrite or said, Status.OK)


@pytest.mark.parametrize(
    "said",
    [
        "I'm sorry, but I can't assist with that request.",
        'Paraphrase: "I cannot rewrite offensive language."',
        "As an AI, I must keep a respectful tone.",
    ],
)
def test_a_refusal_is_no_rewrite(said):
    assert read_reply(Reply(said), "you are not worth it, moron") == (None, Status.REFUSED)


@pytest.mark.parametrize("said", [None, "", 'Paraphrase: ""', "<think>Let me see"])
def test_a_reply_with_nothing_in_it_fails(said):
    assert read_reply(Reply(said), "hi") == (None, Status.FAILED)


def test_a_reply_that_was_cut_off_keeps_its_text_and_says_so():
    assert read_reply(Reply('Paraphrase: "Good', Status.CUT_OFF), "hi") == ("Good", Status.CUT_OFF)


@given(st.text('ab :"“”\n<>*'), st.text('ab :"\n'))
def test_a_rewrite_is_always_part_of_the_reply(said, source):
    rewrite, status = read_reply(Reply(said), source)
    assert (rewrite is not None) == (status is Status.OK)
    assert rewrite is None or (rewrite.strip() and rewrite in said)


DEBRIS = [
    "Paraphrase:",
    "Sure!",
    "Here is",
    "<think>",
    "</think>",
    "```",
    '"',
    "\n",
    " ",
    "Note:",
    "**",
]


@given(st.lists(st.sampled_from(DEBRIS) | st.text(max_size=5)).map("".join), st.text(min_size=1))
def test_any_reply_is_read_without_inventing_text(said, source):
    rewrite, status = read_reply(Reply(said), source)
    assert (rewrite is not None) == (status is Status.OK)
    assert set(rewrite or "") <= set(said)


@pytest.mark.parametrize(
    ("source", "rewrite"),
    [
        ("use the </think> tag to close the block", "Use the </think> tag to close the block."),
        ("<think> opens it", "<think> opens the block."),
        ("start with <think> ok", "Please start with <think> first."),
        ("run\n```sh\nls\n```\nthx", "Please run\n```sh\nls\n```\nThank you."),
        ("paraphrase: its a noun", "Paraphrase: it is a noun."),
        ("do this: restart it", "Please do the following:\nRestart it."),
        ("sure, ill do it", "Sure!\nI will do it."),
        ("revised version is up", "Revised version: it is available."),
        ('"go away"', '"Please leave."'),
        ("late again. sorry", "I am late again.\nI am sorry."),
    ],
)
@pytest.mark.parametrize(
    "form", ["{}", 'Paraphrase: "{}"\n', "<think>Hm.</think>\n{}", "```\n{}\n```"]
)
def test_clean_up_never_removes_what_the_source_holds(source, rewrite, form):
    assert read_reply(Reply(form.format(rewrite)), source) == (rewrite, Status.OK)


def test_a_remark_after_two_quoted_lines_goes():
    said = 'Paraphrase: "I am late.\n\nI am sorry."\nNote: I changed "sry".'
    assert read_reply(Reply(said), "late, sry") == ("I am late.\n\nI am sorry.", Status.OK)


@given(
    st.lists(st.sampled_from([*DEBRIS, "Hello", "“"]), min_size=1).map("".join).filter(str.strip),
    st.sampled_from(["{}", '"{}"', 'Paraphrase: "{}"', "<think>Hm.</think>\n{}"]),
)
def test_a_source_that_is_given_back_is_read_whole(source, form):
    source = source.strip()
    assert read_reply(Reply(form.format(source)), source) == (source, Status.OK)
