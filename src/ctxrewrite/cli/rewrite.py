"""`ctxrewrite rewrite`"""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from ctxrewrite.cli import backends, exits, options
from ctxrewrite.cli.servers import ServerOptions, with_server_options
from ctxrewrite.errors import SettingError


@with_server_options()
def rewrite(
    *,
    file: Annotated[
        str | None,
        Argument(metavar="[FILE]", help="A table, a .txt, .md or .eml, or messages; - is stdin."),
    ] = None,
    text: Annotated[str | None, Option(help="One text to rewrite, in place of a file.")] = None,
    context: Annotated[
        list[str] | None, Option(help="What came before --text. Repeat it, oldest turn first.")
    ] = None,
    to: Annotated[
        str | None,
        Option(metavar="STYLE", help="A name, a folder or a description; overrides target_style."),
    ] = None,
    output: Annotated[str, Option("--output", "-o", metavar="FILE", help="- is stdout.")] = "-",
    diff: Annotated[bool, Option("--diff", help="Print what changed.")] = False,
    speaker: Annotated[
        str | None, Option(metavar="ROLE", help="FILE is JSON messages; rewrite this speaker's.")
    ] = None,
    kind: Annotated[
        str | None, Option(metavar="NAME", help="conversation or document; overrides kind.")
    ] = None,
    condition: Annotated[
        str, Option(metavar="A,B", help="Any of contextual, non-contextual, random-context.")
    ] = "contextual",
    model: backends.Model = None,
    candidates: backends.Candidates = None,
    withhold: backends.Withhold = False,
    keep: Annotated[
        list[str] | None, Option(metavar="TERM", help="Must survive letter for letter. Repeat it.")
    ] = None,
    alternatives: Annotated[
        int, Option(metavar="N", help="Look for up to N different rewrites that pass.")
    ] = 1,
    shots: Annotated[
        int | None, Option(metavar="N", help="Examples in the prompt. [4, or 10 for a base model]")
    ] = None,
    examples: Annotated[
        str | None, Option(metavar="TABLE", help="Your own examples: source and rewrite.")
    ] = None,
    temperature: Annotated[float, Option(help="0 takes the likeliest words.")] = 0.0,
    seed: Annotated[int, Option(metavar="N", help="For sampling and random contexts.")] = 0,
    context_window: options.ContextWindow = None,
    styles: options.Styles = None,
    tuned: backends.Tuned = False,
    server: ServerOptions,
    cache: Annotated[bool, Option(help="Keep a server's replies to a file's rows.")] = True,
    columns: options.Columns = None,
    input_format: Annotated[
        str | None, Option(metavar="FORMAT", help="jsonl, csv, tsv, parquet, xlsx, txt, md, eml.")
    ] = None,
    output_format: options.OutputFormat = None,
    encoding: options.Encoding = None,
    precision: options.Precision = "fast",
    device: options.Device = "auto",
    allow_pickle: options.AllowPickle = False,
    ray: options.Ray = None,
) -> None:
    """Rewrite a text, a table, a document, a mail or a conversation into a style."""
    from ctxrewrite import Rewriter, read_table, rewrite_message, rewrite_to_file
    from ctxrewrite.cli import rewritten
    from ctxrewrite.cli.progress import showing_progress
    from ctxrewrite.jobs.whole_files import DOCUMENT_FORMATS, rewrite_whole_file
    from ctxrewrite.records import Kind, PlacedRow, names_in, parse_choice
    from ctxrewrite.rewriting.editor import Editor
    from ctxrewrite.tables import as_table

    if (file is None) == (text is None) or (context and file):
        raise SettingError("give either a file, or --text with --to and any --context")
    file_format = (input_format or Path(file or "").suffix).lower().removeprefix(".")
    is_whole = file is not None and (bool(speaker) or file_format in DOCUMENT_FORMATS)
    is_plain = not file and output == "-" and not output_format and len(names_in(condition)) == 1
    if not to and (is_whole or not file):
        raise SettingError("name a style with --to; `ctxrewrite style list` shows them")
    if is_whole and names_in(condition) != ["contextual"]:
        raise SettingError("a whole text is always rewritten in context; leave out --condition")
    if ray and (is_whole or not file):
        raise SettingError("--ray is for tables; leave it out")
    if diff and not (is_whole or is_plain):
        raise SettingError("--diff is for --text, a document or a conversation; leave it out")
    chosen_kind = parse_choice(Kind, kind, SettingError) if kind else None

    generator = server.model(model, cache=cache and file is not None)
    with showing_progress(prints_rows=output == "-" and not (is_plain or is_whole)) as on_progress:
        rewriter = Rewriter(
            generator,
            candidates=candidates,
            withhold=withhold,
            keep=keep or (),
            alternatives=alternatives,
            tuned=tuned,
            shots=shots,
            examples=read_table(examples) if examples else (),
            temperature=temperature,
            seed=seed,
            context_window=context_window,
            styles=styles or (),
            precision=precision,
            device=device,
            allow_pickle=allow_pickle,
            on_progress=on_progress,
        )
        if file and to and is_whole:
            whole = rewrite_whole_file(
                Editor(rewriter, to),
                file,
                output,
                file_format=file_format,
                speaker=speaker,
                kind=chosen_kind or Kind.DOCUMENT,
                encoding=encoding,
            )
            show = partial(rewritten.show_whole, whole, output, diff)
        elif text is not None and to and is_plain:
            message = rewrite_message(
                rewriter,
                text,
                to=to,
                context=context or (),
                kind=chosen_kind or Kind.CONVERSATION,
                condition=condition,
            )
            show = partial(rewritten.show_one, message, diff)
        else:
            if file:
                mapped = options.named_values("--column", columns)
                rows = read_table(file, columns=mapped, format=input_format, encoding=encoding)
            else:
                rows = as_table([PlacedRow({"context": context or [], "source": text}, "--text")])
            if chosen_kind:
                rows = rows.with_cells(kind=chosen_kind.value)
            tally = rewrite_to_file(
                rewriter, rows, output, to=to, condition=condition, format=output_format, ray=ray
            )
            show = partial(rewritten.show_table, tally)
    all_ok = show()
    if not isinstance(generator, str):
        rewritten.show_usage(generator)
    if not all_ok:
        raise Exit(exits.SOME_ROWS_FAILED)
