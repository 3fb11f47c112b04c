"""The `ctxrewrite` command."""

import io
import logging
import os
import sys
from typing import Annotated

import typer

from ctxrewrite.cli import (
    check,
    correlate,
    doctor,
    exits,
    experiment,
    metrics,
    prepare,
    report,
    rewrite,
    score,
    serve,
    study,
    style,
    tune,
)
from ctxrewrite.errors import CtxRewriteError
from ctxrewrite.version import __version__

app = typer.Typer(
    help="Rewrite text into another style using its context, and score rewrites in context.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.command()(rewrite.rewrite)
app.command()(score.score)
app.command()(report.report)
app.command()(check.check)
app.command()(prepare.prepare)
app.command()(experiment.experiment)
app.command()(correlate.correlate)
app.command()(metrics.metrics)
app.command()(serve.serve)
app.command()(doctor.doctor)
app.command()(tune.tune)
app.command()(tune.export)
app.add_typer(study.app, name="study")
app.add_typer(style.app, name="style")


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"ctxrewrite {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


class _ToStandardError(logging.Handler):
    """Looks up the stream each time, since a progress bar replaces it while it is shown."""

    def emit(self, record: logging.LogRecord) -> None:
        sys.stderr.write(f"{record.getMessage()}\n")


def main() -> None:
    logging.getLogger("ctxrewrite").handlers = [_ToStandardError()]
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")  # We report a failed download, once.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows gives a pipe a code page with no emoji.
            stream.reconfigure(
                encoding=None if stream.isatty() else "utf-8", errors="backslashreplace"
            )
    try:
        app(prog_name="ctxrewrite")
    except CtxRewriteError as error:
        sys.stderr.write(f"error: {error}\n")
        sys.exit(exits.ERROR)
