"""Rewrite a file that holds a document, a mail or a conversation."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ctxrewrite.errors import InputError, OutputError
from ctxrewrite.jobs.resuming import resumed
from ctxrewrite.records import Kind, Row
from ctxrewrite.rewriting.drafts import Conversation, Document, Mail, RewrittenDocument, draft_of
from ctxrewrite.rewriting.editor import Editor
from ctxrewrite.tables.files import InputFile
from ctxrewrite.tables.formats import STANDARD_STREAM, Format
from ctxrewrite.tables.replacing import replacing
from ctxrewrite.tables.writing import Destination, check_output

DOCUMENT_FORMATS = ("txt", "md", "markdown", "eml")


def rewrite_whole_file(
    editor: Editor,
    path: str,
    output: str,
    *,
    file_format: str,
    speaker: str | None = None,
    kind: Kind = Kind.DOCUMENT,
    encoding: str | None = None,
) -> RewrittenDocument:
    """With a `speaker` the file is JSON: messages, or an object that has them in `messages`."""
    check_output(output, inputs=())  # A text may be rewritten in place.
    file = InputFile(path, encoding)
    content: str | bytes
    if file_format == "eml" and not (encoding or speaker):  # A mail names its own charsets.
        with file.open_bytes() as raw:
            content = raw.read()
    else:
        content = file.read_text()
    draft: _ConversationFile | Document | Mail
    try:
        if speaker:
            draft = _ConversationFile(content, speaker, editor)
        elif isinstance(content, bytes) or file_format == "eml":
            draft = Mail(content, editor)
        else:
            draft = draft_of(content, editor, markdown=file_format != "txt", kind=kind)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{file.name}, line {error.lineno}: not valid JSON ({error.msg}); give one conversation"
        ) from None
    except InputError as error:
        raise InputError(f"{file.name}: {error}") from None

    stage = editor.stream(draft.rows)
    if output == STANDARD_STREAM:
        return draft.rewritten(stage)
    with resumed(stage, Destination(output, Format.JSONL)) as (rows, journal):
        done = draft.rewritten(rows)
        if editor.withholds and not done.ok and Path(output).resolve() == file.path.resolve():
            raise OutputError(f"withholding would erase passages of {path}; choose another -o")
        with replacing(Path(output)) as out:
            out.write(bytes(done))
        journal.unlink()
    return done


class _ConversationFile:
    def __init__(self, content: str | bytes, speaker: str, editor: Editor) -> None:
        held = self._held = json.loads(content)
        messages: Any = held.get("messages") if isinstance(held, dict) else held
        self._conversation = Conversation(messages, speaker, editor)
        self.rows = self._conversation.rows

    def rewritten(self, rows: Iterable[Row]) -> RewrittenDocument:
        held, done = self._held, self._conversation.rewritten(rows)
        edited = held | {"messages": done.messages} if isinstance(held, dict) else done.messages
        written = json.dumps(edited, ensure_ascii=False, indent=2) + "\n"
        escaped = written.encode(errors="backslashreplace").decode()  # Lone surrogates, as in JSON.
        return RewrittenDocument(escaped, done.rows, done.skipped)
