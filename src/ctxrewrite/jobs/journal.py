"""The rows that a run has finished, kept so that the same run can go on from them."""

import json
import logging
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import IO

from filelock import FileLock, Timeout

from ctxrewrite.errors import OutputError
from ctxrewrite.records import Row
from ctxrewrite.tables.jsonl import to_line
from ctxrewrite.tables.replacing import sync, writing_to
from ctxrewrite.tables.stage import Stage

log = logging.getLogger(__name__)


@contextmanager
def sole_writer(output: Path) -> Iterator[None]:
    """The system lets go of the lock however the process ends."""
    lock = FileLock(output.with_name(f".{output.name}.lock"), blocking=False)
    with writing_to(output):
        try:
            lock.acquire()
        except Timeout:
            raise OutputError(
                f"another run is writing {output}; wait for it, or choose another -o"
            ) from None
    try:
        _remove_drafts(output)
        yield
    finally:
        with suppress(OSError):
            Path(lock.lock_file).unlink()
        lock.release()


def _remove_drafts(output: Path) -> None:
    """Those that a killed run left. Its rows are still in its journal."""
    for path in output.parent.iterdir():
        if re.fullmatch(rf"\.{re.escape(output.name)}(\.meta\.json)?\.\d+\.tmp", path.name):
            (shutil.rmtree if path.is_dir() else Path.unlink)(path)


class Journal:
    """JSON Lines that grow a chunk at a time. The count of whole lines is all its state."""

    def __init__(self, file: IO[bytes], stage: Stage) -> None:
        self._file = file
        self.chunks_done = self.rows_done = 0
        file.seek(0)
        end = 0
        for chunk in stage.chunks() if os.fstat(file.fileno()).st_size else ():
            expected = len(chunk) * stage.rows_for_each
            if sum(map(_is_whole, islice(file, expected))) < expected:
                break
            end = file.tell()
            self.chunks_done += 1
            self.rows_done += len(chunk)
        file.truncate(end)
        if self.rows_done:
            log.warning("Resuming after %s finished rows.", f"{self.rows_done:,}")

    def replay(self) -> Iterator[Row]:
        self._file.seek(0)
        return map(json.loads, self._file)

    def add(self, chunk: Iterable[Row]) -> list[Row]:
        """Rows are kept even if their chunk fails midway, though a resumed run redoes them."""
        rows = []
        for row in chunk:
            self._file.write(to_line(row))
            rows.append(row)
        sync(self._file)
        return rows


def _is_whole(line: bytes) -> bool:
    """A power cut can leave zero bytes where data never reached the disk."""
    return line.endswith(b"}\n") and b"\0" not in line
