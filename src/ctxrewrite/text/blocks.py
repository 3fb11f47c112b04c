"""The blocks of a plain or Markdown text, and what each is, as the Markdown parser reads it."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from itertools import accumulate, pairwise

from markdown_it import MarkdownIt
from markdown_it.common.html_blocks import block_names
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.container import container_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from ctxrewrite.text.markup import json_end, reach


class Part(StrEnum):
    """What a stretch of a document or a mail is. Only prose is rewritten."""

    PROSE = "prose"
    HEADING = "heading"
    QUOTATION = "quotation"
    CODE = "code"
    DATA = "data"
    MATHS = "maths"
    TABLE = "table"
    MARKUP = "markup"
    HEADERS = "headers"
    GREETING = "greeting"
    SIGNATURE = "signature"


@dataclass(frozen=True, slots=True)
class Block:
    part: Part
    lines: list[tuple[int, int]]
    """Where each line's content starts and ends. A paragraph's lacks indents and list marks."""


LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_PARTS = {
    "code_block": Part.CODE,
    "fence": Part.CODE,
    "front_matter": Part.HEADERS,
    "html_block": Part.MARKUP,
    "table_open": Part.TABLE,
}
_MDX_STATEMENT = re.compile(
    r"""import\s[^'".]*\sfrom\s*['"]|import\s*['"]|export\s+(?:const|default|function|let|[{*])"""
)
_THINKING = re.compile(r"\s*<think>.*?</think>", re.DOTALL)
_HTML_TAGS = "|".join([*block_names, "small", "strong"])
# The plugins for maths miss it directly under a line of prose and take quadratic time on it when it
# is unclosed, and none reads the rest. Each pattern finds an opening; the template is its closing.
_DELIMITED = [
    (Part.MATHS, re.compile(r"\$\$"), "$$"),
    (Part.MATHS, re.compile(r"\\\["), r"\\]"),
    (Part.MARKUP, re.compile(r"\\begin(\{[^{}\n]+\})"), r"\\end\1"),
    (Part.HEADERS, re.compile(r"\A\+\+\+$", re.MULTILINE), r"\n+++"),
    (Part.CODE, re.compile(r"(:::++) *\{(?:code|math|mermaid|raw)"), r"\1"),
    (Part.CODE, re.compile(r"\{% *(comment|highlight|raw)\b"), r"{% end\1 %}"),
    (Part.MARKUP, re.compile(r"\{%"), "%}"),
    # Not HTML, but a model's <think> or <tool_call>.
    (Part.DATA, re.compile(rf"<(?!(?:{_HTML_TAGS})>)([a-z_]{{5,}})>"), r"</\1>"),
]


def blocks(text: str, *, markdown: bool) -> Iterator[Block]:
    """The blocks in order. Plain text has only lists, quotations, fenced code and data."""
    thought = _THINKING.match(text)  # The answer may follow on its last line.
    start = thought.end() if thought else int(text.startswith("\ufeff"))
    if thought:
        yield Block(Part.DATA, [(0, start)])
    lines = LINE.findall(text, start)
    offsets = list(accumulate(map(len, lines), initial=start))
    tokens = _parser(markdown).parse(text[start:])
    quotes = 0
    for token, following in pairwise([*tokens, Token("end", "", 0)]):
        quotes += token.nesting if token.tag == "blockquote" else 0
        if token.type in ("paragraph_open", "heading_open") and following.map:
            if bounds := list(_content_lines(following.content, lines, offsets, following.map[0])):
                yield Block(_part_of(token, following.content, quotes > 0, markdown), bounds)
        elif (part := token.meta.get("part") or _PARTS.get(token.type)) and token.map:
            first, last = token.map[0], min(token.map[1], len(lines))
            yield Block(part, [(offsets[first], offsets[last])])


def _content_lines(
    content: str, lines: Sequence[str], offsets: Sequence[int], number: int
) -> Iterator[tuple[int, int]]:
    """The parser strips a paragraph, so its content may begin below line `number`."""
    for own in filter(None, map(str.strip, content.split("\n"))):
        while (column := lines[number].replace("\0", "\ufffd").rfind(own)) < 0:
            number += 1
        yield offsets[number] + column, offsets[number] + column + len(own)
        number += 1


def _part_of(opening: Token, content: str, is_quoted: bool, markdown: bool) -> Part:
    if is_quoted:
        return Part.QUOTATION
    if opening.type == "heading_open":
        return Part.HEADING
    return Part.CODE if markdown and _MDX_STATEMENT.match(content) else Part.PROSE


@cache
def _parser(markdown: bool) -> MarkdownIt:
    if markdown:
        parser = (
            MarkdownIt("commonmark", {"alerts": True, "tasklists": True})
            .enable("table")
            .use(admon_plugin)
            .use(container_plugin, "admonition", validate=lambda *_: True)
            .use(deflist_plugin)
            .use(footnote_plugin, move_to_end=False)
            .use(front_matter_plugin)
        )
    else:
        parser = MarkdownIt("zero").enable(["blockquote", "fence", "list"])
    parser.block.ruler.before("table", "delimited", _delimited, {"alt": ["paragraph"]})
    parser.disable("inline").parse("\n")  # That compiles its rules, so threads only read them.
    return parser


def _delimited(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """The parser's rule for a block that runs from an opening to its closing."""
    start = state.bMarks[line] + state.tShift[line]
    if state.is_code_block(line) or not (found := _delimited_at(state, start)):
        return False
    part, end = found
    last = bisect_left(state.eMarks, end)
    is_within_prose = any(map(str.isalpha, state.src[end : state.eMarks[last]]))
    if last >= end_line or is_within_prose:
        return False
    if not silent:
        state.line = last + 1
        token = state.push("delimited", "", 0)
        token.map, token.meta = [line, state.line], {"part": part}
    return True


def _delimited_at(state: StateBlock, start: int) -> tuple[Part, int] | None:
    if end := json_end(state.src, start):
        return Part.DATA, end
    for part, pattern, template in _DELIMITED:
        if opening := pattern.match(state.src, start):
            closing = opening.expand(template)
            at = state.src.find(closing, opening.end(), reach(state.src, start))
            if at >= 0 and (part is not Part.MATHS or state.src.find("\n\n", start, at) < 0):
                return part, at + len(closing)
    return None
