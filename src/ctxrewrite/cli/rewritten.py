"""Show the outcome of `rewrite`. Each function says whether all of it was `ok`."""

import sys
from collections.abc import Sequence
from textwrap import shorten
from typing import TYPE_CHECKING

import typer

from ctxrewrite.cli.display import say, show_tally
from ctxrewrite.errors import RowError
from ctxrewrite.jobs.tally import Tally
from ctxrewrite.records import is_ok
from ctxrewrite.rewriting.drafts import RewrittenDocument
from ctxrewrite.rewriting.editing import Skipped
from ctxrewrite.rewriting.messages import RewrittenMessage
from ctxrewrite.text.blocks import Part
from ctxrewrite.text.changes import changes

if TYPE_CHECKING:
    from ctxrewrite.llm.endpoint import Endpoint

_MARKS = {"kept": ("", "", None), "removed": ("[-", "-]", "red"), "added": ("{+", "+}", "green")}
_NOT_IN_WORDS = (Part.CODE, Part.MATHS)


def show_one(message: RewrittenMessage, diff: bool) -> bool:
    """Only a rewrite that is `ok` goes to standard output, where a script would pick it up."""
    if message.fault:
        raise RowError(message.fault)
    if message.ok:
        for rewrite in message.alternatives or [str(message)]:
            typer.echo(_marked(message.source, rewrite) if diff else rewrite)
    else:
        said, why = message.rewrite or message.raw_reply, _why(message.status, message.reasons)
        say(f"No rewrite to rely on: {why}." + (f" The best attempt: {said}" if said else ""))
        for sentence in message.explanations:
            say(sentence)
    _show_skipped(message.skipped)
    return message.ok


def show_whole(whole: RewrittenDocument, output: str, diff: bool) -> bool:
    if diff:
        for row in filter(is_ok, whole.rows):
            for rewrite in row.get("alternatives", [row["rewrite"]]):
                if rewrite != row["source"]:
                    typer.echo(_marked(row["source"], rewrite))
    elif output == "-":
        sys.stdout.buffer.write(bytes(whole))
        sys.stdout.buffer.flush()
    failed = {n: row for n, row in enumerate(whole.rows, start=1) if not is_ok(row)}
    say(f"Rewrote {len(whole.rows) - len(failed)} of {len(whole.rows)} passages.")
    for number, row in failed.items():
        why = _why(row["status"], [row["fault"]] if "fault" in row else row.get("reasons", ()))
        say(f"  Not passage {number}, {why}: {_printable(row['source'])}")
        for sentence in row.get("explanations", ()):
            say(f"    {sentence}")
    _show_skipped(whole.skipped)
    return whole.ok


def show_table(tally: Tally) -> bool:
    show_tally(tally, "Rewrote")
    return not tally.not_ok


def show_usage(endpoint: "Endpoint") -> None:
    usage = endpoint.usage
    say(
        f"{endpoint.signature}: {usage['requests']:,} requests, {usage['cached']:,} replies from "
        f"the cache, {usage['prompt_tokens']:,} tokens in and {usage['completion_tokens']:,} out."
    )


def _show_skipped(skipped: Sequence[Skipped]) -> None:
    listed = [each for each in skipped if each.part not in _NOT_IN_WORDS]
    if listed:
        say("Left as they were:")
    for each in listed:
        place = f"message {each.message}, " * bool(each.message) + f"line {each.line}"
        say(f"  {place}, {each.part}: {_printable(shorten(each.text, 60, placeholder='…'))}")


def _printable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _why(status: str, details: Sequence[str]) -> str:
    return f"{status} ({', '.join(dict.fromkeys(details))})" if details else status


def _marked(source: str, rewrite: str) -> str:
    pieces = []
    for change in changes(source, rewrite):
        opening, closing, colour = _MARKS[change.action]
        pieces.append(typer.style(f"{opening}{change.text}{closing}", fg=colour))
    return "".join(pieces)
