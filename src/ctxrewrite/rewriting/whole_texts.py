"""Rewrite a long message, a document, a mail, or one speaker's side of a conversation."""

from collections.abc import Sequence

from ctxrewrite.records import Condition, Kind
from ctxrewrite.rewriting.drafts import (
    Conversation,
    Mail,
    Message,
    RewrittenConversation,
    RewrittenDocument,
    draft_of,
)
from ctxrewrite.rewriting.editor import Editor
from ctxrewrite.rewriting.messages import RewrittenMessage, SingleMessage
from ctxrewrite.rewriting.rewriter import Rewriter, StyleName, Terms


def rewrite_message(
    rewriter: Rewriter,
    text: str,
    *,
    to: StyleName,
    context: str | Sequence[str] = (),
    kind: str = Kind.CONVERSATION,
    condition: str = Condition.CONTEXTUAL,
    keep: Terms = (),
    alternatives: int | None = None,
) -> RewrittenMessage:
    """`Rewriter.rewrite` for one text that may be long, or hold Markdown, or be a mail.

    Such a text is rewritten passage by passage. The result is a `Rewrite` of the whole, which also
    has a row for each passage in `rows`, and the parts that were `skipped`. The arguments and the
    errors are those of `Rewriter.rewrite`.
    """
    editor = Editor(rewriter, to, keep, alternatives, condition)
    draft = SingleMessage({"context": context, "kind": kind, "source": text}, editor)
    return draft.rewritten(editor.stream(draft.rows))


def rewrite_document(
    rewriter: Rewriter,
    text: str,
    *,
    to: StyleName,
    markdown: bool = True,
    keep: Terms = (),
    alternatives: int | None = None,
) -> RewrittenDocument:
    """Rewrite each sentence of `text` into the style `to`, with the three before it as context.

    With `markdown=False` the text is plain, and if it is a mail it is rewritten as one. `keep` and
    `alternatives` apply to each sentence. The result has the new `text`, `ok`, a row for each
    sentence in `rows`, and the parts that were `skipped`. Raises `SettingError` or `ModelError`.
    """
    editor = Editor(rewriter, to, keep, alternatives)
    draft = draft_of(text, editor, markdown=markdown, kind=Kind.DOCUMENT)
    return draft.rewritten(editor.stream(draft.rows))


def rewrite_mail(
    rewriter: Rewriter,
    mail: str | bytes,
    *,
    to: StyleName,
    keep: Terms = (),
    alternatives: int | None = None,
) -> RewrittenDocument:
    """Rewrite the author's body into the style `to`, with the quoted history as context.

    `mail` is plain text, or an `.eml` file's bytes. The result is as for `rewrite_document`, and
    `bytes(result)` is the new file. Raises `InputError` for a mail that is signed, is encrypted or
    has no readable body.
    """
    editor = Editor(rewriter, to, keep, alternatives)
    draft = Mail(mail, editor)
    return draft.rewritten(editor.stream(draft.rows))


def rewrite_conversation(
    rewriter: Rewriter,
    messages: Sequence[Message],
    *,
    speaker: str,
    to: StyleName,
    keep: Terms = (),
    alternatives: int | None = None,
) -> RewrittenConversation:
    """Rewrite each paragraph of `speaker`, a `role` or a `name`, with the three before as context.

    The result has the new `messages`, `ok`, `rows` and `skipped`. Raises `InputError` if a message
    has no role or none is the speaker's.
    """
    editor = Editor(rewriter, to, keep, alternatives)
    draft = Conversation(messages, speaker, editor)
    return draft.rewritten(editor.stream(draft.rows))
