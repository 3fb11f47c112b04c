"""A study as its owner sees it: settings, pairs, progress and judgments."""

import json
import logging
import os
import secrets
import sqlite3
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Self

from ctxrewrite.errors import SettingError
from ctxrewrite.records import Row, digest
from ctxrewrite.study.database import Database
from ctxrewrite.study.pairs import Pair
from ctxrewrite.study.questions import Trial
from ctxrewrite.tables.frames import Records
from ctxrewrite.tables.judgments import Choice, Dimension

log = logging.getLogger(__name__)

_JUDGMENTS = """
SELECT id, rater, dimension, choice, task, seconds, shown_first, simulated
FROM answers JOIN assignments USING (pair, rater) JOIN pairs ON number = pair
WHERE state = 'done' ORDER BY pair, answers.rowid
"""
_TASKS = """
SELECT task, count(*), sum(ratings >= :wanted), sum(ratings)
FROM (
    SELECT task,
        (SELECT count(*) FROM assignments WHERE pair = number AND state = 'done') AS ratings
    FROM pairs
)
GROUP BY task
"""
_RATERS = """
SELECT name,
    CASE WHEN excluded THEN 'excluded' WHEN consented_at IS NULL THEN 'imported'
        ELSE coalesce(outcome, 'under-way') END,
    from_prolific,
    (SELECT group_concat(task || ': ' || iif(passed, 'passed', 'failed'), ', ')
     FROM qualifications WHERE rater = name),
    (SELECT count(*) FROM assignments WHERE rater = name AND (state = 'done' OR by_exclusion)),
    (SELECT count(*) FROM assignments WHERE rater = name AND state = 'skipped'),
    (SELECT round(total(seconds), 1) FROM assignments WHERE rater = name),
    iif(excluded, NULL, token)
FROM raters ORDER BY rowid
"""
_OF_A_RATER = ("rater", "status", "from_prolific", "qualification", "rated", "skipped", "seconds")

new_token = partial(secrets.token_urlsafe, 18)


@dataclass(frozen=True, slots=True)
class StudySettings:
    system_a: str
    system_b: str
    raters_per_pair: int
    pairs_per_rater: int | None
    completion_code: str | None
    consent: str | None
    """The owner's own words, shown beside the usual ones."""
    screen_out_code: str | None = None
    """For those who fail the test."""
    invitation: str = field(default_factory=new_token, repr=False)
    owner_token: str = field(default_factory=new_token, repr=False)
    shuffle_seed: str = field(default_factory=new_token, repr=False)
    """Secret, or a rater could work out the sides."""

    def shown_first(self, rater: str, pair: Pair) -> Choice:
        return Choice.A if digest(self.shuffle_seed, rater, pair.id)[0] % 2 else Choice.B


