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
    """A corpus on disk, to give to `Preparer`.

    Args:
        path: One or several files, folders, or zip or tar archives.
        format: Its layout, such as `reddit`, `dailydialog`, `documents` or `messages`.
        context_size: Turns or sentences before each source: by default 1 turn, or 3 sentences.
        subreddits: For `reddit`, the only ones to read.
        columns: The format's column names mapped to the file's, as in `{"text": "Body"}`.
        encoding: Of text that is not UTF-8, UTF-16 or Windows-1252.

    Raises:
        InputError: A path does not exist.
        SettingError: The format or a column is unknown, or an option cannot work.
    """

    path: _Path | Sequence[_Path]
    format: str
    _: KW_ONLY
    context_size: int | None = None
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
        """`path`, as a list of strings."""
        given = [self.path] if isinstance(self.path, str | os.PathLike) else self.path
        return [os.fspath(path) for path in given]

    @property
    def name(self) -> str:
        """The format's usual name, such as `reddit` for `pushshift`."""
        name = self.format.strip().lower().replace("-", "_").replace("/", "_")
        return _OTHER_NAMES.get(name, name)

    def windows(self, skips: Skips) -> Iterator[Window]:
        """Read each source with the turns or sentences before it, in the corpus's order.

        Args:
            skips: Is filled in with what is left out, and why.

        Yields:
            Windows, each with a `source` turn and a list of `context` turns. A turn has its `text`.

        Raises:
            InputError: A file cannot be read, or none is of this format.
        """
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
