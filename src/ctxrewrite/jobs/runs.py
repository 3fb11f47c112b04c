"""Rewrite or score a table into a file, resumably, and record beside it how that was done."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from ctxrewrite.analysis.columns import ScoreColumn
from ctxrewrite.analysis.summary import ScoreAggregator, Summary
from ctxrewrite.jobs.placing import Placement, placed
from ctxrewrite.jobs.resuming import all_rows, resumed
from ctxrewrite.jobs.tally import Tally
from ctxrewrite.metrics.scorer import Scorer
from ctxrewrite.records import Condition, Row
from ctxrewrite.rewriting.rewriter import Rewriter
from ctxrewrite.tables import Rows, as_table
from ctxrewrite.tables.scratch import temporary_database
from ctxrewrite.tables.sidecar import recorded_about, write_sidecar
from ctxrewrite.tables.stage import Stage
from ctxrewrite.tables.writing import Destination

_Path = str | os.PathLike[str]


@dataclass(frozen=True, slots=True)
class Scored:
    tally: Tally
    summary: Summary
    signatures: dict[str, str]


def rewrite_to_file(
    rewriter: Rewriter,
    rows: Rows,
    output: _Path,
    *,
    to: _Path | None = None,
    condition: str | Sequence[str] = Condition.CONTEXTUAL,
    format: str | None = None,
    ray: str | None = None,
) -> Tally:
    """Rewrite rows into a table, with a `.meta.json` beside it.

    The same call resumes a run that stopped, unless the rows are an iterator or the output is `-`.

    Args:
        rewriter: Does the work.
        rows, to, condition: As for `Rewriter.stream`.
        output, format: As the path and format of `write_table`.
        ray: A Ray cluster's address, `auto` or `local`; by default this process does the work.

    Returns:
        A tally: the numbers of `rows`, of those `not_ok` and of those `faulty`, the counts of
        `statuses` and `flags`, and the `first_faults`.

    Raises:
        OutputError: The output cannot be written, is the input, or another run is writing it.
        EndpointError: The server cannot go on, or every request failed.
        InputError, SettingError, ModelError: As for `Rewriter.rewrite`, or Ray cannot be used.
    """
    table, tally = as_table(rows), Tally()
    destination = Destination.of(output, format, table.paths, table.arrow_types)
    rewriting = rewriter.stream(table, to=to, condition=condition)
    with placed(rewriting, ray) as placement:
        _run(rewriting, destination, placement.settings, tally.add, placement)
    return tally


def score_to_file(
    scorer: Scorer,
    rows: Rows,
    output: _Path,
    *,
    to: str | None = None,
    format: str | None = None,
    ray: str | None = None,
) -> Scored:
    """Score rows into a table, with a `.meta.json` of the signatures beside it.

    The same call resumes a run that stopped, unless the rows are an iterator or the output is `-`.

    Args:
        scorer: Does the work.
        rows, to: As for `Scorer.stream`.
        output, format: As the path and format of `write_table`.
        ray: A Ray cluster's address, `auto` or `local`; by default this process does the work.

    Returns:
        A `tally` as from `rewrite_to_file`, a `summary` as from `summarize`, and the `signatures`.

    Raises:
        OutputError: The output cannot be written, is the input, or another run is writing it.
        InputError, SettingError, ModelError, EndpointError: As for `Scorer.score`, or Ray cannot
            be used.
    """
    table, tally = as_table(rows), Tally()
    destination = Destination.of(output, format, table.paths, table.arrow_types)
    scoring = scorer.stream(table, to=to)
    # Columns of an earlier run pass through, so what is known of them does too.
    recorded = recorded_about(table)
    with temporary_database() as database:
        columns = [ScoreColumn(m.name, m.name, m.lower_is_better) for m in scoring.metrics]
        aggregator = ScoreAggregator(database, columns, {m.name: m.pooled for m in scoring.metrics})

        def note(row: Row) -> None:
            tally.add(row)
            aggregator.add(row)

        with placed(scoring, ray) as placement:
            signatures = placement.settings["signatures"]
            recorded["signatures"] = recorded.get("signatures", {}) | signatures
            _run(scoring, destination, recorded, note, placement)
        return Scored(tally, aggregator.summary(), signatures)


def _run(
    stage: Stage,
    destination: Destination,
    recorded: Row,
    note: Callable[[Row], None],
    placement: Placement,
) -> None:
    def noted(rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            note(row)
            yield row

    if not (path := destination.path):
        destination.write(noted(all_rows(stage, placement)))
        return
    with resumed(stage, destination, placement) as (rows, spool):
        for row in rows:
            note(row)
        destination.publish(spool, lambda: write_sidecar(path, recorded))
