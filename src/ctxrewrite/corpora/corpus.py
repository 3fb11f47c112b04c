"""A corpus on disk, and the formats that it can have."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path

from ctxrewrite import limits
from ctxrewrite.corpora import conversations, documents, reddit
from ctxrewrite.corpora.archives import files_in
from ctxrewrite.corpora.reader import CorpusReader
from ctxrewrite.corpora.turns import Skips, Turn
from ctxrewrite.errors import InputError, SettingError, require_at_least, unknown_choice
from ctxrewrite.records import Kind, names_in
from ctxrewrite.tables.formats import STANDARD_STREAM

_Path = str | os.PathLike[str]
_USUAL_CONTEXT = {Kind.CONVERSATION: 1, Kind.DOCUMENT: 3}
FORMATS = reddit.FORMATS | conversations.FORMATS | documents.FORMATS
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
