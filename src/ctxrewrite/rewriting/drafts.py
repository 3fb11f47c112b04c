"""A document, a mail or a conversation: what to rewrite in it, and how to put it together again."""

import copy
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from ctxrewrite.errors import InputError, unknown_choice
from ctxrewrite.records import Kind, Row, is_ok
from ctxrewrite.rewriting.editing import (
    CONTEXT_PASSAGES,
    Segment,
    Skipped,
    edited,
    edits_for,
    rows_for,
    segments_among,
    skipped_among,
    with_markup_checked,
)
from ctxrewrite.rewriting.editor import Editor
from ctxrewrite.text.blocks import Part
from ctxrewrite.text.html_text import HtmlText
from ctxrewrite.text.mail import is_mail, mail_passages, quoted_words
from ctxrewrite.text.mime import MimeMail
from ctxrewrite.text.passages import IN_WORDS, Passage, passages

Message = Mapping[str, Any]

_QUOTED_CHARACTERS = 2000
_NOT_SPEECH = ("system", "developer", "tool")
_SPOKEN_PARTS = (None, "text", "input_text", "output_text")


class _OfPassages:
    """A result that is `ok`, and true, only if the row of each passage is."""

    __slots__ = ()
    rows: list[Row]

    @property
    def ok(self) -> bool:
        return all(map(is_ok, self.rows))

    def __bool__(self) -> bool:
        return self.ok


@dataclass(frozen=True, slots=True)
class RewrittenDocument(_OfPassages):
    """A document or a mail. It is false unless `ok`, and `bytes()` of it is a file's content."""

    text: str
    rows: list[Row]
    """One for each passage of prose. A passage whose row is not `ok` stays as it was."""
    skipped: list[Skipped] = field(default_factory=list)

    def __bytes__(self) -> bytes:
        return self.text.encode(errors="surrogateescape")  # A mail may hold any charset's bytes.


@dataclass(frozen=True, slots=True)
class RewrittenConversation(_OfPassages):
    """It is false unless `ok`."""

    messages: list[Message]
    rows: list[Row]
    """One for each of the speaker's passages. One whose row is not `ok` stays as it was."""
    skipped: list[Skipped] = field(default_factory=list)


def draft_of(
    text: str, editor: Editor, *, markdown: bool, kind: Kind, earlier: Sequence[str] = ()
) -> "Document | Mail":
    """A message or a plain text that has the marks of a mail is read as one."""
    if (kind is Kind.CONVERSATION or not markdown) and is_mail(text):
        return Mail(text, editor, earlier, markdown=markdown)
    found = passages(text, markdown=markdown, by_sentence=kind is Kind.DOCUMENT, keep=editor.terms)
    return Document(text, editor.screened(found), editor, kind, earlier)


class Document:
    """`found` is the text's passages, and `earlier` what was said before it."""

    def __init__(
        self,
        text: str,
        found: Sequence[Passage],
        editor: Editor,
        kind: Kind,
        earlier: Sequence[str],
    ) -> None:
        self._text, self._editor, self._segments = text, editor, segments_among(found, earlier)
        self.skipped = skipped_among(found, text)
        self.rows = rows_for(self._segments, kind)

    def rewritten(self, rows: Iterable[Row]) -> RewrittenDocument:
        checked = with_markup_checked(rows, self._editor.withholds)
        text = edited(self._text, edits_for(self._segments, checked, self._editor))
        return RewrittenDocument(text, checked, self.skipped)


class Mail:
    """Its plain and HTML bodies are both edited, and what they share is rewritten once."""

    def __init__(
        self,
        mail: str | bytes,
        editor: Editor,
        earlier: Sequence[str] = (),
        *,
        markdown: bool = False,
    ) -> None:
        try:
            written = mail.encode(errors="surrogateescape") if isinstance(mail, str) else mail
        except UnicodeEncodeError:
            raise InputError("the mail is not valid Unicode; give its bytes") from None
        self._mime, self._editor = MimeMail(written), editor
        self._bodies: list[tuple[str, HtmlText | None, list[Segment]]] = []
        self._distinct: dict[tuple[str, int], Segment] = {}
        for body in self._mime.bodies:
            html = HtmlText(body.text) if body.is_html else None
            text = html.text if html else body.text
            found = editor.screened(mail_passages(text, editor.terms, markdown=markdown))
            if not self._bodies:
                self.skipped = skipped_among(found, text)
            segments = _answers_among(found, earlier)
            self._bodies.append((body.text, html, segments))
            for key, each in zip(_keys(segments), segments, strict=True):
                self._distinct.setdefault(key, each)
        self.rows = rows_for(self._distinct.values(), Kind.CONVERSATION)
        terms = [term for _, html, _ in self._bodies if html for term in html.terms]
        for row in self.rows:
            if held := [term for term in terms if term in row["source"]]:
                row["keep"] = held

    def rewritten(self, rows: Iterable[Row]) -> RewrittenDocument:
        checked = with_markup_checked(rows, self._editor.withholds)
        row_of, texts = dict(zip(self._distinct, checked, strict=True)), []
        for text, html, segments in self._bodies:
            edits = edits_for(segments, [row_of[key] for key in _keys(segments)], self._editor)
            texts.append(edited(text, html.source_edits(edits) if html else edits))
        written = self._mime.with_bodies(texts)
        return RewrittenDocument(written.decode(errors="surrogateescape"), checked, self.skipped)


