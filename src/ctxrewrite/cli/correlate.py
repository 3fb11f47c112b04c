"""`ctxrewrite correlate`"""

from typing import Annotated

from typer import Exit, Option

from ctxrewrite import defaults
from ctxrewrite.cli import exits, options
from ctxrewrite.errors import SettingError


def correlate(
    table: options.Scores,
    human: Annotated[
        str | None, Option(metavar="COLUMN", help="People's ratings; higher is better.")
    ] = None,
    judgments: options.Judgments = None,
    output: options.Output = "-",
    metrics: options.MetricColumns = None,
    lower_is_better: options.LowerIsBetter = None,
    by: Annotated[str | None, Option(metavar="A,B", help="Columns to group rows by.")] = None,
    versus: Annotated[
        str | None, Option(metavar="METRIC", help="Test each against this; by default the best.")
    ] = None,
    resample_by: Annotated[
        str, Option(metavar="COLUMN", help="What rows of one example share.")
    ] = "id",
    resamples: Annotated[int, Option(metavar="N")] = defaults.RESAMPLES,
    seed: options.Seed = 0,
    columns: options.Columns = None,
    input_format: options.InputFormat = None,
    output_format: options.OutputFormat = None,
    encoding: options.Encoding = None,
) -> None:
    """Measure how well each metric agrees with people. Loads no model."""
    import ctxrewrite
    from ctxrewrite.cli.display import show_correlations
    from ctxrewrite.cli.inputs import judgments_in, scores_in
    from ctxrewrite.cli.judged import show_judged_correlations
    from ctxrewrite.tables.writing import Destination

    if bool(human) == bool(judgments):
        raise SettingError("give either --human COLUMN or --judgments TABLE")
    if judgments and (by or versus):
        raise SettingError("--by and --versus go with --human; judgments are grouped by task")
    destination = Destination.of(output, output_format, [table, judgments or table])
    rows = scores_in(table, columns, input_format, encoding, [human] if human else [])
    judged = judgments_in(judgments, encoding=encoding) if judgments else None
    if judged:
        found = ctxrewrite.correlate_judgments(
            rows, judged, metrics=metrics or (), lower_is_better=lower_is_better or ()
        )
    else:
        found = ctxrewrite.correlate(
            rows,
            human=human or "",
            metrics=metrics or (),
            lower_is_better=lower_is_better or (),
            by=by or (),
            versus=versus,
            resample_by=resample_by,
            resamples=resamples,
            seed=seed,
        )
    destination.write(found)
    (show_judged_correlations if judged else show_correlations)(found)
    if any(row.problem for row in rows) or (judged and judged.faults):
        raise Exit(exits.SOME_ROWS_FAILED)
