"""Each system's mean scores, on the examples that all systems have."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from ctxrewrite.analysis.columns import ScoreColumn, ScoreTable
from ctxrewrite.analysis.pairing import Pairing, left_out
from ctxrewrite.analysis.scores import Entry, ScoredRow, ScoreReader, by_example
from ctxrewrite.errors import RowError
from ctxrewrite.metrics.metric import Pooled
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.metrics.registry import METRICS
from ctxrewrite.metrics.selection import MetricSpecs
from ctxrewrite.records import Example, PlacedRow, Row
from ctxrewrite.tables import Rows
from ctxrewrite.tables.frames import Records
from ctxrewrite.tables.identity import Subject
from ctxrewrite.tables.scratch import temporary_database

_Tallies = dict[str, Sequence[float]]


@dataclass(frozen=True, slots=True)
class SystemSummary:
    system: str
    rows: int
    share_not_ok: float
    means: dict[str, float | None]
    """Each metric's mean, and figures such as `corpus_bleu` and `style_accuracy`."""
    counts: dict[str, int]
    """How many examples each is of."""


@dataclass(frozen=True, slots=True)
class Summary:
    systems: list[SystemSummary]
    unpaired: list[str]
    """Metrics for which no example has a score in every system, so each mean is of its own."""
    chosen_by: list[str]
    """Metrics that picked some of the rewrites, and so flatter them."""
    best: dict[str, list[str]] = field(default_factory=dict)
    """For each metric, the systems with the best mean; none if it is unpaired."""
    notes: list[str] = field(default_factory=list)
    """What was left out or averaged, and why."""

    @property
    def rows(self) -> Records:
        """A row for each system, with a column for each mean."""
        return Records(
            {"system": each.system, "rows": each.rows, "share_not_ok": each.share_not_ok}
            | each.means
            for each in self.systems
        )


def summarize(
    rows: Rows, *, metrics: MetricSpecs = (), lower_is_better: str | Sequence[str] = ()
) -> Summary:
    """Summarize scored rows by `system`, in constant memory.

    A mean is of the examples that have a score in every system, so failing hard rows gains
    nothing. Rows that repeat an example are averaged first.

    Args:
        rows: Dicts, records, a data frame or a table.
        metrics: Columns, sets or your own metrics; by default every known metric that is there.
        lower_is_better: Columns from other tools in which lower is better.

    Returns:
        `rows`, one of means for each system; the same with their counts in `systems`; the `best`
        systems by metric; the metrics that are `unpaired`, or that rewrites were `chosen_by`; and
        `notes` on what was left out.

    Raises:
        InputError: A column that is named is not there.
    """
    source = ScoreTable(rows, lower_is_better, streaming=True)
    columns = source.chosen(metrics)
    pooled = {c.name: METRICS[c.name](ScoreOptions()).pooled for c in columns if c.name in METRICS}
    with temporary_database() as database:
        aggregator = ScoreAggregator(database, columns, pooled)
        for row in source.table:
            aggregator.add(row)
        summary = aggregator.summary()
    summary.notes.extend(source.notes)
    return summary


class ScoreAggregator:
    """Scores as they go by, kept in a temporary database so that memory stays flat."""

    def __init__(
        self,
        database: sqlite3.Connection,
        columns: Sequence[ScoreColumn],
        pooled: Mapping[str, Pooled | None],
    ) -> None:
        self._columns = columns
        self._pooled = {name: each for name, each in pooled.items() if each}
        self._reader = ScoreReader(columns)
        self._scored: dict[str, set[str]] = {}
        """The metrics that each system has any score for."""
        self._added = 0
        self._database = database
        database.execute("CREATE TABLE entries (id TEXT, json TEXT)")

    def add(self, row: Row) -> None:
        self._added += 1
        placed = row if isinstance(row, PlacedRow) else PlacedRow(row, f"row {self._added}")
        entry = self._reader.read(placed)
        self._scored.setdefault(entry.system, set()).update(entry.scores)
        stored = [json.dumps(entry.subject.id), json.dumps([*entry, self._tallies(placed, entry)])]
        self._database.execute("INSERT INTO entries VALUES (?, ?)", stored)

    def summary(self) -> Summary:
        scored: dict[str, set[str]] = {}
        for given, metrics in self._scored.items():
            scored.setdefault(self._reader.systems.named(given), set()).update(metrics)
        pairings = {
            column.name: Pairing(column, [s for s in scored if column.name in scored[s]])
            for column in self._columns
        }
        counts, failures = Counter[str](), Counter[str]()
        totals: dict[tuple[str, str, bool], np.ndarray] = {}
        for rows, tallies in self._namesakes():
            counts.update(row.system for row in rows)
            failures.update(row.system for row in rows if not row.ok)
            for name, pairing in pairings.items():
                is_shared = {key: pairing.add(each) for key, each in by_example(rows, name).items()}
                for row, of_row in zip(rows, tallies, strict=True):
                    if name in of_row:
                        key = name, row.system, is_shared[row.id]
                        totals[key] = totals.get(key, 0) + np.array([1, *of_row[name]])

        def of(system: str) -> SystemSummary:
            found = SystemSummary(system, counts[system], failures[system] / counts[system], {}, {})
            for name, pairing in pairings.items():
                found.means[name] = pairing.means.get(system)
                found.counts[name] = pairing.count(system)
                if pooled := self._pooled.get(name):
                    count, *sums = totals.get(
                        (name, system, pairing.is_paired), np.zeros(1)
                    ).tolist()
                    found.means[pooled.name] = pooled.from_totals(sums) if count else None
                    found.counts[pooled.name] = int(count)
            return found

        return Summary(
            systems=list(map(of, scored)),
            unpaired=[name for name, pairing in pairings.items() if not pairing.is_paired],
            chosen_by=sorted(self._reader.choosers & pairings.keys()),
            best={name: pairing.best for name, pairing in pairings.items()},
            notes=[*left_out(pairings.values(), list(scored)), *self._reader.notes],
        )

    def _tallies(self, row: Row, entry: Entry) -> _Tallies:
        found = {}
        for name in self._pooled.keys() & entry.scores.keys():
            with suppress(RowError):
                if tally := self._pooled[name].tally(Example.from_row(row), entry.scores[name]):
                    found[name] = tally
        return found

    def _namesakes(self) -> Iterator[tuple[list[ScoredRow], list[_Tallies]]]:
        """The rows of one id at a time."""
        stored = self._database.execute("SELECT id, json FROM entries ORDER BY id, rowid")
        for _, alike in groupby(stored, lambda cells: cells[0]):
            loaded = [json.loads(text) for _, text in alike]
            entries = [Entry(Subject(*subject), *rest) for subject, *rest, _ in loaded]
            yield self._reader.settle(entries), [tallies for *_, tallies in loaded]
