"""A study as raters meet it: who may rate, which pair comes next, and their answers."""

import sqlite3
import time
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from ctxrewrite.study.pairs import Pair
from ctxrewrite.study.questions import passes
from ctxrewrite.study.study import Study, new_token
from ctxrewrite.tables.judgments import Choice, Dimension

LEASE_SECONDS = 30 * 60
"""How long an unanswered pair is held for its rater before others may take it."""

Answers = Mapping[Dimension, Choice]
"""Here `a` is the rewrite that was shown first."""

# Pairs that the rater has not met, or still has open, with how many others have or hold them.
_FREE_PAIRS = """
SELECT number, task, own IS NOT NULL, taken FROM (
    SELECT number, task,
        (SELECT state FROM assignments WHERE pair = number AND rater = :rater) AS own,
        (SELECT count(*) FROM assignments WHERE pair = number AND rater IS NOT :rater
            AND (state = 'done' OR state = 'open' AND opened_at > :held_since)) AS taken
    FROM pairs WHERE number = :only OR :only IS NULL
)
WHERE taken < :wanted AND coalesce(own, 'open') = 'open'
"""


@dataclass(frozen=True, slots=True)
class Shown:
    """All that a rater's page may hold of a pair: no id, and no system."""

    context: Sequence[str]
    source: str
    target_style: str
    first: str
    second: str


@dataclass(frozen=True, slots=True)
class Test:
    task: str
    pairs: list[Shown]


@dataclass(frozen=True, slots=True)
class Assignment:
    number: int
    pair: Shown
    done: int
    total: int


class Outcome(StrEnum):
    FINISHED = "finished"
    SCREENED_OUT = "screened-out"
    TURNED_AWAY = "turned-away"
    """No pair was free for them. Unlike the others this is not final, since one may come free."""


@dataclass(frozen=True, slots=True)
class Finished:
    done: int
    outcome: Outcome


@dataclass(frozen=True, slots=True)
class Rater:
    name: str
    from_prolific: bool
    is_excluded: bool


class _Free(NamedTuple):
    number: int
    task: str
    is_own: bool
    taken: int


