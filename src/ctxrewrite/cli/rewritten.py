"""Show the outcome of `rewrite`. Each function says whether all of it was `ok`."""

import sys
from typing import TYPE_CHECKING

import typer

from ctxrewrite.cli.display import say, show_tally
from ctxrewrite.errors import RowError
from ctxrewrite.jobs.tally import Tally
from ctxrewrite.records import Row, is_ok
from ctxrewrite.rewriting.whole_texts import RewrittenDocument
from ctxrewrite.text.changes import changes

if TYPE_CHECKING:
    from ctxrewrite.llm.endpoint import Endpoint

_MARKS = {"kept": ("", "", None), "removed": ("[-", "-]", "red"), "added": ("{+", "+}", "green")}


def show_one(row: Row, diff: bool) -> bool:
    """Only a rewrite that is `ok` goes to standard output, where a script would pick it up."""
    if "fault" in row:
        raise RowError(row["fault"])
    if is_ok(row):
        for rewrite in row.get("alternatives", [row["rewrite"]]):
            typer.echo(_marked(row | {"rewrite": rewrite}) if diff else rewrite)
    else:
        said = row["rewrite"] or row["raw_reply"]
        say(f"No rewrite to rely on: {_why(row)}." + (f" The best attempt: {said}" if said else ""))
        for sentence in row.get("explanations", ()):
            say(sentence)
    return is_ok(row)


def show_whole(whole: RewrittenDocument, output: str, diff: bool) -> bool:
    if diff:
        for row in whole.rows:
            if is_ok(row) and row["rewrite"] != row["source"]:
                typer.echo(_marked(row))
    elif output == "-":
        sys.stdout.buffer.write(whole.text.encode(errors="backslashreplace"))
        sys.stdout.buffer.flush()
    failed = {n: row for n, row in enumerate(whole.rows, start=1) if not is_ok(row)}
    say(f"Rewrote {len(whole.rows) - len(failed)} of {len(whole.rows)} passages.")
    for number, row in failed.items():
        say(f"  Not passage {number}, {_why(row)}: {row['source']}")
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


def _why(row: Row) -> str:
    detail = row.get("fault") or ", ".join(row.get("reasons", ()))
    return f"{row['status']} ({detail})" if detail else str(row["status"])


def _marked(row: Row) -> str:
    pieces = []
    for change in changes(row["source"], row["rewrite"]):
        opening, closing, colour = _MARKS[change.action]
        pieces.append(typer.style(f"{opening}{change.text}{closing}", fg=colour))
    return "".join(pieces)
