"""`ctxrewrite check`"""

from typing import Annotated

from typer import Exit, Option, echo

from ctxrewrite.cli import exits, options
from ctxrewrite.errors import SettingError


def check(
    table: options.Scores,
    baseline: Annotated[
        str | None, Option(metavar="TABLE", help="An earlier run's scores, with the same ids.")
    ] = None,
    metrics: options.MetricColumns = None,
    lower_is_better: options.LowerIsBetter = None,
    minimum: Annotated[
        list[str] | None, Option("--min", metavar="METRIC=N", help="The lowest mean allowed.")
    ] = None,
    maximum: Annotated[
        list[str] | None, Option("--max", metavar="METRIC=N", help="The highest mean allowed.")
    ] = None,
    max_not_ok: Annotated[
        float | None, Option(metavar="SHARE", help="From 0 to 1. [the baseline's, plus 0.05]")
    ] = None,
    tolerance: Annotated[float, Option(metavar="N", help="A drop this small passes.")] = 0.0,
    ignore_signatures: Annotated[
        bool, Option("--ignore-signatures", help="Compare scores that were made differently.")
    ] = False,
    columns: options.Columns = None,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = None,
) -> None:
    """For CI: exit with 4 if scores have dropped or are too low, or too many rows failed."""
    import ctxrewrite
    from ctxrewrite.cli.inputs import scores_in

    checked = ctxrewrite.check(
        scores_in(table, columns, input_format, encoding),
        scores_in(baseline, columns, None, encoding) if baseline else None,
        metrics=metrics or (),
        lower_is_better=lower_is_better or (),
        minimum=_bounds("--min", minimum),
        maximum=_bounds("--max", maximum),
        max_not_ok=max_not_ok,
        tolerance=tolerance,
        ignore_signatures=ignore_signatures,
    )
    for note in checked.notes:
        echo(f"note  {note}")
    for each in sorted(checked.findings, key=lambda finding: not finding.passed):
        subject = " ".join(filter(None, [each.check, each.system, each.metric]))
        echo(f"{'pass' if each.passed else 'FAIL'}  {subject}: {each.detail}")
    if not checked:
        raise Exit(exits.CHECK_FAILED)


def _bounds(option: str, given: list[str] | None) -> dict[str, float]:
    try:
        return {name: float(bound) for name, bound in options.named_values(option, given).items()}
    except ValueError:
        raise SettingError(f"{option} takes a number, as in {option} ctxquality=0.4") from None
