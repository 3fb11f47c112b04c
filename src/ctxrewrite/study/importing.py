"""Add to a study the judgments that were collected elsewhere."""

import logging
import sqlite3
from collections import Counter
from dataclasses import dataclass, replace

from ctxrewrite.errors import InputError
from ctxrewrite.study.mturk import is_results_file, judgments_in_results
from ctxrewrite.study.study import Study
from ctxrewrite.tables import Rows, as_table
from ctxrewrite.tables.judgments import Judgment, read_judgments

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Imported:
    added: int
    known: int
    rejected: int
    left_out: int


def import_judgments(study: Study, rows: Rows) -> Imported:
    """Add to a study the judgments that were collected elsewhere. Doing so twice adds nothing.

    Args:
        study: Where they go.
        rows: A judgments table, or a Mechanical Turk results file.

    Returns:
        How many were `added`, `known` already, `rejected`, or `left_out` as unusable, conflicting
        or of other pairs.

    Raises:
        InputError: A column is not there, or no judgment is of this study's pairs.
        OutputError: The study cannot be written.
    """
    table, rejected = as_table(rows), set()
    if is_results_file(table):
        judged = list(judgments_in_results(study, table))
        rejected = {(row["id"], str(row["rater"]).strip()) for row in judged if row.get("rejected")}
        table = replace(table, columns=(), open_rows=judged.__iter__)
    read = read_judgments(table)
    systems = (study.settings.system_a, study.settings.system_b)
    numbers = {pair.id: number for number, pair in study.pairs.items()}
    turned = [j.swapped if j.system_b == systems[0] else j for j in read.rows if j.choice]
    ours = [j for j in turned if (j.system_a, j.system_b) == systems and j.id in numbers]
    if not ours:
        raise InputError(
            f"{table.name} judges none of this study's pairs of {' and '.join(systems)}; "
            "check the file"
        )
    if len(ours) < len(turned):
        log.warning("%d judgments are of other pairs, and were left out.", len(turned) - len(ours))
    outcomes = Counter[str]()
    with study.database.transaction() as sql:
        for each in ours:
            outcomes[_store(sql, numbers[each.id], each, (each.id, each.rater) in rejected)] += 1
    if conflicts := outcomes["conflicting"]:
        log.warning("%d judgments differ from those that the study has, which stay.", conflicts)
    left_out = len(read.faults) + len(turned) - len(ours) + conflicts
    return Imported(outcomes["added"], outcomes["known"], outcomes["rejected"], left_out)


def _store(sql: sqlite3.Connection, pair: int, judgment: Judgment, is_rejected: bool) -> str:
    """A rejection stands, whether it comes now, came earlier or came from `Study.exclude`."""
    key = [pair, judgment.rater]
    sql.execute("INSERT OR IGNORE INTO raters (name) VALUES (?)", key[1:])
    (is_excluded,) = sql.execute("SELECT excluded FROM raters WHERE name = ?", key[1:]).fetchone()
    verdict = "rejected" if is_rejected or is_excluded else "done"
    by_exclusion = is_excluded and not is_rejected
    sql.execute(
        "INSERT INTO assignments VALUES (?, ?, ?, ?, NULL, ?, ?) ON CONFLICT DO UPDATE SET "
        "state = excluded.state, shown_first = excluded.shown_first, seconds = excluded.seconds, "
        "by_exclusion = excluded.by_exclusion WHERE state NOT IN ('done', 'rejected') OR ?",
        [*key, verdict, judgment.shown_first, judgment.seconds, by_exclusion, is_rejected],
    )
    is_new = sql.execute(
        "INSERT OR IGNORE INTO answers VALUES (?, ?, ?, ?, ?)",
        [*key, judgment.dimension, judgment.choice, judgment.simulated],
    ).rowcount
    state, choice = sql.execute(
        "SELECT state, choice FROM answers JOIN assignments USING (pair, rater) "
        "WHERE pair = ? AND rater = ? AND dimension = ?",
        [*key, judgment.dimension],
    ).fetchone()
    if state == "rejected":
        return "rejected"
    return "added" if is_new else "known" if choice == judgment.choice else "conflicting"
