"""The SQLite file that a study is."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ctxrewrite.errors import InputError, OutputError

_APPLICATION_ID = int.from_bytes(b"ctxr")
MIGRATIONS = [
    """
    CREATE TABLE settings (json TEXT NOT NULL);
    CREATE TABLE pairs (
        number INTEGER PRIMARY KEY, id TEXT UNIQUE NOT NULL, task TEXT NOT NULL, json TEXT NOT NULL
    );
    CREATE TABLE trials (task TEXT NOT NULL, pair TEXT NOT NULL, answers TEXT NOT NULL);
    CREATE TABLE raters (
        name TEXT PRIMARY KEY,
        token TEXT UNIQUE,
        consented_at REAL,
        excluded INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE qualifications (
        rater TEXT REFERENCES raters, task TEXT, passed INTEGER NOT NULL, PRIMARY KEY (rater, task)
    );
    CREATE TABLE assignments (
        pair INTEGER REFERENCES pairs,
        rater TEXT REFERENCES raters,
        state TEXT NOT NULL CHECK (state IN ('open', 'done', 'skipped', 'lapsed', 'rejected')),
        shown_first TEXT,
        opened_at REAL,
        seconds REAL,
        PRIMARY KEY (pair, rater)
    );
    CREATE INDEX assignments_by_rater ON assignments (rater, state);
    CREATE TABLE answers (
        pair INTEGER,
        rater TEXT,
        dimension TEXT,
        choice TEXT NOT NULL,
        simulated INTEGER NOT NULL DEFAULT 0,
        PRIMARY KEY (pair, rater, dimension),
        FOREIGN KEY (pair, rater) REFERENCES assignments
    );
    """,
    # How each rater's visit ended, and which of their work only an exclusion keeps from counting.
    """
    ALTER TABLE raters ADD COLUMN outcome TEXT
        CHECK (outcome IN ('finished', 'screened-out', 'turned-away'));
    ALTER TABLE raters ADD COLUMN from_prolific INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE assignments ADD COLUMN by_exclusion INTEGER NOT NULL DEFAULT 0;
    UPDATE raters SET from_prolific = consented_at IS NOT NULL AND name NOT LIKE 'rater-%';
    UPDATE assignments SET by_exclusion = 1
    WHERE state = 'rejected' AND rater IN (SELECT name FROM raters WHERE excluded)
        AND (pair, rater) IN (SELECT pair, rater FROM answers);
    UPDATE raters SET outcome = 'finished' FROM (
        SELECT rater AS who, count(*) AS rated FROM assignments
        WHERE state = 'done' OR by_exclusion GROUP BY rater
    )
    WHERE name = who AND consented_at IS NOT NULL
        AND NOT EXISTS (SELECT 1 FROM assignments WHERE rater = who AND state = 'open')
        AND (rated >= (SELECT json_extract(json, '$.pairs_per_rater') FROM settings) OR NOT EXISTS (
            SELECT 1 FROM pairs
            WHERE number NOT IN (SELECT pair FROM assignments WHERE rater = who)
                AND task NOT IN (SELECT task FROM qualifications WHERE rater = who AND NOT passed)
                AND (SELECT json_extract(json, '$.raters_per_pair') FROM settings) > (
                    SELECT count(*) FROM assignments
                    WHERE pair = number AND state IN ('done', 'open')
                )
        ))
    """,
]
"""A file's schema version is how many of these it has had. Only ever append."""


def is_database(path: Path) -> bool:
    """By its first bytes, since a study may have any name."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(16) == b"SQLite format 3\0"
    return False


class Database:
    """There is no write-ahead log, so the one file always holds the whole study."""

    def __init__(self, path: Path, *, is_new: bool = False) -> None:
        self.path = path
        self._lock = threading.Lock()
        if not (is_new or path.is_file()):
            raise InputError(f"there is no study at {path}; check the path, or run `study create`")
        try:
            self._connection = sqlite3.connect(
                path, timeout=30, isolation_level=None, check_same_thread=False
            )
            self._connection.executescript("PRAGMA synchronous = EXTRA; PRAGMA foreign_keys = ON")
            self._migrate(is_new)
        except sqlite3.Error as error:
            raise InputError(f"{path} is not a usable study ({error}); check the path") from None

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """One at a time, across threads and processes. It is on disk when the block ends."""
        try:
            with self._lock, self._connection:
                self._connection.execute("BEGIN IMMEDIATE")
                yield self._connection
        except sqlite3.DatabaseError as error:
            raise OutputError(f"cannot use {self.path} ({error}); check its disk") from None

    def close(self) -> None:
        self._connection.close()

    def _migrate(self, is_new: bool) -> None:
        (owner,), (version,) = (
            self._connection.execute(f"PRAGMA {name}").fetchone()
            for name in ("application_id", "user_version")
        )
        if not is_new and owner != _APPLICATION_ID:
            raise sqlite3.DatabaseError("another program made it")
        if version > len(MIGRATIONS):
            raise InputError(f"{self.path} comes from a newer ctxrewrite; upgrade to read it")
        for number, script in enumerate(MIGRATIONS[version:], start=version + 1):
            marks = f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {number}"
            self._connection.executescript(f"BEGIN; {script}; {marks}; COMMIT")