class RatingQueue:
    def __init__(self, study: Study) -> None:
        self._study = study

    def enrol(self, prolific_id: str | None) -> str | None:
        """A new rater's token, or None if the id is taken: knowing an id must not be enough."""
        token = new_token()
        row = [prolific_id or f"rater-{new_token()[:8]}", token, time.time(), bool(prolific_id)]
        insert = "INSERT OR IGNORE INTO raters (name, token, consented_at, from_prolific) "
        with self._study.database.transaction() as sql:
            return token if sql.execute(insert + "VALUES (?, ?, ?, ?)", row).rowcount else None

    def rater_with(self, token: str | None) -> Rater | None:
        return self._rater("token", token)

    def rater_named(self, name: str | None) -> Rater | None:
        return self._rater("name", name)

    def has_room(self) -> bool:
        with self._study.database.transaction() as sql:
            return bool(self._free_pairs(sql, None))

    def next_step(self, rater: str) -> Test | Assignment | Finished:
        """Asking again gives the same step, so a page can be reloaded. An ending is stored."""
        study, quota = self._study, self._study.settings.pairs_per_rater
        with study.database.transaction() as sql:
            results = self._test_results(sql, rater)
            done, stored = sql.execute(
                "SELECT (SELECT count(*) FROM assignments WHERE rater = name AND state = 'done'), "
                "outcome FROM raters WHERE name = ?",
                [rater],
            ).fetchone()
            if stored in (Outcome.FINISHED, Outcome.SCREENED_OUT):
                return Finished(done, Outcome(stored))
            free = [each for each in self._free_pairs(sql, rater) if results.get(each.task, True)]
            total = min(done + len(free), quota or done + len(free))
            outcome = _outcome(done, results) if done >= total else None
            if outcome != stored:
                sql.execute("UPDATE raters SET outcome = ? WHERE name = ?", [outcome, rater])
            if outcome:
                return Finished(done, outcome)
            untested = study.trials.keys() - results.keys()
            number, task, *_ = min(free, key=lambda each: _place(each, untested, bool(quota)))
            if task in untested:
                return Test(task, [self._shown(rater, trial.pair) for trial in study.trials[task]])
            self._assign(sql, rater, number)
        return Assignment(number, self._shown(rater, study.pairs[number]), done, total)

    def has_taken_test(self, rater: str, task: str) -> bool:
        with self._study.database.transaction() as sql:
            return task in self._test_results(sql, rater)

    def take_test(self, rater: str, task: str, answers: Sequence[Answers]) -> bool:
        """Only the first attempt counts."""
        trials = self._study.trials[task]
        given = [self._of_systems(rater, t.pair, a) for t, a in zip(trials, answers, strict=True)]
        with self._study.database.transaction() as sql:
            row = [rater, task, passes(trials, given)]
            sql.execute("INSERT OR IGNORE INTO qualifications VALUES (?, ?, ?)", row)
            query = "SELECT passed FROM qualifications WHERE rater = ? AND task = ?"
            return bool(sql.execute(query, row[:2]).fetchone()[0])

    def answer(self, rater: str, number: int, answers: Answers) -> bool:
        """Whether the pair now has these very answers from this rater. The first ones stand."""
        key, now = {"pair": number, "rater": rater}, time.time()
        choices = self._of_systems(rater, self._study.pairs[number], answers)
        with self._study.database.transaction() as sql:
            query = "SELECT state FROM assignments WHERE pair = :pair AND rater = :rater"
            (state,) = sql.execute(query, key).fetchone() or [None]
            if state != "open" or not self._free_pairs(sql, rater, number):
                query = (
                    "SELECT dimension, choice FROM answers WHERE pair = :pair AND rater = :rater"
                )
                return state == "done" and dict(sql.execute(query, key)) == choices
            sql.execute(
                "UPDATE assignments SET state = 'done', seconds = round(:now - opened_at, 1) "
                "WHERE pair = :pair AND rater = :rater",
                key | {"now": now},
            )
            sql.executemany(
                "INSERT INTO answers (pair, rater, dimension, choice) VALUES (?, ?, ?, ?)",
                [(number, rater, dimension.value, c.value) for dimension, c in choices.items()],
            )
        return True

    def skip(self, rater: str, number: int) -> None:
        with self._study.database.transaction() as sql:
            sql.execute(
                "UPDATE assignments SET state = 'skipped' "
                "WHERE pair = ? AND rater = ? AND state = 'open'",
                [number, rater],
            )

    def _rater(self, column: str, value: str | None) -> Rater | None:
        query = f"SELECT name, from_prolific, excluded FROM raters WHERE {column} = ?"
        with self._study.database.transaction() as sql:
            found = sql.execute(query, [value]).fetchone()
        return Rater(found[0], bool(found[1]), bool(found[2])) if found else None

    def _test_results(self, sql: sqlite3.Connection, rater: str) -> dict[str, bool]:
        return dict(sql.execute("SELECT task, passed FROM qualifications WHERE rater = ?", [rater]))

    def _free_pairs(
        self, sql: sqlite3.Connection, rater: str | None, only: int | None = None
    ) -> list[_Free]:
        wanted, since = self._study.settings.raters_per_pair, time.time() - LEASE_SECONDS
        given = {"rater": rater, "only": only, "wanted": wanted, "held_since": since}
        return list(map(_Free._make, sql.execute(_FREE_PAIRS, given)))

    def _assign(self, sql: sqlite3.Connection, rater: str, number: int) -> None:
        now, first = time.time(), self._study.settings.shown_first(rater, self._study.pairs[number])
        sql.execute(
            "UPDATE assignments SET state = 'lapsed' "
            "WHERE rater = ? AND state = 'open' AND pair != ?",
            [rater, number],
        )
        sql.execute(
            "INSERT INTO assignments VALUES (?, ?, 'open', ?, ?, NULL, 0) "
            "ON CONFLICT DO UPDATE SET opened_at = excluded.opened_at WHERE opened_at <= ?",
            [number, rater, first.value, now, now - LEASE_SECONDS],
        )

    def _shown(self, rater: str, pair: Pair) -> Shown:
        return shown(pair, self._study.settings.shown_first(rater, pair))

    def _of_systems(self, rater: str, pair: Pair, answers: Answers) -> Answers:
        is_swapped = self._study.settings.shown_first(rater, pair) is Choice.B
        return {name: c.opposite if is_swapped else c for name, c in answers.items()}


def _outcome(done: int, test_results: Mapping[str, bool]) -> Outcome:
    if done:
        return Outcome.FINISHED
    has_failed = test_results and not any(test_results.values())
    return Outcome.SCREENED_OUT if has_failed else Outcome.TURNED_AWAY


def _place(pair: _Free, untested: Container[str], has_quota: bool) -> tuple[int, ...]:
    """Of the pairs that are free for a rater, the least comes next. One that is open stays.

    With a quota that is the least rated, or the last raters would find only pairs that they have
    met. With none it is the most rated, so that few are left half done, and tests come last.
    """
    needs_test = pair.task in untested
    order = (pair.taken, needs_test) if has_quota else (needs_test, -pair.taken)
    return not pair.is_own, *order, pair.number


def shown(pair: Pair, first: Choice) -> Shown:
    rewrites = (pair.rewrite_a.strip(), pair.rewrite_b.strip())
    one, other = rewrites if first is Choice.A else rewrites[::-1]
    return Shown(pair.context, pair.source, pair.target_style, one, other)
