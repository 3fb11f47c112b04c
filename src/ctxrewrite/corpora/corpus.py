"""A corpus on disk, and the formats that it can have."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path

from ctxrewrite import limits
from ctxrewrite.corpora import conversations, documents
from ctxrewrite.corpora.archives import files_in
from ctxrewrite.corpora.reader import CorpusReader
from ctxrewrite.corpora.reddit import read_reddit
from ctxrewrite.corpora.turns import Skips, Thread, Turn
from ctxrewrite.errors import InputError, SettingError, require_at_least, unknown_choice
from ctxrewrite.records import Kind, names_in
from ctxrewrite.tables.formats import STANDARD_STREAM

_Path = str | os.PathLike[str]
_TABLE = r".*\.(jsonl?|csv|tsv|parquet)"
_USUAL_CONTEXT = {Kind.CONVERSATION: 1, Kind.DOCUMENT: 3}


@dataclass(frozen=True, slots=True)
class CorpusFormat:
    read: Callable[[CorpusReader], Iterator[Thread]]
    kind: Kind
    files: str
    """A pattern for the lower-case names of its files in a folder or archive."""
    columns: tuple[str, ...] = ("text",)
    """What `--column` can rename."""


FORMATS = {
    "reddit": CorpusFormat(
        read_reddit,
        Kind.CONVERSATION,
        r"conversations\.json|r[cs]_[\w-]+|.*\.(jsonl|ndjson|parquet)|.*_(comments|submissions)",
        ("id", "text"),
    ),
    "cnn_dailymail": CorpusFormat(documents.read_news, Kind.DOCUMENT, rf".*\.story|{_TABLE}"),
    "blogs": CorpusFormat(documents.read_blogs, Kind.DOCUMENT, rf".*\.xml|{_TABLE}"),
    "dailydialog": CorpusFormat(
        conversations.read_dailydialog,
        Kind.CONVERSATION,
        rf"dialogues_(text|train|validation|test)\.txt|{_TABLE}",
        ("dialog",),
    ),
    "yelp": CorpusFormat(
        documents.read_yelp, Kind.DOCUMENT, r".*review\.json|.*\.(jsonl|csv|parquet)"
    ),
    "ccc": CorpusFormat(conversations.read_ccc, Kind.CONVERSATION, _TABLE, ("text", "parent")),
    "mdmd": CorpusFormat(
        conversations.read_mdmd, Kind.CONVERSATION, _TABLE, ("dialogue", "text", "label")
    ),
    "prosocial": CorpusFormat(
        conversations.read_prosocial,
        Kind.CONVERSATION,
        _TABLE,
        ("context", "response", "dialogue_id"),
    ),
    "documents": CorpusFormat(documents.read_documents, Kind.DOCUMENT, rf".*\.(txt|md)|{_TABLE}"),
    "messages": CorpusFormat(conversations.read_messages, Kind.CONVERSATION, _TABLE, ("messages",)),
}
_OTHER_NAMES = {"convokit": "reddit", "pushshift": "reddit", "prosocialdialog": "prosocial"}


@dataclass(frozen=True, slots=True)
class Window:
    corpus: str
    kind: Kind
    number: int
    context: Sequence[Turn]
    source: Turn


@dataclass(frozen=True)
class Corpus:
    """Files, folders or archives in one of `FORMATS`."""

    path: _Path | Sequence[_Path]
    format: str
    _: KW_ONLY
    context_size: int | None = None
    """Turns or sentences before each source: by default 1 turn, or 3 sentences."""
    subreddits: str | Sequence[str] = ()
    columns: Mapping[str, str] = field(default_factory=dict)
    encoding: str | None = None

    def __post_init__(self) -> None:
        require_at_least(1, context_size=self.context_size)
        if self.name not in FORMATS:
            raise SettingError(unknown_choice("corpus format", self.format, FORMATS))
        if self.subreddits and self.name != "reddit":
            raise SettingError("--subreddit is for the reddit format; leave it out")
        for ours in self.columns:
            if ours not in (known := FORMATS[self.name].columns):
                raise SettingError(f"--column: {unknown_choice('column', ours, known)}")
        for path in self.paths:
            if path != STANDARD_STREAM and not Path(path).exists():
                raise InputError(f"cannot read {path}: there is no such file; check the path")

    @property
    def paths(self) -> list[str]:
        given = [self.path] if isinstance(self.path, str | os.PathLike) else self.path
        return [os.fspath(path) for path in given]

    @property
    def name(self) -> str:
        name = self.format.strip().lower().replace("-", "_").replace("/", "_")
        return _OTHER_NAMES.get(name, name)

    def windows(self, skips: Skips) -> Iterator[Window]:
        """Each source with the turns or sentences before it, in the corpus's order."""
        layout, number = FORMATS[self.name], 0
        size = self.context_size or _USUAL_CONTEXT[layout.kind]
        subreddits = names_in(self.subreddits)
        files = (f for path in self.paths for f in files_in(path, layout.files, self.encoding))
        for thread in layout.read(CorpusReader(files, skips, size, self.columns, subreddits)):
            if not thread:
                skips.add("nothing in the record")
            for at, source in enumerate(thread):
                if not source.is_source:
                    continue
                context = thread[max(at - size, 0) : at]
                if len(context) < size:
                    skips.add("too little context before it")
                elif not all(turn.text for turn in (*context, source)):
                    skips.add("the text or its context is empty or deleted")
                elif len(source.text) > limits.TEXT_CHARACTERS:
                    skips.add(f"over {limits.TEXT_CHARACTERS:,} characters")
                else:
                    number += 1
                    yield Window(self.name, layout.kind, number, context, source)
