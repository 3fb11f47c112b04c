"""An overall time limit that follows a call into its threads."""

import math
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextvars import ContextVar
from threading import Thread, current_thread
from typing import TypeVar

from ctxrewrite.errors import DeadlineError

_Result = TypeVar("_Result")
_SECONDS_BETWEEN_LOOKS = 0.1


class Deadline:
    def __init__(self, seconds: float | None = None) -> None:
        self._ends = math.inf if seconds is None else time.monotonic() + seconds

    def expire(self) -> None:
        self._ends = -math.inf

    def seconds_left(self) -> float:
        """Raises `DeadlineError` if there are none."""
        if (left := self._ends - time.monotonic()) <= 0:
            raise DeadlineError("the deadline passed before the rewrite was done; allow more time")
        return left


current_deadline: ContextVar[Deadline | None] = ContextVar("deadline", default=None)


def seconds_left() -> float:
    deadline = current_deadline.get()
    return deadline.seconds_left() if deadline else math.inf


def result_in_time(future: Future[_Result]) -> _Result:
    """Raises `DeadlineError` as soon as the deadline passes, or is made to expire."""
    while not future.done():
        wait([future], min(seconds_left(), _SECONDS_BETWEEN_LOOKS))
    return future.result()


def call_in_time(call: Callable[[], _Result]) -> _Result:
    """For what cannot be interrupted, such as a socket's read: it is left behind in a thread."""
    if current_deadline.get() is None:
        return call()
    future: Future[_Result] = Future()

    def run() -> None:
        try:
            future.set_result(call())
        except Exception as error:
            future.set_exception(error)

    # Not an executor's thread, which the program would wait for as it exits.
    Thread(target=run, name=current_thread().name, daemon=True).start()
    return result_in_time(future)
