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

    Such a text is rewritten passage by passage. The errors are those of `Rewriter.rewrite`.

    Args:
        rewriter: Rewrites and checks each passage.
        text: The message.
        to, context, kind, condition, keep, alternatives: As for `Rewriter.rewrite` of one text.

    Returns:
        A `Rewrite` of the whole, which also has a row for each passage in `rows`, and the parts
        that were `skipped`.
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
    """Rewrite each sentence of a document, with the three before it as context.

    The errors are those of `Rewriter.rewrite`.

    Args:
        rewriter: Rewrites and checks each sentence.
        text: The document.
        markdown: If False the text is plain, and if it is a mail it is rewritten as one.
        to, keep, alternatives: As for `Rewriter.rewrite`.

    Returns:
        The new `text`, a row for each sentence in `rows`, and the parts that were `skipped`. It is
        `ok`, and true, if every row is. A sentence that is not stays as it was, unless withheld.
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
    """Rewrite the author's body of a mail, with the quoted history as context.

    Args:
        rewriter: Rewrites and checks each paragraph.
        mail: Plain text, or an `.eml` file's bytes.
        to, keep, alternatives: As for `Rewriter.rewrite`.

    Returns:
        The same as `rewrite_document`. `bytes(result)` is the new file.

    Raises:
        InputError: The mail is signed, is encrypted or has no readable body.
        SettingError, ModelError, EndpointError: As for `Rewriter.rewrite`.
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
    """Rewrite each paragraph of one speaker, with those before it as context.

    Args:
        rewriter: Rewrites and checks each paragraph.
        messages: Dicts with a `content`, and a `role` or a `name`. They are not changed.
        speaker: One of those roles or names.
        to, keep, alternatives: As for `Rewriter.rewrite`.

    Returns:
        The new `messages`, with `rows`, `skipped` and `ok` as from `rewrite_document`.

    Raises:
        InputError: A message has no role or name, or none is the speaker's.
        SettingError, ModelError, EndpointError: As for `Rewriter.rewrite`.
    """
    editor = Editor(rewriter, to, keep, alternatives)
    draft = Conversation(messages, speaker, editor)
    return draft.rewritten(editor.stream(draft.rows))
