"""Scored rows, held so that systems can be compared example by example."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from ctxrewrite.analysis.columns import ScoreColumn, ScoreTable, problem_in
from ctxrewrite.records import PlacedRow, is_ok, number_in
from ctxrewrite.tables.identity import Examples, Subject, Systems, subject_of


@dataclass(frozen=True, slots=True)
class ScoredRow:
    id: str
    """The key of its example."""
    system: str
    ok: bool
    scores: dict[str, float]
    """Only those that it has."""


class Entry(NamedTuple):
    """A row as it is read, before the other rows have settled its example and system."""

    subject: Subject
    system: str
    ok: bool
    scores: dict[str, float]


@dataclass(frozen=True, slots=True)
class Scores:
    rows: list[ScoredRow]
    """In the table's order."""
    notes: list[str]


class ScoreReader:
    """Reads in two steps, so that entries can wait on disk in between."""

    def __init__(self, columns: Sequence[ScoreColumn]) -> None:
        self._columns = columns
        self._headers = [column.header for column in columns]
        self._examples, self.systems = Examples(), Systems()
        self.choosers: set[str] = set()
        self._first_fault = ""
        self._faults = self._repeats = 0

    def read(self, row: PlacedRow) -> Entry:
        if problem := problem_in(row, self._headers):
            self._faults += 1
            self._first_fault = self._first_fault or f"{row.place}: {problem}"
        if row.get("chosen_by"):
            self.choosers.add(str(row["chosen_by"]))
        numbers = {each.name: number_in(row.get(each.header)) for each in self._columns}
        scores = {} if row.problem else {name: n for name, n in numbers.items() if n is not None}
        return Entry(subject_of(row), self.systems.add(row), is_ok(row) and not row.problem, scores)

    def settle(self, entries: Sequence[Entry], beside: Sequence[Subject] = ()) -> list[ScoredRow]:
        """Entries with one id must come in one call. `beside` are those of a table to pair with."""
        keys = self._examples.keys([*(entry.subject for entry in entries), *beside])
        rows = [
            ScoredRow(key, self.systems.named(entry.system), entry.ok, entry.scores)
            for entry, key in zip(entries, keys, strict=False)
        ]
        times = Counter((row.id, row.system) for row in rows if row.scores)
        self._repeats += times.total() - len(times)
        return rows

    @property
    def notes(self) -> list[str]:
        notes = [*self._examples.notes, *self.systems.notes]
        if self._repeats:
            notes.append(
                f"Rows that repeat a system's example are averaged ({self._repeats:,} repeats)."
            )
        if self._faults:
            notes.append(
                f"Cells that cannot be read count as unscored, in {self._faults:,} of the rows, "
                f"the first at {self._first_fault}."
            )
        return notes + [
            f"Some rewrites were chosen by {chooser}, so it and its parts flatter those systems."
            for chooser in sorted(self.choosers)
        ]


def read_scores(
    source: ScoreTable, columns: Sequence[ScoreColumn], beside: Iterable[PlacedRow] = ()
) -> Scores:
    reader = ScoreReader(columns)
    rows = reader.settle(list(map(reader.read, source.table)), list(map(subject_of, beside)))
    return Scores(rows, [*source.notes, *reader.notes])


def grouped_by_system(rows: Iterable[ScoredRow]) -> dict[str, list[ScoredRow]]:
    found: dict[str, list[ScoredRow]] = {}
    for row in rows:
        found.setdefault(row.system, []).append(row)
    return found


def by_example(rows: Iterable[ScoredRow], metric: str) -> dict[str, dict[str, float]]:
    """Every example's score from each system that has one. Repeats are averaged."""
    found: dict[str, dict[str, list[float]]] = {}
    for row in rows:
        of_example = found.setdefault(row.id, {})
        if metric in row.scores:
            of_example.setdefault(row.system, []).append(row.scores[metric])
    return {
        example: {system: fmean(scores) for system, scores in systems.items()}
        for example, systems in found.items()
    }
