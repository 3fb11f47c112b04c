import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxrewrite.text.markup import literals, spans

LITERALS = [
    "$x_i + y$",
    "$$a. B$$",
    r"\(x + y\)",
    r"\[x = y\]",
    r"\begin{align}x &= y\end{align}",
    r"\citep[p. 3]{okafor}",
    "{{ site.title }}",
    "{% include note.html %}",
    "${HOME}",
    "{% raw %}Say {{ it }}{% endraw %}",
    "<Chart style={{width: 3}} />",
    "&amp;",
    "&#8212;",
    "[[Wiki Page]]",
    "![[Some picture.png]]",
    "[^my-note]",
    "[@okafor2019, p. 3]",
    "[2019]",
    "<code>prune all</code>",
    "<kbd>Page Up</kbd>",
    "<!-- Not yet. Ask Jo. -->",
    "<https://a.example/b>",
    "`a. B`",
    "``a ` b``",
    "{ref}`the intro`",
    "![An old map. Torn.](map.png)",
    '{"say": ["It is old."]}',
]


@pytest.mark.parametrize("literal", LITERALS)
def test_a_literal_is_found_whole(literal):
    assert literals(f"We *saw* {literal} there.")[0] == literal


def test_the_words_of_links_and_elements_may_change():
    text = 'See [the *old* page](a.html "A") and <b>this</b>.'
    assert literals(text) == ['(a.html "A")', "<b>", "</b>"]


@pytest.mark.parametrize(
    "text",
    [
        "It is $5 or $10.",
        "5$ or 6$",
        "a$$hole and dumba$$",
        "R&D, Q&A; 2 < 3 > 1",
        "f*ck, sh*t :-[",
    ],
)
def test_plain_words_hold_no_literal(text):
    assert literals(text) == []


def test_a_literal_is_found_far_into_a_long_paragraph():
    assert literals("It is so, as $x + y$ shows. " * 500) == ["$x + y$"] * 500


@given(st.lists(st.sampled_from([*LITERALS, *"*_~[]()<>!$\\`{} \na", "](", "~~"])).map("".join))
def test_spans_lie_within_the_text(text):
    assert all(0 <= span.start < span.end <= len(text) for span in spans(text))
