"""Write rows so that a file is whole or absent, and finished rows outlive a failed run."""

import io
import json
import logging
import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, Self

from ctxrewrite.errors import OutputError
from ctxrewrite.records import Row
from ctxrewrite.tables import shards
from ctxrewrite.tables.compression import is_compressed
from ctxrewrite.tables.delimited import write_delimited
from ctxrewrite.tables.formats import STANDARD_STREAM, Format, format_of
from ctxrewrite.tables.jsonl import to_line
from ctxrewrite.tables.replacing import replacing, take_the_place_of, writing_to
from ctxrewrite.tables.table import Rows, as_rows

log = logging.getLogger(__name__)


def write_table(rows: Rows, path: str | os.PathLike[str], *, format: str | None = None) -> None:
    """Write rows to a file, which is whole or absent.

    Args:
        rows: Dicts, records, a data frame or a table.
        path: `-` is standard output, and a name that ends in `/` a folder of shards.
        format: `jsonl`, `csv`, `tsv` or `parquet`; by default the name's ending tells. Standard
            output is then JSON Lines, and shards are Parquet.

    Raises:
        InputError: `rows` are not rows.
        OutputError: The file cannot be written, or its format is for input only.
        SettingError: The format is unknown.
    """
    Destination.of(path, format, arrow_types=getattr(rows, "arrow_types", {})).write(as_rows(rows))


def check_output(path: str | os.PathLike[str], inputs: Iterable[str | os.PathLike[str]]) -> None:
    """Refuse an output that cannot work, or that would take the place of an input."""
    name = os.fspath(path)
    if name == STANDARD_STREAM:
        return
    output = Path(name).resolve()
    for given in (Path(each).resolve() for each in inputs if Path(each).exists()):
        if output.exists() and output.samefile(given):
            raise OutputError(f"{name} is also the input, which would be lost; choose another -o")
        if output.is_relative_to(given) or given.is_relative_to(output):
            raise OutputError(f"{name} and the input lie one within the other; choose another -o")
    if not output.exists():
        return
    if shards.is_folder_name(name):
        shards.check_replaceable(Path(name))
    elif not Path(name).is_file():
        raise OutputError(f"cannot write {name}: it is not a plain file; choose another name")


@dataclass(frozen=True)
class Destination:
    """Rows first go to a JSON Lines spool, since a header or a schema is known only at the end."""

    name: str
    format: Format
    arrow_types: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        path: str | os.PathLike[str],
        format: str | None = None,
        inputs: Iterable[str | os.PathLike[str]] = (),
        arrow_types: Mapping[str, Any] | None = None,
    ) -> Self:
        """Check an output before any long work is done for it."""
        name = os.fspath(path)
        check_output(name, inputs)
        file_format = format_of(
            name, format or ("parquet" if shards.is_folder_name(name) else None)
        )
        if file_format is Format.XLSX or is_compressed(name):
            raise OutputError(f"{name}: that is for input only; write .csv, .jsonl or .parquet")
        return cls(name, file_format, arrow_types or {})

    @property
    def path(self) -> Path | None:
        """None for standard output."""
        return None if self.name == STANDARD_STREAM else Path(os.path.normpath(self.name))

    def write(self, rows: Iterable[Row]) -> None:
        if self.path:
            # The process id keeps a new run from overwriting what a failed one saved.
            with self.spooling(str(os.getpid())) as spool:
                with spool.open("wb") as out:
                    _spool(rows, out)
                self.publish(spool)
        elif self.format is Format.JSONL:
            _spool(rows, sys.stdout.buffer)
        else:
            with tempfile.TemporaryFile() as held:
                _spool(rows, held)
                self._writer(held)(_lines_of(held), sys.stdout.buffer)

    def spool_path(self, tag: str) -> Path:
        return Path(f"{self.path}.{tag}.partial.jsonl")

    @contextmanager
    def spooling(self, tag: str) -> Iterator[Path]:
        """The spool's name. If the run stops early, the spool stays."""
        spool = self.spool_path(tag)
        try:
            with writing_to(Path(self.name)):
                yield spool
        finally:
            with suppress(OSError):
                if spool.stat().st_size:
                    log.warning("The rows finished so far are in %s", spool)
                else:
                    spool.unlink()

    def publish(self, spool: Path, when_ready: Callable[[], None] = lambda: None) -> None:
        """Turn a finished spool into the output. `when_ready` runs just before that appears."""
        path = Path(self.name)
        if self.format is Format.JSONL and not shards.is_folder_name(self.name):
            when_ready()
            take_the_place_of(path, spool)
            return
        with spool.open("rb") as held:
            write, lines = self._writer(held), _lines_of(held)
            if shards.is_folder_name(self.name):
                with shards.replacing_folder(path) as folder:
                    for number, first in enumerate(lines):
                        with replacing(folder / shards.shard_name(number, self.format)) as out:
                            write(chain([first], islice(lines, shards.ROWS_IN_A_SHARD - 1)), out)
                    when_ready()
            else:
                with replacing(path) as out:
                    write(lines, out)
                    out.flush()
                    when_ready()
        spool.unlink()

    def _writer(self, spool: IO[bytes]) -> Callable[[Iterator[bytes], IO[bytes]], None]:
        """Look at every row first, so that all shards get one header or schema."""
        if self.format is Format.JSONL:
            return lambda lines, out: out.writelines(lines)
        columns = list({name: None for line in _lines_of(spool) for name in json.loads(line)})
        if self.format is Format.PARQUET:
            from ctxrewrite.tables.parquet import column_types, write_parquet

            types = column_types(map(json.loads, _lines_of(spool)), columns, self.arrow_types)
            return lambda lines, out: write_parquet(map(json.loads, lines), types, out)

        def write(lines: Iterator[bytes], out: IO[bytes]) -> None:
            text = io.TextIOWrapper(out, encoding="utf-8", errors="backslashreplace", newline="")
            separator = "," if self.format is Format.CSV else "\t"
            write_delimited(map(json.loads, lines), columns, text, separator)
            text.detach()

        return write


def _spool(rows: Iterable[Row], out: IO[bytes]) -> None:
    for row in rows:
        out.write(to_line(row))
        out.flush()


def _lines_of(spool: IO[bytes]) -> Iterator[bytes]:
    spool.seek(0)
    yield from iter(spool.readline, b"")
