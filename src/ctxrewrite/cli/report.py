"""`ctxrewrite report`"""

from typing import Annotated

from typer import Exit, Option

from ctxrewrite.cli import exits, options


def report(
    table: options.Scores,
    output: Annotated[
        str, Option("--output", "-o", metavar="FILE", help=".html, .tex, .md or .csv; - prints.")
    ] = "-",
    judgments: options.Judgments = None,
    metrics: options.MetricColumns = None,
    lower_is_better: options.LowerIsBetter = None,
    baseline: Annotated[
        str | None, Option(metavar="SYSTEM", help="Test the others against it. [every two]")
    ] = None,
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="Add a block for each task, corpus or the like.")
    ] = None,
    correction: Annotated[
        str, Option(metavar="NAME", help="For making many tests: holm, bh or none.")
    ] = "holm",
    title: Annotated[str, Option(help="Of the page or table.")] = "Rewrites compared",
    seed: options.Seed = 0,
    columns: options.Columns = None,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = None,
) -> None:
    """Compare systems in one HTML page, or in a table for a paper."""
    from ctxrewrite import write_report
    from ctxrewrite.cli.inputs import judgments_in, scores_in
    from ctxrewrite.tables.writing import check_output

    check_output(output, [judgments] if judgments else [])
    rows = scores_in(table, columns, input_format, encoding)
    judged = judgments_in(judgments, encoding=encoding) if judgments else None
    write_report(
        rows,
        output,
        judgments=judged,
        metrics=metrics or (),
        lower_is_better=lower_is_better or (),
        baseline=baseline,
        by=by,
        correction=correction,
        title=title,
        seed=seed,
    )
    if any(row.problem for row in rows) or (judged and judged.faults):
        raise Exit(exits.SOME_ROWS_FAILED)
