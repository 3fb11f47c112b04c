"""A stage works on a table, cut into chunks: the unit of resuming and of distribution."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Protocol

from ctxrewrite.errors import CtxRewriteError
from ctxrewrite.progress import OnProgress, Progress
from ctxrewrite.records import PlacedRow, Row
from ctxrewrite.tables.table import Table


class _RunOptions(Protocol):
    """As much of `RunOptions` as a stage needs, since tables know nothing of models."""

    @property
    def device(self) -> str: ...

    @property
    def on_progress(self) -> OnProgress: ...


class Stage(ABC):
    """Iterating over it does the work here, in constant memory."""

    table: Table
    options: _RunOptions
    activity: str

    @property
    @abstractmethod
    def settings(self) -> Row:
        """Everything besides the input that can change a row. This loads the models."""

    @property
    @abstractmethod
    def chunk_rows(self) -> int: ...

    @property
    def rows_for_each(self) -> int:
        """How many rows come out for one that goes in."""
        return 1

    @abstractmethod
    def process(self, chunk: Sequence[PlacedRow]) -> Iterator[Row]: ...

    @abstractmethod
    def portable(self) -> Callable[[], "Stage"]:
        """What another process can call to get a copy of its own, which has no table."""

    def failure_in(self, rows: Iterable[Row]) -> CtxRewriteError | None:
        """Why all the rows of a finished run are not worth keeping, if they are not."""
        return None

    def chunks(self) -> Iterator[list[PlacedRow]]:
        return self.table.chunks(self.chunk_rows)

    def report(self, done: int) -> None:
        self.options.on_progress(Progress(self.activity, done, self.table.row_count))

    def __iter__(self) -> Iterator[Row]:
        done = 0
        for chunk in self.chunks():
            self.report(done)
            yield from self.process(chunk)
            done += len(chunk)
        self.report(done)
