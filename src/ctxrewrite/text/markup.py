"""The markup within a paragraph, and where it stands, as the Markdown parser reads it."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.parser_inline import RuleFuncInlineType
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.myst_role import myst_role_plugin
from mdit_py_plugins.substitution import substitution_plugin

from ctxrewrite.limits import TEXT_CHARACTERS

# Some rules seek their closing mark to the very end. Parsing by stretches keeps that linear.
_STRETCH = re.compile(r".{1,2000}\Z|.{1000,2000}[.!?]\s|.{1,2000}\s|.{2000}", re.DOTALL)
_WITHOUT_A_PLUGIN = re.compile(
    r"""
    \{%-?\s*(raw|comment)\b.*?end\1\s*-?%\}                      # what a template does not read
    | \{%.*?%\} | \{\#.*?\#\} | \$\{[^{}]*\} | \{[#.:][^{}]*\}   # its tags, and attributes
    | <[A-Z][^<>{]*\{[^<>]*>                                      # an MDX component
    | \\\(.*?\\\) | \\\[.*?\\\] | \\begin(\{[^{}]+\}).*?\\end\2  # LaTeX's maths
    | \\[A-Za-z]+\*?(?:\[[^\[\]]*\])*(?:\{[^{}]*\})+             # its commands, such as \cite
    | !?\[\[[^\[\]]+\]\]                                         # a wiki link
    """,
    re.VERBOSE | re.DOTALL,
)
_BRACKETED = re.compile(r"\[[^\[\]]+\]")  # A citation, a placeholder, or a link by reference.
_JSON_START = re.compile(r'\{\s*"|\[\s*[{\["]')
_TAG = re.compile(r"<(/?)([\w-]+)")
_ELEMENTS_WITHOUT_PROSE = frozenset(
    ["code", "kbd", "math", "pre", "samp", "script", "style", "svg", "think", "tt", "var"]
)
# After a letter, their marks are those of "US$", "don`t" and "sh*t".
_MARKS_IN_WORDS = ("math", "code_inline", "em", "strong")
_PROSE = ("text", "softbreak", "hardbreak")


@dataclass(frozen=True, slots=True)
class Span:
    start: int
    end: int
    kind: str
    """The parser's name for it, such as `code_inline`, or `em` for a pair of marks."""
    is_literal: bool = True
    """False for emphasis, a link or an element, whose words may change though its marks stay."""


def spans(text: str) -> list[Span]:
    """All the inline markup of `text`, in order of its start. Spans may nest."""
    found = [
        Span(stretch.start() + each.start, stretch.start() + each.end, each.kind, each.is_literal)
        for stretch in _STRETCH.finditer(text)
        for each in _spans_of(stretch[0])
        if not (each.kind.startswith(_MARKS_IN_WORDS) and stretch[0][: each.start][-1:].isalpha())
    ]
    return sorted(found, key=lambda span: (span.start, -span.end))


def literals(text: str) -> list[str]:
    """What a rewrite of `text` must hold letter for letter, in order.

    That is code, maths, templates, entities, HTML tags and comments, JSON, images, wiki links,
    footnote marks, citations in square brackets, and the targets of links.
    """
    return [text[span.start : span.end] for span in spans(text) if span.is_literal]


def json_end(text: str, start: int) -> int | None:
    """Where the JSON object or array that begins at `start` ends, or None if none begins there."""
    if not _JSON_START.match(text, start):
        return None
    try:  # On a slice, because an error counts the lines before it.
        return start + json.JSONDecoder().raw_decode(text[start : reach(text, start)])[1]
    except (ValueError, RecursionError):
        return None


def reach(text: str, start: int) -> int:
    """How far to seek the end of what opens at `start`. The bound keeps the time linear."""
    return start + TEXT_CHARACTERS if start else len(text)


def _spans_of(text: str) -> Iterator[Span]:
    parser = _parser()
    marks: list[Token] = []
    elements: dict[str, int] = {}
    for token in parser.inline.parse(text, parser, {}, []):
        if token.type in _PROSE or token.info == "escape":
            continue
        start, end = token.meta["span"]
        if token.nesting > 0:
            marks.append(token)
        elif token.markup == "autolink":
            yield Span(marks.pop().meta["span"][0], end, "autolink")
        elif token.nesting < 0:
            kind = token.type.removesuffix("_close")
            yield Span(marks.pop().meta["span"][0], end, kind, is_literal=False)
            if kind == "link":
                yield Span(text.rindex("](", start, end) + 1, end, "link_target")
        else:
            yield Span(start, end, token.type)
        if token.type == "html_inline" and (tag := _TAG.match(token.content)):
            is_closing, name = tag[1], tag[2].lower()
            if not is_closing:
                elements[name] = start
            elif name in elements:
                yield Span(elements.pop(name), end, "element", name in _ELEMENTS_WITHOUT_PROSE)


@cache
def _parser() -> MarkdownIt:
    parser = (
        MarkdownIt()
        .enable("strikethrough")
        # Pandoc's rule, by which "$5 or $10" is no formula.
        .use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)
        .use(footnote_plugin, inline=False, always_match_refs=True)
        .use(myst_role_plugin)
        .use(substitution_plugin)
    )
    ruler = parser.inline.ruler
    ruler.before("escape", "dialect", _literal_rule("dialect", _WITHOUT_A_PLUGIN))
    ruler.push("data", _data_rule)
    ruler.push("bracketed", _literal_rule("bracketed", _BRACKETED))
    for name, rule in zip(ruler.get_active_rules(), ruler.getRules(""), strict=True):
        if name != "text":
            ruler.at(name, _noting_spans(rule))
    ruler.getRules("")  # Compiled now, so that threads only read it.
    return parser


def _noting_spans(rule: RuleFuncInlineType) -> RuleFuncInlineType:
    """The parser keeps no positions within a paragraph, so each rule notes them on its tokens."""

    def noting(state: StateInline, silent: bool) -> bool:
        start, first = state.pos, len(state.tokens)
        if not rule(state, silent):
            return False
        for token in state.tokens[first:]:
            token.meta.setdefault("span", (start, state.pos))
        return True

    return noting


def _literal_rule(kind: str, pattern: re.Pattern[str]) -> RuleFuncInlineType:
    def rule(state: StateInline, silent: bool) -> bool:
        found = pattern.match(state.src, state.pos, state.posMax)
        return not silent and _took(state, kind, found.end() if found else None)

    return rule


def _data_rule(state: StateInline, silent: bool) -> bool:
    return not silent and _took(state, "data", json_end(state.src, state.pos))


def _took(state: StateInline, kind: str, end: int | None) -> bool:
    if end is None or end > state.posMax:
        return False
    state.push(kind, "", 0)
    state.pos = end
    return True
