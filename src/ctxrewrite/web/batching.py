"""Serve many callers with one set of models."""

import threading
from collections.abc import Callable, Hashable, Iterable, Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ctxrewrite.deadline import Deadline, current_deadline

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class BusyError(Exception):
    """The queue is full."""


@dataclass(frozen=True, eq=False)
class _Request:
    key: Hashable
    work: Callable[[list[Any]], Iterable[Any]]
    items: Sequence[Any]
    answer: Future[list[Any]] = field(default_factory=Future)
    """Never marked as running, so that its caller can cancel it at any time."""


class Batcher:
    """A free thread takes the oldest request, and runs all that are like it as one batch.

    A cancelled request gives up its place in the queue. A batch stops when nobody waits for it.
    """

    def __init__(self, max_waiting: int, threads: int = 1) -> None:
        self._max_waiting, self._threads = max_waiting, threads
        self._queue: list[_Request] = []
        self._running: list[list[_Request]] = []
        self._changed = threading.Condition()
        for _ in range(threads):
            threading.Thread(target=self._serve, name="ctxrewrite-batcher", daemon=True).start()

    @property
    def waiting(self) -> int:
        """Not counting those that a free thread is about to take."""
        with self._changed:
            return max(len(self._queue) + len(self._running) - self._threads, 0)

    @property
    def is_full(self) -> bool:
        return self.waiting >= self._max_waiting

    @property
    def is_stuck(self) -> bool:
        """Whether every thread is still at work that its callers have given up."""
        with self._changed:
            return sum(map(_is_abandoned, self._running)) == self._threads

    def submit(
        self,
        key: Hashable,
        work: Callable[[list[_Item]], Iterable[_Result]],
        items: Sequence[_Item],
    ) -> Future[list[_Result]]:
        """Requests with one `key` must have the same `work`, which gives a result for each item."""
        request = _Request(key, work, items)
        request.answer.add_done_callback(lambda _: self._withdraw(request))
        with self._changed:
            if self.is_full:
                raise BusyError("the server is busy; try again in a few seconds")
            self._queue.append(request)
            self._changed.notify()
        return request.answer

    def _withdraw(self, request: _Request) -> None:
        with self._changed, suppress(ValueError):
            self._queue.remove(request)

    def _serve(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._queue)
                batch = [each for each in self._queue if each.key == self._queue[0].key]
                self._queue = [each for each in self._queue if each not in batch]
                self._running.append(batch)
            _run(batch)
            with self._changed:
                self._running.remove(batch)


def _is_abandoned(batch: Sequence[_Request]) -> bool:
    return all(request.answer.cancelled() for request in batch)


def _run(batch: Sequence[_Request]) -> None:
    deadline = Deadline()
    current_deadline.set(deadline)

    def stop_if_abandoned(_: object) -> None:
        if _is_abandoned(batch):
            deadline.expire()

    for request in batch:
        request.answer.add_done_callback(stop_if_abandoned)
    try:
        results = iter(batch[0].work([item for request in batch for item in request.items]))
        answers = [[next(results) for _ in request.items] for request in batch]
    except Exception as error:  # Its callers hear of it, and the thread lives on for the next.
        for request in batch:
            with suppress(InvalidStateError):
                request.answer.set_exception(error)
    else:
        for request, answer in zip(batch, answers, strict=True):
            with suppress(InvalidStateError):
                request.answer.set_result(answer)
