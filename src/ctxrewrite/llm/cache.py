"""A server's replies, kept on disk so that asking again costs nothing."""

import hashlib
import json
import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from ctxrewrite.errors import OutputError
from ctxrewrite.llm.generator import Reply
from ctxrewrite.records import Status

FORMAT_VERSION = 2
# Version 1 also stored as `ok` what a server broke off, and only the last character can tell.
_SENTENCE_ENDS = tuple('.!?…"”)。！？')


class ReplyCache:
    """It holds a hash of each request, and neither the prompt nor the key."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        folder = os.environ.get("CTXREWRITE_CACHE") or user_cache_path("ctxrewrite")
        self._path = Path(path) if path else Path(folder, "replies.sqlite")
        self._lock = threading.Lock()
        with self._opened() as database:
            if database.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                raise OutputError(f"{self._path} comes from a newer ctxrewrite; upgrade to use it")
            database.execute("CREATE TABLE IF NOT EXISTS replies (request PRIMARY KEY, reply)")
            database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def get(self, request: object) -> Reply | None:
        with self._opened() as database:
            query = "SELECT reply FROM replies WHERE request = ?"
            found = database.execute(query, [_hashed(request)]).fetchone()
        if found is None:
            return None
        stored = json.loads(found[0])
        text = stored["text"] or ""
        is_whole = stored.get("is_whole") or text.rstrip().endswith(_SENTENCE_ENDS)
        return Reply(text) if stored["status"] == Status.OK and is_whole else None

    def put(self, request: object, reply: Reply) -> None:
        """Only a reply that ended well is kept: any other may do better the next time."""
        if reply.status is not Status.OK:
            return
        stored = json.dumps({"text": reply.text, "status": reply.status, "is_whole": True})
        with self._opened() as database:
            database.execute("REPLACE INTO replies VALUES (?, ?)", [_hashed(request), stored])

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with self._lock, closing(sqlite3.connect(self._path, timeout=60)) as database, database:
                yield database
        except (OSError, sqlite3.Error) as error:
            raise OutputError(
                f"cannot use the reply cache {self._path} ({error}); delete it, or pass --no-cache"
            ) from None


def _hashed(request: object) -> bytes:
    return hashlib.sha256(json.dumps(request, sort_keys=True).encode()).digest()
