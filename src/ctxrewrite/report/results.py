"""What every form of a report shows: systems by metrics, for all rows and group by group."""

from collections.abc import Sequence
from dataclasses import dataclass

from ctxrewrite.analysis.columns import ScoreColumn
from ctxrewrite.analysis.comparison import Comparison, compare, correct
from ctxrewrite.analysis.pairing import left_out
from ctxrewrite.analysis.scores import ScoredRow, grouped_by_system
from ctxrewrite.stats.means import Correction

ALL_ROWS = "all rows"
BETTER, WORSE = "*", "†"


@dataclass(frozen=True, slots=True)
class Block:
    """The systems compared on one group of rows."""

    group: str
    systems: dict[str, list[ScoredRow]]
    comparisons: dict[str, Comparison]
    """By metric, for those that have any score here."""
    notes: list[str]

    def share_not_ok(self, system: str) -> float:
        return sum(not row.ok for row in self.systems[system]) / len(self.systems[system])


@dataclass(frozen=True, slots=True)
class Method:
    """How systems are compared."""

    baseline: str | None
    correction: Correction
    seed: int

    def blocks(
        self, rows: Sequence[ScoredRow], columns: Sequence[ScoreColumn], groups: Sequence[str]
    ) -> list[Block]:
        """A block for each distinct one of the rows' `groups`. Their tests are one family."""
        systems = list(grouped_by_system(rows))
        members: dict[str, list[ScoredRow]] = {}
        for row, group in zip(rows, groups, strict=True):
            members.setdefault(group, []).append(row)
        blocks = [self._block(group, own, columns, systems) for group, own in members.items()]
        correct([each for b in blocks for each in b.comparisons.values()], self.correction)
        return blocks

    def mark(self, comparison: Comparison, system: str) -> str:
        if self.baseline is None:
            return BETTER * comparison.beats_all(system)
        is_worse = comparison.beats(self.baseline, system)
        return WORSE if is_worse else BETTER * comparison.beats(system, self.baseline)

    def _block(
        self, group: str, rows: list[ScoredRow], columns: Sequence[ScoreColumn], systems: list[str]
    ) -> Block:
        rows.sort(key=lambda row: systems.index(row.system))
        found = [compare(rows, c, baseline=self.baseline, seed=self.seed) for c in columns]
        scored = {each.column.name: each for each in found if each.means}
        notes = left_out((each.pairing for each in found), systems)
        return Block(group, grouped_by_system(rows), scored, notes)


@dataclass(frozen=True, slots=True)
class Results:
    title: str
    method: Method
    overall: Block
    breakdowns: dict[str, list[Block]]
    """By the column that makes the groups."""
    notes: list[str]
    """On the rows as a whole. A block has its own too."""

    @property
    def columns(self) -> list[ScoreColumn]:
        return [each.column for each in self.overall.comparisons.values()]

    @property
    def blocks(self) -> list[Block]:
        return [self.overall, *(block for blocks in self.breakdowns.values() for block in blocks)]


def is_bold(comparison: Comparison, system: str) -> bool:
    return len(comparison.means) > 1 and system in comparison.pairing.best
