"""A text's passages as rows to rewrite, and the way back from those rows to the text."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate

from ctxrewrite.records import Example, Kind, PlacedRow, Row, Status, flags_of, is_ok
from ctxrewrite.rewriting.editor import Editor
from ctxrewrite.rewriting.reasons import Reason, cells_for
from ctxrewrite.text.blocks import LINE, Part, blocks
from ctxrewrite.text.html_text import Edit
from ctxrewrite.text.markup import spans
from ctxrewrite.text.passages import IN_WORDS, Passage
from ctxrewrite.text.protected import lost_verbatim

WITHHELD = "[withheld]"
CONTEXT_PASSAGES = 3
_OPENING_MARKS = frozenset("`*[]<")


@dataclass(frozen=True, slots=True)
class Skipped:
    """A part of a text that has words, but is not the author's prose and so stays as it was."""

    part: Part
    """What it is, such as `heading`, `quotation` or `signature`."""
    line: int
    """Its first line, counted from 1 within its document, message or mail's body."""
    text: str
    message: int | None = None
    """Its message in a conversation, counted from 1."""


@dataclass(frozen=True, slots=True)
class Segment:
    """A passage to rewrite, with its context."""

    passage: Passage
    context: list[str]


def segments_among(found: Sequence[Passage], earlier: Sequence[str] = ()) -> list[Segment]:
    """The prose. Each passage's context is `earlier`, and then the passages just before it."""
    said: list[str] = []
    segments = []
    for passage in found:
        if passage.part is Part.PROSE:
            segments.append(Segment(passage, [*earlier, *said[-CONTEXT_PASSAGES:]]))
        if passage.part in IN_WORDS:
            said.append(passage.text)
    return segments


def skipped_among(found: Sequence[Passage], text: str, message: int | None = None) -> list[Skipped]:
    """All but the prose. Neighbours of one kind count as one."""
    joined: list[tuple[Part, int, int]] = []
    for passage in found:
        start = joined.pop()[1] if joined and joined[-1][0] is passage.part else passage.start
        joined.append((passage.part, start, passage.end))
    line_ends = list(accumulate(map(len, LINE.findall(text))))
    return [
        Skipped(part, bisect_right(line_ends, start) + 1, text[start:end], message)
        for part, start, end in joined
        if part is not Part.PROSE
    ]


def rows_for(segments: Iterable[Segment], kind: Kind) -> list[PlacedRow]:
    return [
        PlacedRow(
            {"context": each.context, "kind": kind.value, "source": each.passage.text},
            f"passage {n}",
        )
        for n, each in enumerate(segments, start=1)
    ]


def edits_for(segments: Sequence[Segment], rows: Sequence[Row], editor: Editor) -> list[Edit]:
    """A passage whose row is not `ok` stays as it was, unless it is withheld."""
    return [
        (old.start, old.end, old.wrapped(row["rewrite"], editor.terms) if is_ok(row) else WITHHELD)
        for old, row in zip((each.passage for each in segments), rows, strict=True)
        if is_ok(row) or editor.withholds
    ]


def edited(text: str, edits: Iterable[Edit]) -> str:
    """The edits are in order."""
    pieces, at = [], 0
    for start, end, new in edits:
        pieces += [text[at:start], new]
        at = max(at, end)
    return "".join([*pieces, text[at:]])


def with_markup_checked(rows: Iterable[Row], withhold: bool) -> list[Row]:
    """Even an unchecked rewrite may not break a link, touch a formula or start a list."""
    return [_checked(row, withhold) if is_ok(row) else row for row in rows]


def _checked(row: Row, withhold: bool) -> Row:
    """The best of the row's alternatives that keeps the markup takes the first place."""
    offered = row.get("alternatives") or [row["rewrite"]]
    sound = [each for each in offered if not _changes_markup(row, each)]
    cells: Row = {"alternatives": sound} if "alternatives" in row else {}
    if not sound:
        cells |= {"status": Status.UNVERIFIED.value} | cells_for([Reason("markup-changed")])
        if withhold:
            cells |= {"rewrite": None, "raw_reply": None, "flags": flags_of(row, ["withheld"])}
    elif sound[0] != row["rewrite"]:
        cells |= {"rewrite": sound[0], "raw_reply": None}
    return row | cells


def _changes_markup(row: Row, rewrite: str) -> bool:
    if rewrite == (source := row["source"]):
        return False
    before, after = (Counter(span.kind for span in spans(text)) for text in (source, rewrite))
    # In a message, the stress may well go with the swear word that bore it.
    may_go = ("em", "strong") if Example.from_row(row).kind is Kind.CONVERSATION else ()
    return bool(
        lost_verbatim(source, rewrite)
        or any(kind not in may_go for kind in before - after)
        or after - before
        or _OPENING_MARKS & (set(rewrite) - set(source))
        or _opening(rewrite) not in (_opening(source), (Part.PROSE, 0))
    )


def _opening(text: str) -> tuple[Part, int] | None:
    """What a line that began with the text would be, and where its words would start."""
    return next(((each.part, each.lines[0][0]) for each in blocks(text, markdown=True)), None)
