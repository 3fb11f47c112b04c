import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from samples import column
from scripted import COPYING, RENEWING, renew, rewriter_that
from test_markup import LITERALS

from benchmarks.splitting import SHAPES, split
from ctxrewrite import rewrite_conversation, rewrite_document, rewrite_mail, rewrite_message
from ctxrewrite.text.passages import LONGEST_PASSAGE, passages
from ctxrewrite.text.sentences import sentences

SKIPPED = [
    ("quotation", "> It is OLD.\n>\n> - And OLD."),
    ("heading", "## An OLD heading"),
    ("code", "~~~\nIt is OLD.\n~~~"),
    ("code", "import Chart from './OLD.js'"),
    ("code", ":::{code-block} text\nIt is OLD.\n:::"),
    ("code", "{% highlight text %}\nIt is OLD.\n\nSo OLD.\n{% endhighlight %}"),
    ("maths", "$$\nx = OLD + y\n$$"),
    ("maths", "\\[\nx = OLD\n\\]"),
    ("markup", "\\begin{align}\nx &= OLD \\\\\n\ny &= OLD\n\\end{align}"),
    ("markup", "<!-- It is OLD.\n\nSo OLD. -->"),
    ("markup", "<div>\nIt is OLD.\n</div>"),
    ("markup", "{{ site.OLD }}"),
    ("markup", '[name]: https://a.example/OLD "An OLD title"'),
    ("table", "| It is | OLD |\n|---|---|\n| So | OLD |"),
    ("data", '{\n  "say": "It is OLD.",\n\n  "n": 1\n}'),
    ("data", "<think>\nIt is OLD.\n\nSo OLD.\n</think>"),
]
PROSE = [
    ":::warning\nIt is old.\n:::",
    ":::tip An OLD title\nIt is old.\n\n- So old.\n:::",
    '!!! note "An OLD title"\n    It is old.',
    "> [!NOTE]\n> It is old, and long enough to be wrapped\n> over two old lines.",
    "It is old.[^my-note] So old.\n\n[^my-note]: An old note.\n\n    And old again.",
    "OLD\n: It is old.",
    "The old sum is\n$$\nx = OLD\n$$\nwhich is old.",
    "<strong>It is old.</strong>",
    "+++\ntitle = 'OLD'\n+++\n\nIt is old.",
    "\ufeff# OLD\n\nIt is old.",
    "\xa0\nIt is old.\n\xa0\nSo old.",
]


@pytest.mark.parametrize(("part", "block"), SKIPPED)
def test_what_is_not_prose_stays_and_is_listed(part, block):
    text = f"It is old.\n\n{block}\n\nSo old.\n"
    done = rewrite_document(RENEWING, text, to="formal")
    assert (done.text, done.ok) == (renew(text), True)
    assert [(each.part, each.line) for each in done.skipped] == [(part, 3)]


@pytest.mark.parametrize("text", PROSE)
def test_prose_is_found_wherever_it_stands(text):
    done = rewrite_document(RENEWING, text, to="formal")
    assert (done.text, done.ok) == (renew(text), True)


