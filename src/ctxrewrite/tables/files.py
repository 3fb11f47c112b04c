"""Open a user's input file, as bytes or as text."""

import io
import logging
import re
import shutil
import sys
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import IO

import chardet

from ctxrewrite.errors import InputError, SettingError, first_line
from ctxrewrite.limits import LINE_CHARACTERS
from ctxrewrite.tables.compression import DAMAGED, is_compressed, open_decompressed
from ctxrewrite.tables.formats import STANDARD_STREAM, split_sheet

log = logging.getLogger(__name__)

_WINDOWS = "Windows-1252"
# Among all that it knows, chardet takes a few curly quotes in English for a DOS code page.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", _WINDOWS)
_SAMPLE_BYTES = 1 << 22
_PIECE_CHARACTERS = 1 << 16
_BYTE_ORDER_MARK = "\ufeff"
FENCE = re.compile(r"```\w*")
"""What stands around a table that was copied from a chat or a README."""


class InputFile:
    """A file that can be read many times. A pipe or `stream` is first copied to disk."""

    def __init__(
        self, path: str, encoding: str | None = None, stream: IO[bytes] | None = None
    ) -> None:
        path, self.sheet = split_sheet(path)
        self.name = "standard input" if path == STANDARD_STREAM else path
        self.path = Path(path).absolute()
        self.warns = True
        """Whether to say so when the text is taken for Windows-1252."""
        self._named_encoding = encoding
        try:
            if stream or path == STANDARD_STREAM:
                self._spool(stream or sys.stdin.buffer)
                return
            with self.path.open("rb") as file:
                if not file.seekable():
                    self._spool(file)
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}; check the path") from None

    @contextmanager
    def open_bytes(self) -> Iterator[IO[bytes]]:
        try:
            with open_decompressed(self.path) as file:
                yield file
        except DAMAGED as error:
            raise InputError(
                f"{self.name} is damaged or cut short ({first_line(error)}); get it again"
            ) from None

    def pieces(self, newline: str | None = None, longest: int = -1) -> Iterator[str]:
        """The text, cut after each line or `longest` characters.

        Undecodable bytes become lone surrogates, which fault their row and not the file.
        """
        with self.open_bytes() as file:
            try:
                text = io.TextIOWrapper(file, self.encoding, "surrogateescape", newline)
                if first := text.readline(longest).removeprefix(_BYTE_ORDER_MARK):
                    yield first
                yield from iter(lambda: text.readline(longest), "")
            except LookupError:
                raise SettingError(
                    f"unknown encoding {self.encoding!r}; try utf-8, utf-16 or cp1252"
                ) from None
            except UnicodeError:
                raise self._not_text_in(self.encoding) from None

    def lines(self, newline: str | None = None) -> Iterator[str]:
        for number, line in enumerate(self.pieces(newline, LINE_CHARACTERS), 1):
            if len(line) >= LINE_CHARACTERS - len(_BYTE_ORDER_MARK):
                raise InputError(
                    f"{self.name}, line {number} has over {LINE_CHARACTERS:,} characters; "
                    "put each row on a line of its own"
                )
            yield line

    def in_utf8(self) -> Iterator[bytes]:
        """For what has no rows to fault: one undecodable byte refuses the whole file."""
        try:
            yield from map(str.encode, self.pieces("", _PIECE_CHARACTERS))
        except UnicodeEncodeError:
            raise self._not_text_in(self.encoding) from None

    def read_text(self) -> str:
        return b"".join(self.in_utf8()).decode()

    @cached_property
    def encoding(self) -> str:
        """The one that the user named, or else the one that chardet finds."""
        if self._named_encoding:
            return self._named_encoding
        with self.open_bytes() as file:
            sample = file.read(_SAMPLE_BYTES)
        found = chardet.detect(sample, max_bytes=_SAMPLE_BYTES, include_encodings=_ENCODINGS)
        name = found["encoding"]
        if sample.isascii() and name in (None, "ascii", _WINDOWS):
            return "utf-8"  # The sample says nothing, and the rest may hold any character.
        if name is None:
            raise InputError(f"{self.name} is not text; give it the ending of its true format")
        if name == _WINDOWS:
            self._check_guess(sample.decode(name, "replace"))
        return name

    def _check_guess(self, windows_text: str) -> None:
        """One stray byte makes UTF-8 pass for Windows-1252, which garbles every other row."""
        from ftfy.badness import is_bad

        if any(is_bad(line) for line in windows_text.splitlines() if not line.isascii()):
            raise self._not_text_in("utf-8")
        if self.warns:
            log.warning("Reading %s as Windows-1252; if it is not, pass --encoding.", self.name)

    def _not_text_in(self, encoding: str) -> InputError:
        place = self.name
        with self.open_bytes() as file, suppress(UnicodeError, StopIteration):
            lines = enumerate(io.TextIOWrapper(file, encoding, "replace"), 1)
            place += next(f", line {number}" for number, line in lines if "\ufffd" in line)
        return InputError(
            f"{place} is not valid {encoding.upper()}; mend it, or name the file's --encoding"
        )

    def _spool(self, stream: IO[bytes]) -> None:
        suffix = self.path.suffix if is_compressed(self.name) else ""
        with tempfile.NamedTemporaryFile(prefix="ctxrewrite-", suffix=suffix, delete=False) as copy:
            self.path = Path(copy.name)
            weakref.finalize(self, self.path.unlink, missing_ok=True)
            shutil.copyfileobj(stream, copy)
