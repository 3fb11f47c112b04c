"""The facade for scoring."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import overload

from ctxrewrite import defaults
from ctxrewrite.errors import RowError
from ctxrewrite.metrics.cache import ChunkCache
from ctxrewrite.metrics.metric import Metric
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.metrics.registry import METRICS
from ctxrewrite.metrics.rescoring import cleared, with_added_columns_marked, with_own_columns_kept
from ctxrewrite.metrics.selection import MetricSpecs, metrics_for, metrics_named, with_parts
from ctxrewrite.metrics.signatures import signatures_of
from ctxrewrite.records import Example, PlacedRow, Row, fault_of, flags_of, id_of
from ctxrewrite.tables import Rows, Table, as_table
from ctxrewrite.tables.frames import Records
from ctxrewrite.tables.stage import Stage
from ctxrewrite.text.sentences import within

_CHUNK_ROWS = 256


@dataclass(frozen=True)
class Scorer(ScoreOptions):
    """Scores rewrites. Each model is a Hub id, `id@revision` or a folder, and loads on first use.

    Args:
        metrics: One or several of: the name of a metric or set, a function (see `metric`), a
            `Metric`, or the address of either as `FILE.py:NAME` or `MODULE:NAME`.
        context_window: How many of the latest turns or sentences to use; by default all.
        alpha: The weight of `bertscore` in `ctxsimfit`.
        bertscore_model, nsp_model, sbert_model: The models of those metrics.
        bertscore_layer: By default the one that BERTScore's authors chose, or else the last.
        rescale: Rescale BERTScore so that unrelated sentences score about 0.
        language_model: For `perplexity` and `coherence`.
        entailment_model: A second opinion for `meaning`: does the rewrite imply the source?
        support_model: Another: do the context and source imply the rewrite?
        amr_model: An amrlib parser's folder, for rows that have no graphs.
        wordnet: WordNet's folder, if it is not where Debian or NLTK put it.
        styles: Folders of your own styles, which rows can then name in `target_style`.
        style_models: Classifiers to average in place of the judge: `ID`, `ID=LABEL,LABEL`, or
            `paper`.
        rubric_model: The chat model that grades `rubric`: one to run here, an `Endpoint`, or your
            own back end.
        rubric: What earns each grade from 1 to 5, in place of the built-in rubric.
        rubric_cache: Whether to keep that model's replies in the usual file, or a file's path.
        precision: `exact` for float32, or `fast`.
        device: `auto`, `cpu`, `cuda`, `cuda:N` or `mps`.
        allow_pickle: Load pickled weights, which can run code.
        on_progress: Is called with a `Progress` as work or a download goes on.

    Raises:
        SettingError: A metric is unknown or cannot be loaded, or a setting cannot work.
    """

    metrics: MetricSpecs = defaults.METRICS

    def __post_init__(self) -> None:
        super().__post_init__()
        self.chosen()  # A wrong name fails now, not mid-run.

    def chosen(self) -> list[Metric]:
        """The metrics asked for, with each set's members in its place. This loads no model."""
        return metrics_named(self.metrics, self)

    @property
    def signatures(self) -> dict[str, str]:
        """Each metric's, by name. Two scores with one are comparable. This loads the models."""
        return signatures_of(with_parts(self.chosen()), self)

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
    def score(self, rewrite: Rows, *, to: str | None = None) -> Records: ...

    def score(
        self,
        rewrite: str | Rows,
        *,
        source: str | None = None,
        context: str | Sequence[str] | None = None,
        reference: str | Sequence[str] | None = None,
        kind: str | None = None,
        to: str | None = None,
    ) -> Row | Records:
        """Score one rewrite, or rows.

        Args:
            rewrite: A string, or rows: dicts, records, a data frame, a `Dataset` or a table.
            source: What was rewritten. With rows, this and the next four set a whole column.
            context: What came before: a string, or turns or sentences, oldest first.
            reference: A string or a list of them, for the `_ref` metrics.
            kind: `conversation` or `document`.
            to: The target style's name or folder.

        Returns:
            The row, or a list of them that has `to_pandas` and `to_polars`. Each gains a column for
            each metric, and `flags`. Among rows, one that cannot be used gets a `fault`.

        Raises:
            InputError: A metric that was named lacks a column, or the one rewrite cannot be used.
            SettingError, ModelError: The device, a setting or a model cannot work.
            EndpointError: `rubric`'s server cannot go on.
        """
        cells = {"context": context, "kind": kind, "source": source, "reference": reference}
        given = {column: cell for column, cell in cells.items() if cell is not None}
        if not isinstance(rewrite, str):
            scoring = self.stream(as_table(rewrite).with_cells(**given), to=to)
            own = [metric for metric in scoring.metrics if metric.name not in METRICS]
            return Records(scoring, signatures_of(own, self))
        (row,) = self.stream([PlacedRow(given | {"rewrite": rewrite}, "the text")], to=to)
        if "fault" in row:
            raise RowError(row["fault"])
        return row

    def stream(self, rows: Rows, *, to: str | None = None) -> "Scoring":
        """Score rows as they are read, in constant memory.

        Args:
            rows, to: As for `score`.

        Returns:
            An iterable of `score`'s rows. A missing column raises `InputError` at once, and its
            other errors come as it is iterated over.
        """
        table, options = with_added_columns_marked(as_table(rows)), self.knowing(to)
        if to is not None:
            table = table.with_cells(target_style=self.catalog.name_for(to))
        return Scoring(table, metrics_for(table, self.metrics, options), options)


@dataclass(frozen=True)
class Scoring(Stage):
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

    def portable(self) -> Callable[[], Stage]:
        options = self.options.portable()
        # A user's metric travels whole, since a worker may lack the file that it came from.
        specs = [each.name if each.name in METRICS else each for each in self.metrics]
        return lambda: Scoring(as_table([]), metrics_named(specs, options), options)

    def process(self, chunk: Sequence[PlacedRow]) -> Iterator[Row]:
        checked = [_checked(row) for row in chunk]
        window = self.options.context_window
        examples = [within(each, window) for each in checked if isinstance(each, Example)]
        memo = ChunkCache()
        columns = {metric.name: iter(metric.score(examples, memo)) for metric in self.metrics}
        for row, example in zip(chunk, checked, strict=True):
            row = with_own_columns_kept(row, columns)
            if isinstance(example, RowError):
                yield row | dict.fromkeys(columns) | fault_of(row, example)
                continue
            row = cleared(row, example, columns)
            scores = {name: next(column) for name, column in columns.items()}
            flags = flags_of(row, (flag for score in scores.values() for flag in score.flags))
            values = {name: score.value for name, score in scores.items()}
            yield {"id": None} | row | {"id": id_of(row, example)} | values | {"flags": flags}


def _checked(row: PlacedRow) -> Example | RowError:
    try:
        return Example.from_row(row)
    except RowError as error:
        return error
