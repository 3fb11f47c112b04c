"""Cut a plain or Markdown text into passages, so that all but its prose can stay as it was."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from ctxrewrite.text.blocks import Block, Part, blocks
from ctxrewrite.text.markup import spans
from ctxrewrite.text.sentences import sentences

LONGEST_PASSAGE = 400
"""In characters. A sentence is cut only if it is longer."""
MOST_WORDS = 60
"""Sentences are gathered into passages of up to this many, as the default model was tuned on."""
IN_WORDS = (Part.PROSE, Part.HEADING, Part.QUOTATION)
"""The parts that are made of sentences."""

_LINE_BREAK = re.compile(r"(?<![ \t])[ \t]*(?:\r\n?|\n)[ \t>]*")
_WORD = re.compile(r"\S+")
_TWO_WORDS = re.compile(r"[^\W\d_][,.]?[ \t]+[^\W\d_]")
_ADDRESS = re.compile(r"(?<!\S)\S*?(?:@|://|www\.)\S*")  # Bare links, and mentions.
_HIDDEN = "X"
# Where to cut a sentence that is too long, best first.
_PAUSES = [re.compile(rf".*{mark}(?=\s)", re.DOTALL) for mark in ("[.!?]", "[;:,]", r"\S")]

Bounds = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Passage:
    start: int
    end: int
    written: str
    """As it stands in the text, perhaps wrapped over several lines."""
    part: Part = Part.PROSE

    @property
    def text(self) -> str:
        return _LINE_BREAK.sub(" ", self.written)

    def wrapped(self, rewrite: str, keep: Sequence[str] = ()) -> str:
        """`rewrite` with the passage's own line breaks, at about the same places but in no term."""
        if rewrite == self.text:
            return self.written
        rewrite = _LINE_BREAK.sub(" ", rewrite)
        masked = _without_terms(_masked(rewrite, literal_only=True), keep)
        gaps = [gap.start() for gap in re.finditer(" ", masked)]
        source = _without_terms(_masked(self.text, literal_only=True), keep)
        pieces, at, column = [], 0, 0
        lines = _LINE_BREAK.split(self.written)
        for line, line_break in zip(lines, _LINE_BREAK.findall(self.written), strict=False):
            column += len(line) + 1
            before = round((len(gaps) + 1) * source.count(" ", 0, column) / (source.count(" ") + 1))
            gap = gaps[before - 1] if 0 < before <= len(gaps) else -1
            # Only before a letter: a line that began with `-` or `1.` would become a list.
            if gap > at and rewrite[gap + 1 : gap + 2].isalpha():
                pieces += [rewrite[at:gap], line_break]
                at = gap + 1
        return "".join([*pieces, rewrite[at:]])


def fits_one_passage(text: str) -> bool:
    return len(text) <= LONGEST_PASSAGE and len(text.split()) <= MOST_WORDS


def passages(
    text: str, *, markdown: bool, by_sentence: bool = True, keep: Sequence[str] = ()
) -> list[Passage]:
    """Every part of the text that holds words, in order.

    Prose comes by the sentence, or else by the paragraph, of which a long one comes in pieces.
    No passage ends within a term of `keep`.
    """
    found, at = [], 0
    for block in (*blocks(text, markdown=markdown), Block(Part.MARKUP, [(len(text), len(text))])):
        start, end = block.lines[0][0], block.lines[-1][1]
        if _TWO_WORDS.search(text, at, start):  # Such as an admonition's title.
            found += trimmed(text, at, start, Part.MARKUP)
        if block.part in IN_WORDS:
            found += _passages_of(text, block, markdown, by_sentence, keep)
        else:
            found += trimmed(text, max(start, at), end, block.part)
        at = max(at, end)
    return found


def trimmed(text: str, start: int, end: int, part: Part) -> list[Passage]:
    """That stretch as one passage, less the space around it, or none if it has no letter."""
    written = text[start:end].strip()
    start = text.index(written, start)
    return [Passage(start, start + len(written), written, part)] if _has_letters(written) else []