class Conversation:
    """Only one speaker's prose is rewritten."""

    def __init__(self, messages: Sequence[Message], speaker: str, editor: Editor) -> None:
        speakers = _speakers(messages)
        if not any(speaker.lower() in names for names in speakers):
            present = sorted({name for names in speakers for name in names})
            raise InputError(unknown_choice("speaker", speaker, present))
        self._messages, self._editor = list(messages), editor
        self._segments: list[list[Segment]] = []
        self.skipped: list[Skipped] = []
        earlier: list[str] = []
        for number, (message, names) in enumerate(zip(messages, speakers, strict=True), start=1):
            for holder, key in _texts_of(message):
                found = passages(holder[key], markdown=True, by_sentence=False, keep=editor.terms)
                own = editor.screened(found) if speaker.lower() in names else []
                self._segments.append(segments_among(own, earlier[-CONTEXT_PASSAGES:]))
                self.skipped += skipped_among(own, holder[key], number)
                if names.isdisjoint(_NOT_SPEECH):
                    earlier += [each.text for each in found if each.part in IN_WORDS]
        self.rows = rows_for((each for text in self._segments for each in text), Kind.CONVERSATION)

    def rewritten(self, rows: Iterable[Row]) -> RewrittenConversation:
        messages = copy.deepcopy(self._messages)
        checked = with_markup_checked(rows, self._editor.withholds)
        slots, left = (slot for message in messages for slot in _texts_of(message)), iter(checked)
        for (holder, key), segments in zip(slots, self._segments, strict=True):
            edits = edits_for(segments, list(islice(left, len(segments))), self._editor)
            holder[key] = edited(holder[key], edits)
        return RewrittenConversation(messages, checked, self.skipped)


def _answers_among(found: Sequence[Passage], earlier: Sequence[str]) -> list[Segment]:
    """The author's prose. It answers the quotation above it, or else the first one below.

    A model has room for little context, and the author's own words would push the quotation out.
    """
    first = next((each for each in found if each.part is Part.QUOTATION), None)
    quoted, segments = _context_in(first) if first else [], []
    own: list[str] = []
    for passage in found:
        if passage.part is Part.QUOTATION:
            quoted, own = _context_in(passage), []
        elif passage.part is Part.PROSE:
            segments.append(Segment(passage, [*earlier, *(quoted or own[-CONTEXT_PASSAGES:])]))
            own.append(passage.text)
    return segments


def _context_in(quotation: Passage) -> list[str]:
    words = " ".join(quoted_words(quotation.written))
    return [words[-_QUOTED_CHARACTERS:]] if words else []


def _keys(segments: Sequence[Segment]) -> Iterator[tuple[str, int]]:
    """What names a passage in each version of a mail: its words, and which time they occur."""
    seen: Counter[str] = Counter()
    for each in segments:
        seen[each.passage.text] += 1
        yield each.passage.text, seen[each.passage.text]


def _speakers(messages: Sequence[Message]) -> list[set[str]]:
    if not isinstance(messages, list | tuple):
        raise InputError("a conversation is a list of messages, each with a role and content")
    for number, message in enumerate(messages, start=1):
        if not (isinstance(message, Mapping) and (message.get("role") or message.get("name"))):
            raise InputError(f"message {number} has no role; give each a role and content")
    return [{str(m[key]).lower() for key in ("role", "name") if m.get(key)} for m in messages]


def _texts_of(message: Any) -> list[tuple[Any, str]]:
    """Where a message keeps what is said: as its content, or in the text parts of its content."""
    content = message.get("content")
    if not isinstance(content, list):
        return [(message, "content")] if isinstance(content, str) else []
    parts = [p for p in content if isinstance(p, dict) and p.get("type") in _SPOKEN_PARTS]
    return [(part, "text") for part in parts if isinstance(part.get("text"), str)]
