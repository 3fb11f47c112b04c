"""What a report shows of a study."""

from collections.abc import Sequence
from dataclasses import dataclass

from ctxrewrite.analysis.columns import ScoreColumn
from ctxrewrite.analysis.meta_evaluation import MEAN_OF_TASKS, judged_correlations
from ctxrewrite.analysis.preferences import analyze_judgments, analyze_raters
from ctxrewrite.analysis.scores import ScoredRow
from ctxrewrite.analysis.votes import ALL_TASKS
from ctxrewrite.records import Row
from ctxrewrite.tables import Rows, Table
from ctxrewrite.tables.judgments import Dimension, Judgments, read_judgments


@dataclass(frozen=True, slots=True)
class HumanResults:
    preferences: list[Row]
    raters: list[Row]
    correlations: list[Row]

    @property
    def are_simulated(self) -> bool:
        return any(row.get("simulated") for row in self.preferences)

    @property
    def contests(self) -> dict[tuple[str, str], dict[str, list[Row]]]:
        """For each two systems, each task's rows."""
        found: dict[tuple[str, str], dict[str, list[Row]]] = {}
        for row in self.preferences:
            found.setdefault(_systems(row), {}).setdefault(row["task"], []).append(row)
        return found

    def correlation_tables(self, systems: tuple[str, str]) -> dict[str, dict[str, dict[str, Row]]]:
        """By task, metric and dimension."""
        found: dict[str, dict[str, dict[str, Row]]] = {}
        for row in self.correlations:
            if _systems(row) == systems and row["alpha"] is None:
                of_task = found.setdefault(row["task"], {})
                of_task.setdefault(row["metric"], {})[row["dimension"]] = row
        return dict(sorted(found.items(), key=lambda item: item[0] != MEAN_OF_TASKS))

    def alpha_curves(self, systems: tuple[str, str]) -> dict[str, list[tuple[float, float]]]:
        """Spearman with overall fit at each alpha, for each task."""
        found: dict[str, list[tuple[float, float]]] = {}
        for row in self.correlations:
            is_wanted = _systems(row) == systems and row["dimension"] == Dimension.FIT
            if is_wanted and None not in (row["alpha"], row["spearman"]):
                found.setdefault(row["task"], []).append((row["alpha"], row["spearman"]))
        of_tasks = {t: c for t, c in found.items() if t not in (ALL_TASKS, MEAN_OF_TASKS)}
        return of_tasks or found


def people_of(
    table: Table,
    columns: Sequence[ScoreColumn],
    rows: Sequence[ScoredRow],
    judgments: Rows | Judgments,
) -> HumanResults:
    read = read_judgments(judgments)
    correlations = judged_correlations(table, columns, rows, read)
    return HumanResults(analyze_judgments(read), analyze_raters(read), correlations)


def _systems(row: Row) -> tuple[str, str]:
    return row["system_a"], row["system_b"]
