"""Reddit, as ConvoKit or Pushshift has it.

Threads interleave and a reply may come before its parent, so comments wait in a temporary database.
"""

import sqlite3
from collections.abc import Iterator

from ctxrewrite.corpora.cleaning import reddit_comment, spaced, unescaped
from ctxrewrite.corpora.reader import CorpusFormat, CorpusReader
from ctxrewrite.corpora.turns import Thread, Turn
from ctxrewrite.records import Kind, PlacedRow
from ctxrewrite.tables.compression import plain_name
from ctxrewrite.tables.files import InputFile
from ctxrewrite.tables.json_arrays import members_of_object
from ctxrewrite.tables.scratch import temporary_database

_SCHEMA = """
CREATE TABLE comments (id TEXT PRIMARY KEY, parent TEXT, subreddit TEXT, text TEXT);
CREATE TABLE titles (id TEXT PRIMARY KEY, title TEXT);
"""
_WITH_TITLE = "SELECT parent, text, title FROM comments LEFT JOIN titles USING (id) WHERE id = ?"


def read_reddit(reader: CorpusReader) -> Iterator[Thread]:
    with temporary_database() as database:
        database.executescript(_SCHEMA)
        for file in reader.files:
            if plain_name(file.name).name == "conversations.json":
                database.executemany("REPLACE INTO titles VALUES (?, ?)", _titles(file, reader))
            else:
                comments = _comments(file, reader)
                database.executemany("REPLACE INTO comments VALUES (?, ?, ?, ?)", comments)
        replies = "SELECT parent, subreddit, text FROM comments WHERE parent != '' ORDER BY rowid"
        for parent, subreddit, text in database.execute(replies):
            before = _ancestors(database, parent, reader.context_size)
            if before is None:
                reader.skips.add("the parent is not in the corpus")
            else:
                yield [*before, Turn(text, {"subreddit": subreddit} if subreddit else {})]


def _ancestors(database: sqlite3.Connection, parent: str, count: int) -> list[Turn] | None:
    found: list[Turn] = []
    while parent and len(found) < count:
        if not (row := database.execute(_WITH_TITLE, [parent]).fetchone()):
            return None
        parent, text, title = row
        found.insert(0, Turn(_post(title, text), is_source=False))
    return found


def _comments(file: InputFile, reader: CorpusReader) -> Iterator[tuple[str, str, str, str]]:
    wanted = {name.lower().removeprefix("r/") for name in reader.subreddits}
    for row in reader.records(file, id=["id"], text=["body", "text", "selftext"]):
        about = row["meta"] if isinstance(row.get("meta"), dict) else row
        subreddit = reader.text(about.get("subreddit"), row.place)
        if wanted and subreddit.lower() not in wanted:
            reader.skips.add("another subreddit")
        else:
            own, parent = _ids(row, reader)
            yield own, parent, subreddit, _text(row, reader)


def _ids(row: PlacedRow, reader: CorpusReader) -> tuple[str, str]:
    """Pushshift numbers posts and comments apart, and tells them by a prefix."""
    own = reader.text(row["id"], row.place)
    parent = reader.text(row.get("parent_id") or row.get("reply_to"), row.place)
    is_pushshift_post = "title" in row and not parent
    return f"t3_{own}" if is_pushshift_post else own, parent.removeprefix("t1_")


def _text(row: PlacedRow, reader: CorpusReader) -> str:
    if "AutoModerator" in (row.get("author"), row.get("speaker"), row.get("user")):
        return ""
    title = spaced(unescaped(reader.text(row.get("title"), row.place)))
    return _post(title, reddit_comment(reader.text(row["text"], row.place)))


def _titles(file: InputFile, reader: CorpusReader) -> Iterator[tuple[str, str]]:
    for post, about in members_of_object(file):
        about = about.get("meta", about) if isinstance(about, dict) else None
        if isinstance(about, dict):
            yield post, spaced(unescaped(reader.text(about.get("title"), file.name)))


def _post(title: str | None, body: str) -> str:
    if not (title and body):
        return title or body
    return f"{title}. {body}" if title[-1].isalnum() else f"{title} {body}"


FORMATS = {
    "reddit": CorpusFormat(
        read_reddit,
        Kind.CONVERSATION,
        r"conversations\.json|r[cs]_[\w-]+|.*\.(jsonl|ndjson|parquet)|.*_(comments|submissions)",
        ("id", "text"),
    )
}