@pytest.mark.parametrize("literal", LITERALS)
def test_a_literal_stays_letter_for_letter(literal):
    text, inside = f"We saw {literal} in the old one.", literal[: len(literal) // 2]
    assert rewrite_document(rewriter_that(renew), text, to="formal").rows[0]["source"] == text
    spoiling = rewriter_that(lambda source: source.replace(inside, inside + "q"))
    done = rewrite_document(spoiling, text, to="formal")
    assert (done.text, done.rows[0]["reasons"]) == (text, ["markup-changed"])
    assert "formatting" in done.rows[0]["explanations"][0]


@pytest.mark.parametrize(
    "sentence",
    [
        "Okafor et al. [2019] showed that it holds.",
        "Okafor et al. (2019) showed that it holds.",
        "It holds (Okafor et al., 2019, p. 3) for Fig. 2, e.g. in rats.",
        "It holds for rats.[12]",
        "The survey that we sent last spring to\nParis and Lyon came back with only a\nfew hits.",
        "We have asked the\nParis office, and see\nhttps://a.example/" + "long/" * 12 + "page too.",
        "- The survey that we sent last spring\n  came back.",
    ],
)
def test_a_sentence_is_one_passage(sentence):
    found = passages(f"{sentence} Then it ended.", markdown=True)
    assert [each.text for each in found] == [
        " ".join(sentence.removeprefix("- ").split()),
        "Then it ended.",
    ]


def test_the_lines_of_an_address_are_apart():
    assert len(passages("Acme Ltd\n12 High Street\nLeeds", markdown=False)) == 3


def test_a_kept_term_is_neither_cut_nor_wrapped():
    text = "We moved all of the old mail over to\nYahoo! Mail Pro for the old team today."
    longer = rewriter_that(lambda _: "We moved it to Yahoo! Mail Pro for the team today.")
    done = rewrite_document(longer, text, to="formal", keep="Yahoo! Mail Pro")
    assert (len(done.rows), done.text.count("\n")) == (1, 1)
    assert "Yahoo! Mail Pro" in done.text


@pytest.mark.parametrize(
    "content",
    [
        '{"answer": "It is OLD."}',
        json.dumps([{"answer": "It is OLD."}] * 3000, indent=1),
        "<think>It is OLD.</think>It is old.",
        "<think>\nIt is OLD.\n\nSo OLD.</think> It is old.",
        'It is old.\n<tool_call>\n{"say": "OLD"}\n</tool_call>',
        [{"type": "thinking", "text": "It is OLD."}, {"type": "text", "text": "It is old."}],
    ],
    ids=lambda content: str(content)[:20],
)
def test_structured_content_is_left_alone(content):
    messages = [{"role": "assistant", "content": content, "tool_calls": [{"text": "OLD"}]}]
    done = rewrite_conversation(RENEWING, messages, speaker="assistant", to="polite")
    assert (json.dumps(done.messages), done.ok) == (renew(json.dumps(messages)), True)
    assert "OLD" not in "".join(column(done.rows, "source"))


PIECES = [
    *(block for _, block in SKIPPED),
    *PROSE,
    *LITERALS,
    *["It is old. ", "so old", "Hi Jo,\n", "Cheers,\n", "-- \n", "Subject: OLD\n", "P.S. "],
    *["On Monday, Jo wrote:\n", "\n\n", "\r\n", "> ", "- ", "1. ", "    ", "```", "$$", ":::"],
    *"\n\n\r\t *_[]<\\\0\xa0\x0c\u2028é🙂",
]
any_text = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join)


@given(any_text)
def test_with_a_model_that_copies_any_text_comes_back_unchanged(text):
    for done in (
        rewrite_document(COPYING, text, to="formal"),
        rewrite_document(COPYING, text, to="formal", markdown=False),
        rewrite_mail(COPYING, text, to="formal"),
    ):
        assert (done.text, done.ok) == (text, True)
    if text.strip():
        assert str(rewrite_message(COPYING, text, to="formal")).strip() == text.strip()
    messages = [{"role": "user", "content": text}]
    assert rewrite_conversation(COPYING, messages, speaker="user", to="formal").messages == messages


@given(any_text)
def test_a_rewrite_leaves_the_pages_structure_as_it_was(text):
    def tags(markdown):
        return [(token.type, token.tag) for token in MarkdownIt().parse(markdown)]

    wordy = rewriter_that(lambda source: source.replace("old", "rather old indeed"))
    assert tags(rewrite_document(wordy, text, to="formal").text) == tags(text)


@pytest.mark.parametrize("mark", "`*_ ")
def test_the_sentence_splitter_never_gets_a_long_run_of_marks(mark, monkeypatch):
    """Its time grows with the square of such a run."""
    lengths = []

    def noting(text):
        lengths.append(len(text))
        return sentences(text)

    monkeypatch.setattr("ctxrewrite.text.passages.sentences", noting)
    passages(f"It is {mark * 4000} so.", markdown=True)
    assert max(lengths) <= LONGEST_PASSAGE


def calls_to_split(text):
    calls = 0

    def count(*_):
        nonlocal calls
        calls += 1

    sys.setprofile(count)
    try:
        split(text)
    finally:
        sys.setprofile(None)
    return calls


@pytest.mark.tier2
@pytest.mark.parametrize("shape", SHAPES)
def test_the_work_of_splitting_grows_in_step_with_the_text(shape):
    """Calls are counted, which no load can sway. The benchmark also sees the time within them."""
    short, long = (calls_to_split(SHAPES[shape](size)) for size in (2000, 6000))
    assert long < 4 * short