class Study:
    """The file that `create_study` made. Use it in a `with`, or `close` it.

    Any method raises `OutputError` if the file can no longer be used.

    Args:
        path: The file. One from an earlier release is upgraded.
        faults: Why rows were left out, if `create_study` has just made it. It is an attribute too.

    Raises:
        InputError: There is no study there, or it comes from a newer release.
    """

    def __init__(self, path: str | os.PathLike[str], faults: Sequence[str] = ()) -> None:
        self.faults = faults
        self.database = Database(Path(path))
        with self.database.transaction() as sql:
            (held,) = sql.execute("SELECT json FROM settings").fetchone()
            pairs = sql.execute("SELECT number, json FROM pairs").fetchall()
            trials = sql.execute("SELECT task, pair, answers FROM trials ORDER BY rowid").fetchall()
        self.settings = StudySettings(**json.loads(held))
        self.pairs = {number: Pair(**json.loads(pair)) for number, pair in pairs}
        self.trials: dict[str, list[Trial]] = {}
        for task, pair, answers in trials:
            right = {Dimension(name): Choice(c) for name, c in json.loads(answers).items()}
            self.trials.setdefault(task, []).append(Trial(Pair(**json.loads(pair)), right))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the file."""
        self.database.close()

    def judgments(self) -> Records:
        """A row for each answer that counts."""
        systems = {"system_a": self.settings.system_a, "system_b": self.settings.system_b}
        columns = ("rater", "dimension", "choice", "task", "seconds", "shown_first")
        with self.database.transaction() as sql:
            return Records(
                {"id": example, **systems, **dict(zip(columns, cells, strict=True))}
                | ({"simulated": True} if simulated else {})
                for example, *cells, simulated in sql.execute(_JUDGMENTS)
            )

    def exclude(self, rater: str, *others: str) -> int:
        """Stop counting raters, turn them away, and return their pairs to the pool.

        Args:
            rater, others: Their names, as `raters` gives them.

        Returns:
            How many pairs they had rated.

        Raises:
            SettingError: A name is unknown, and so nobody is excluded.
        """
        with self.database.transaction() as sql:
            names = self._known(sql, [rater, *others])
            sql.executemany("UPDATE raters SET excluded = 1 WHERE name = ?", names)
            sql.executemany("DELETE FROM assignments WHERE rater = ? AND state = 'open'", names)
            return sql.executemany(
                "UPDATE assignments SET state = 'rejected', by_exclusion = 1 "
                "WHERE rater = ? AND state = 'done'",
                names,
            ).rowcount

    def reinstate(self, rater: str, *others: str) -> int:
        """Undo `exclude`. A pair that others have rated since then has a rating to spare.

        Args:
            rater, others: Their names, as `raters` gives them.

        Returns:
            How many rated pairs count again.

        Raises:
            SettingError: A name is unknown, and so nobody is reinstated.
        """
        with self.database.transaction() as sql:
            names = self._known(sql, [rater, *others])
            sql.executemany(  # Version 1 took an excluded rater's token away.
                "UPDATE raters SET excluded = 0, "
                "token = coalesce(token, iif(consented_at IS NULL, NULL, ?)) WHERE name = ?",
                [(new_token(), name) for (name,) in names],
            )
            return sql.executemany(
                "UPDATE assignments SET state = 'done', by_exclusion = 0 "
                "WHERE rater = ? AND by_exclusion",
                names,
            ).rowcount

    def set_codes(
        self, *, completion_code: str | None = None, screen_out_code: str | None = None
    ) -> None:
        """Store the codes that are given, since a platform often issues them late.

        Args:
            completion_code: For raters who finish.
            screen_out_code: For those who fail the test.
        """
        given = {"completion_code": completion_code, "screen_out_code": screen_out_code}
        codes: Row = {name: code.strip() for name, code in given.items() if code is not None}
        self.settings = replace(self.settings, **codes)
        with self.database.transaction() as sql:
            sql.execute("UPDATE settings SET json = ?", [json.dumps(asdict(self.settings))])
        if not self.settings.completion_code:
            log.warning(
                "The study has no completion code, so paid raters cannot prove that they finished; "
                "give `study serve` a --completion-code."
            )

    def raters(self) -> Records:
        """A row for each rater, with their `status` and how much they did, and no secret."""
        return Records(
            {name: row[name] for name in _OF_A_RATER} for row in self.progress()["raters"]
        )

    def progress(self) -> dict[str, list[Row]]:
        """A row for each of the `tasks`, and for each of the `raters` with their secret `token`."""
        with self.database.transaction() as sql:
            tasks = sql.execute(_TASKS, {"wanted": self.settings.raters_per_pair}).fetchall()
            raters = _named((*_OF_A_RATER, "token"), sql.execute(_RATERS).fetchall())
        return {
            "tasks": _named(("task", "pairs", "complete", "ratings"), tasks),
            "raters": [row | {"from_prolific": bool(row["from_prolific"])} for row in raters],
        }

    def _known(self, sql: sqlite3.Connection, raters: Sequence[str]) -> list[tuple[str]]:
        known = {name for (name,) in sql.execute("SELECT name FROM raters")}
        if unknown := [name for name in raters if name not in known]:
            raise SettingError(
                f"{self.database.path} has no rater {unknown[0]!r}, so nothing was changed; "
                "`study raters` lists them"
            )
        return [(name,) for name in raters]


def write_study(
    path: Path, settings: StudySettings, pairs: Sequence[Pair], trials: Sequence[Trial]
) -> None:
    database = Database(path, is_new=True)
    with database.transaction() as sql:
        sql.execute("INSERT INTO settings VALUES (?)", [json.dumps(asdict(settings))])
        sql.executemany(
            "INSERT INTO pairs (id, task, json) VALUES (?, ?, ?)",
            [(pair.id, pair.task, json.dumps(asdict(pair))) for pair in pairs],
        )
        sql.executemany(
            "INSERT INTO trials VALUES (?, ?, ?)",
            [(t.pair.task, json.dumps(asdict(t.pair)), json.dumps(t.answers)) for t in trials],
        )
    database.close()


def _named(columns: Sequence[str], rows: Sequence[Sequence[object]]) -> list[Row]:
    return [dict(zip(columns, cells, strict=True)) for cells in rows]