def _passages_of(
    text: str, block: Block, markdown: bool, by_sentence: bool, keep: Sequence[str]
) -> Iterator[Passage]:
    offset, lines = block.lines[0][0], [text[start:end] for start, end in block.lines]
    # Indents and quote marks become spaces, so that every word keeps its place.
    gaps = ["\n".ljust(start - end) for (_, end), (start, _) in pairwise(block.lines)]
    paragraph = "".join(line + gap for line, gap in zip(lines, [*gaps, ""], strict=True))
    masked = _without_terms(_masked(paragraph), keep)
    words = _masked(paragraph, literal_only=True, mask=" ")
    for start, end in _runs(text, block, masked, markdown):
        pieces = _sentences(masked, start, end)
        for a, b in pieces if by_sentence else _gathered(paragraph, pieces):
            if _has_letters(_ADDRESS.sub("", words[a:b])):
                yield from trimmed(text, offset + a, offset + b, block.part)
            else:
                yield from trimmed(text, offset + a, offset + b, Part.MARKUP)


def _runs(text: str, block: Block, masked: str, markdown: bool) -> Iterator[Bounds]:
    """A paragraph's runs of wrapped lines. Other lines were ended on purpose, as in an address."""
    offset = start = block.lines[0][0]
    width = min(max(b - a for a, b in block.lines), 72)
    for (a, b), (c, d) in pairwise(block.lines):
        word = _WORD.match(text, c, d)
        reach = b - a + 1 + len(word[0]) if word else 0  # The width, had the next word been put on.
        last = text[a:b].rsplit(maxsplit=1)[-1]
        goes_on = text[c].islower() or (last.isalpha() and last.islower())
        is_wrapped = reach >= (20 if goes_on else max(30, 0.75 * width))
        has_backslash = markdown and text.endswith("\\", a, b)
        is_forced = has_backslash or (markdown and text.startswith("  ", b))
        if masked[b - offset] != _HIDDEN and (is_forced or not is_wrapped):
            yield start - offset, b - has_backslash - offset
            start = c
    yield start - offset, len(masked)


def _sentences(masked: str, start: int, end: int) -> Iterator[Bounds]:
    """Found a stretch at a time, which bounds both a passage's length and the time taken."""
    while word := _WORD.search(masked, start, end):
        start = word.start()
        stop = min(max(start + LONGEST_PASSAGE, word.end()), end)
        stretch = masked[start:stop].replace("\n", " ")
        found = sentences(stretch) if len(stretch) <= LONGEST_PASSAGE else [stretch]  # One word.
        if stop < end:  # Its last sentence may go on.
            pauses = (pause[0] for pattern in _PAUSES if (pause := pattern.match(stretch)))
            found = found[:-1] or [next(pauses, stretch)]
        at = 0
        for sentence in found:
            at = stretch.index(sentence, at) + len(sentence)
            yield start + at - len(sentence), start + at
        start += at


def _gathered(text: str, pieces: Iterable[Bounds]) -> list[Bounds]:
    """Neighbours joined, as far as they fit into one passage."""
    joined: list[Bounds] = []
    for start, end in pieces:
        if joined and fits_one_passage(text[joined[-1][0] : end]):
            start = joined.pop()[0]
        joined.append((start, end))
    return joined


def _masked(text: str, *, literal_only: bool = False, mask: str = _HIDDEN) -> str:
    """`text` with its markup hidden, since no sentence can end within code, a link or emphasis."""
    letters, at = list(text.encode(errors="replace").decode()), 0  # Less any lone surrogates.
    for span in spans(text):
        if span.end <= at or (literal_only and not span.is_literal):
            continue
        start, at = span.start, span.end
        letters[start:at] = mask * (at - start)
        # A sentence may still end where its emphasis does, or with its footnote's mark.
        if not span.is_literal and text[start:at].rstrip("*_~").endswith((".", "!", "?")):
            letters[at - 1] = "."
        elif not literal_only and text[start - 1 : start + 1] in (".[", "![", "?["):
            letters[start - 1], letters[at - 1] = mask, "."
    return "".join(letters)


def _without_terms(text: str, terms: Sequence[str]) -> str:
    for term in terms:
        pattern = r"\s+".join(map(re.escape, term.split()))
        text = re.sub(pattern, lambda found: _HIDDEN * len(found[0]), text)
    return text


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))
