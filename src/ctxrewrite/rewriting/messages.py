"""One message of any length, and the one result that its passages add up to."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from textwrap import shorten

from ctxrewrite.records import Example, PlacedRow, Rewrite, Row, Status, id_of, is_ok
from ctxrewrite.rewriting.drafts import Document, Mail, RewrittenDocument, draft_of
from ctxrewrite.rewriting.editing import Skipped, with_markup_checked
from ctxrewrite.rewriting.editor import Editor
from ctxrewrite.rewriting.rows import record_of
from ctxrewrite.text.blocks import Part
from ctxrewrite.text.passages import fits_one_passage

_QUOTED_CHARACTERS = 40
_MISTAKABLE = (Part.HEADING, Part.MARKUP, Part.QUOTATION)


@dataclass(frozen=True, slots=True, kw_only=True)
class RewrittenMessage(Rewrite):
    """A `Rewrite` that is `ok` only if each of its passages is."""

    rows: list[Row]
    """One for each passage."""
    skipped: list[Skipped]


class SingleMessage:
    """`given` has a `source`, and any `context` and `kind`. Raises `RowError` if it is unusable.

    A short message that is all prose goes to the model whole, which can then drop a line of abuse.
    """

    def __init__(self, given: Row, editor: Editor) -> None:
        self._given, self._editor = given, editor
        example = Example.from_row(given)
        text = example.source or ""
        draft = draft_of(text, editor, markdown=True, kind=example.kind, earlier=example.context)
        is_whole = not text.strip() or (fits_one_passage(text) and _is_prose(text, draft))
        self._draft = None if is_whole else draft
        self.rows = [PlacedRow(given, "the text")] if is_whole else draft.rows

    def rewritten(self, rows: Iterable[Row]) -> RewrittenMessage:
        if self._draft is None:
            (row,) = with_markup_checked(rows, self._editor.withholds)
            return _message_of(row, [row], [])
        done = self._draft.rewritten(rows)
        about = self._given | self._editor.columns
        about["id"] = id_of(self._given, Example.from_row(about))
        outcome = _outcome_of(done, self._editor.withholds)
        if done.ok:
            outcome["alternatives"] = _versions(self._draft, done.rows)
        return _message_of(about | outcome, done.rows, done.skipped)


def _is_prose(text: str, draft: Document | Mail) -> bool:
    """In a message of one line, `!!! it broke`, `>:( again` and an indent are no Markdown."""
    if "\n" not in text.strip() and not text.startswith("> "):
        mistakable = (*_MISTAKABLE, Part.CODE) if text[0].isspace() else _MISTAKABLE
        return all(each.part in mistakable for each in draft.skipped)
    return text.split() == [word for row in draft.rows for word in row["source"].split()]


def _outcome_of(done: RewrittenDocument, withhold: bool) -> Row:
    rows = done.rows
    failures = [row["status"] for row in rows if not is_ok(row)]
    status = Status.UNMENDABLE if Status.UNMENDABLE in failures else next(iter(failures), Status.OK)
    has_text = done.ok or not (withhold or status == Status.UNMENDABLE)
    flags = dict.fromkeys(flag for row in rows for flag in row["flags"])
    flags.pop("malformed", None)  # One such passage leaves the others usable.
    if not all("already-in-style" in row["flags"] for row in rows):
        flags.pop("already-in-style", None)
    return {
        "rewrite": done.text if has_text else None,
        "raw_reply": None,
        "status": status,
        "flags": list(flags),
        "reasons": [code for row in rows for code in row.get("reasons", ())],
        "explanations": [
            f"At “{shorten(row['source'], _QUOTED_CHARACTERS, placeholder='…')}”: {sentence}"
            for row in rows
            for sentence in row.get("explanations", ())
        ],
        "candidates": max((row.get("candidates", 1) for row in rows), default=0),
        "chosen_by": next((row["chosen_by"] for row in rows if "chosen_by" in row), None),
        "fault": next((row["fault"] for row in rows if "fault" in row), None),
    }


def _versions(draft: Document | Mail, rows: Sequence[Row]) -> list[str]:
    """The n-th takes each passage's n-th alternative, or its best if it has fewer."""

    def nth(row: Row, n: int) -> Row:
        found = row["alternatives"]
        return row | {"rewrite": found[n if n < len(found) else 0], "alternatives": []}

    count = max((len(row.get("alternatives", ())) for row in rows), default=0)
    return [draft.rewritten(nth(row, n) for row in rows).text for n in range(count)]


def _message_of(row: Row, rows: list[Row], skipped: list[Skipped]) -> RewrittenMessage:
    record = record_of(row)
    cells = {field.name: getattr(record, field.name) for field in fields(record)}
    return RewrittenMessage(**cells, rows=rows, skipped=skipped)
