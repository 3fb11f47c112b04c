"""Rewrite the texts of several requests as one batch, and give each its own reply."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, fields, replace
from itertools import islice

from ctxrewrite.errors import CtxRewriteError, InputError, ModelError
from ctxrewrite.records import PlacedRow, Row
from ctxrewrite.rewriting.editor import Editor
from ctxrewrite.rewriting.messages import SingleMessage
from ctxrewrite.rewriting.rewriter import Rewriter
from ctxrewrite.rewriting.run import Rewriting
from ctxrewrite.tables import Rows
from ctxrewrite.text.changes import changes
from ctxrewrite.web.bodies import RewriteReply, RewriteRequest


class _RemoteEditor(Editor):
    """Its style comes from a caller elsewhere, so is never taken for a folder on this machine."""

    def stream(self, rows: Rows) -> Rewriting:
        run = self.rewriter.stream(
            rows, condition=self.condition, keep=self.keep, alternatives=self.alternatives
        )
        return replace(run, style_name=str(self.to).strip().lower())


def manner_of(asked: RewriteRequest) -> tuple[str, int | None]:
    """What the requests of one batch must share."""
    return asked.condition, asked.alternatives


def rewrite_together(
    rewriter: Rewriter, requests: Sequence[RewriteRequest]
) -> Iterator[RewriteReply | CtxRewriteError]:
    """One request's error is given in its place, so that it spoils no other's reply."""
    messages = [_message_in(asked, rewriter) for asked in requests]
    rows = [
        PlacedRow(row | {"target_style": asked.to, "keep": asked.keep}, row.place)
        for asked, message in zip(requests, messages, strict=True)
        if isinstance(message, SingleMessage)
        for row in message.rows
    ]
    condition, alternatives = manner_of(requests[0])
    run = rewriter.stream(rows, condition=condition, alternatives=alternatives)
    done = iter(run)
    for asked, message in zip(requests, messages, strict=True):
        if isinstance(message, SingleMessage):
            own = list(islice(done, len(message.rows)))
            yield _reply(asked, message, own, run.search.is_checked)
        else:
            yield message


def _message_in(asked: RewriteRequest, rewriter: Rewriter) -> SingleMessage | InputError:
    editor = _RemoteEditor(rewriter, asked.to, asked.keep, asked.alternatives, asked.condition)
    try:
        return SingleMessage(asked.model_dump(include={"source", "context", "kind"}), editor)
    except InputError as error:
        return error


def _reply(
    asked: RewriteRequest, message: SingleMessage, rows: Sequence[Row], checked: bool
) -> RewriteReply | CtxRewriteError:
    if rows and all("fault" in row for row in rows):
        return (InputError if "malformed" in rows[0]["flags"] else ModelError)(rows[0]["fault"])
    result = message.rewritten(rows)
    is_whole = [row["source"] for row in rows] == [asked.source]
    cells = {
        "id": asked.id,
        "ok": result.ok,
        "checked": checked,
        "changes": changes(asked.source, result.rewrite) if result.rewrite else [],
        "passages": [] if is_whole else result.rows,
        "skipped": list(map(asdict, result.skipped)),
    }
    return RewriteReply.model_validate(
        {each.name: getattr(result, each.name) for each in fields(result)} | cells
    )
