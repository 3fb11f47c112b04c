"""`ctxrewrite score`"""

from typing import Annotated

import typer
from typer import Argument, Option

from ctxrewrite import defaults
from ctxrewrite.cli import exits, options
from ctxrewrite.cli.servers import ServerOptions, with_server_options
from ctxrewrite.errors import SettingError


@with_server_options(completion=False)
def score(
    *,
    table: Annotated[
        str | None, Argument(metavar="[TABLE]", help="Rows with a rewrite column; - is stdin.")
    ] = None,
    metrics: Annotated[
        str, Option(metavar="A,B", help="Those that `ctxrewrite metrics` lists, or FILE.py:NAME.")
    ] = defaults.METRICS,
    output: options.Output = "-",
    precision: options.Precision = "exact",
    to: options.To = None,
    systems: Annotated[
        list[str] | None,
        Option("--system", metavar="NAME=FILE", help="In place of a table: a rewrite a line."),
    ] = None,
    source: Annotated[str | None, Option(metavar="FILE", help="A source a line.")] = None,
    context: Annotated[str | None, Option(metavar="FILE", help="A context a line.")] = None,
    references: Annotated[
        list[str] | None, Option("--reference", metavar="FILE", help="A reference a line.")
    ] = None,
    context_window: options.ContextWindow = None,
    alpha: Annotated[float, Option(help="bertscore's weight in ctxsimfit.")] = defaults.ALPHA,
    bertscore_model: Annotated[str, Option(metavar="ID")] = defaults.BERTSCORE_MODEL,
    bertscore_layer: Annotated[
        int | None, Option(metavar="N", help="By default its authors' choice, else the last.")
    ] = None,
    rescale: Annotated[
        bool, Option("--rescale", help="Rescale bertscore by its published baseline.")
    ] = False,
    nsp_model: Annotated[str, Option(metavar="ID")] = defaults.NSP_MODEL,
    sbert_model: Annotated[str, Option(metavar="ID")] = defaults.SBERT_MODEL,
    language_model: Annotated[
        str, Option(metavar="ID", help="For perplexity and coherence.")
    ] = defaults.LANGUAGE_MODEL,
    entailment_model: Annotated[
        str | None, Option(metavar="ID", help="A second opinion for meaning: is anything lost?")
    ] = None,
    support_model: Annotated[
        str | None, Option(metavar="ID", help="A second opinion for meaning: is anything invented?")
    ] = None,
    amr_model: Annotated[
        str | None, Option(metavar="FOLDER", help="An amrlib parser, for smatch.")
    ] = None,
    wordnet: Annotated[
        str | None, Option(metavar="FOLDER", help="If not where Debian or NLTK put it.")
    ] = None,
    styles: options.Styles = None,
    style_models: options.StyleModels = None,
    rubric_model: Annotated[
        str | None, Option(metavar="ID", help="The chat model, here or served, that grades rubric.")
    ] = None,
    rubric: Annotated[
        str | None, Option(metavar="TEXT", help="What earns each grade from 1 to 5. [built in]")
    ] = None,
    server: ServerOptions,
    cache: Annotated[bool, Option(help="Keep the replies of --rubric-model.")] = True,
    columns: options.Columns = None,
    input_format: options.InputFormat = None,
    output_format: options.OutputFormat = None,
    encoding: options.Encoding = None,
    device: options.Device = "auto",
    allow_pickle: options.AllowPickle = False,
    ray: options.Ray = None,
) -> None:
    """Score rewrites, and summarize each system. The default models are for English."""
    from ctxrewrite import Scorer, read_aligned, read_table, score_to_file
    from ctxrewrite.cli.display import say, show_summary, show_tally
    from ctxrewrite.cli.progress import showing_progress

    if table is not None and not (systems or source or context or references):
        mapped = options.named_values("--column", columns)
        rows = read_table(table, columns=mapped, format=input_format, encoding=encoding)
    elif table is None and systems:
        rows = read_aligned(
            options.named_values("--system", systems),
            source=source,
            context=context,
            references=references or (),
            encoding=encoding,
        )
    else:
        raise SettingError("give either a table, or text files with --source and --system")

    grader = server.model(rubric_model, option="--rubric-model")
    with showing_progress(prints_rows=output == "-") as on_progress:
        scorer = Scorer(
            metrics,
            precision=precision,
            device=device,
            allow_pickle=allow_pickle,
            context_window=context_window,
            alpha=alpha,
            bertscore_model=bertscore_model,
            bertscore_layer=bertscore_layer,
            rescale=rescale,
            nsp_model=nsp_model,
            sbert_model=sbert_model,
            language_model=language_model,
            entailment_model=entailment_model,
            support_model=support_model,
            amr_model=amr_model,
            wordnet=wordnet,
            styles=styles or (),
            style_models=style_models or (),
            rubric_model=grader if rubric_model else None,
            rubric=rubric,
            rubric_cache=cache,
            on_progress=on_progress,
        )
        report = score_to_file(scorer, rows, output, to=to, format=output_format, ray=ray)
    show_summary(report.summary)
    for signature in report.signatures.values():
        say(signature)
    show_tally(report.tally, "Scored")
    if report.tally.faulty:
        raise typer.Exit(exits.SOME_ROWS_FAILED)
