"""The facade for scoring."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import overload

from ctxrewrite import defaults
from ctxrewrite.errors import RowError
from ctxrewrite.metrics.memo import Memo
from ctxrewrite.metrics.metric import Metric, describe
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.metrics.rescoring import cleared
from ctxrewrite.metrics.selection import metrics_for, metrics_named, with_parts
from ctxrewrite.records import Example, PlacedRow, Row, fault_of, flags_of, id_of, names_in
from ctxrewrite.tables import Rows, Table, as_table
from ctxrewrite.tables.work import Process, Work
from ctxrewrite.text.sentences import within
from ctxrewrite.version import __version__

_CHUNK_ROWS = 256


@dataclass(frozen=True)
class Scorer(ScoreOptions):
    """Scores rewrites by the metrics and sets named. `ScoreOptions` lists its settings."""

    metrics: str | Sequence[str] = defaults.METRICS

    def __post_init__(self) -> None:
        super().__post_init__()
        metrics_named(names_in(self.metrics), self)  # A wrong name fails now, not mid-run.

    @property
    def signatures(self) -> dict[str, str]:
        """Two scores with one signature are comparable. This loads the models."""
        return signatures_of(with_parts(metrics_named(names_in(self.metrics), self)), self)

    @overload
    def score(
        self,
        rewrite: str,
        *,
        source: str | None = None,
        context: str | Sequence[str] | None = None,
        reference: str | Sequence[str] | None = None,
        kind: str | None = None,
        to: str | None = None,
    ) -> Row: ...

    @overload
    def score(self, rewrite: Rows, *, to: str | None = None) -> list[Row]: ...

    def score(
        self,
        rewrite: str | Rows,
        *,
        source: str | None = None,
        context: str | Sequence[str] | None = None,
        reference: str | Sequence[str] | None = None,
        kind: str | None = None,
        to: str | None = None,
    ) -> Row | list[Row]:
        """Score one rewrite, or rows: dicts, records or a data frame.

        Each row comes back with a column for each metric, and `flags`.
        """
        cells = {"context": context, "kind": kind, "source": source, "reference": reference}
        given = {column: cell for column, cell in cells.items() if cell is not None}
        if not isinstance(rewrite, str):
            return list(self.stream(as_table(rewrite).with_cells(**given), to=to))
        (row,) = self.stream([PlacedRow(given | {"rewrite": rewrite}, "the text")], to=to)
        if "fault" in row:
            raise RowError(row["fault"])
        return row

    def stream(self, rows: Rows, *, to: str | None = None) -> "Scoring":
        """Score rows as they are read, in constant memory."""
        table, options = as_table(rows), self.knowing(to)
        if to is not None:
            table = table.with_cells(target_style=self.catalog.name_for(to))
        return Scoring(table, metrics_for(table, names_in(self.metrics), options), options)


@dataclass(frozen=True)
class Scoring(Work):
    """Rows that are scored as they are iterated over, and the metrics chosen for them."""

    table: Table
    metrics: Sequence[Metric]
    options: ScoreOptions
    activity = "Scoring"

    @property
    def signatures(self) -> dict[str, str]:
        return signatures_of(self.metrics, self.options)

    @property
    def settings(self) -> Row:
        return {"signatures": self.signatures}

    @property
    def chunk_rows(self) -> int:
        return _CHUNK_ROWS

    def portable(self) -> Callable[[], Process]:
        options, names = self.options.portable(), [metric.name for metric in self.metrics]
        return lambda: Scoring(as_table([]), metrics_named(names, options), options).process

    def process(self, chunk: Sequence[PlacedRow]) -> Iterator[Row]:
        checked = [_checked(row) for row in chunk]
        window = self.options.context_window
        examples = [within(each, window) for each in checked if isinstance(each, Example)]
        memo = Memo()
        columns = {metric.name: iter(metric.score(examples, memo)) for metric in self.metrics}
        for row, example in zip(chunk, checked, strict=True):
            if isinstance(example, RowError):
                yield row | dict.fromkeys(columns) | fault_of(row, example)
                continue
            row = cleared(row, example, columns)
            scores = {name: next(column) for name, column in columns.items()}
            flags = flags_of(row, (flag for score in scores.values() for flag in score.flags))
            values = {name: score.value for name, score in scores.items()}
            yield {"id": None} | row | {"id": id_of(row, example)} | values | {"flags": flags}


def signatures_of(metrics: Sequence[Metric], options: ScoreOptions) -> dict[str, str]:
    shared = {"window": options.context_window or "all", "version": __version__}
    return {m.name: f"{m.name}|{describe({**m.settings(), **shared})}" for m in metrics}


def _checked(row: PlacedRow) -> Example | RowError:
    try:
        return Example.from_row(row)
    except RowError as error:
        return error
