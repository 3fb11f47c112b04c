"""Wait for a request's work only as long as its caller does, and its deadline allows."""

import asyncio
from concurrent.futures import Future
from typing import Any, TypeVar

from starlette.requests import ClientDisconnect, Request

from ctxrewrite.errors import DeadlineError

_Result = TypeVar("_Result")


async def result_for(request: Request, work: Future[_Result], seconds: float) -> _Result:
    """Cancels `work` if the caller hangs up or the time runs out. The body must have been read."""
    result, hung_up = asyncio.wrap_future(work), asyncio.ensure_future(request.receive())
    either: list[asyncio.Future[Any]] = [result, hung_up]
    try:
        await asyncio.wait(either, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        if result.done():
            return result.result()
        if hung_up.done():
            raise ClientDisconnect
        raise DeadlineError(
            f"no answer came within {seconds:g} seconds; try again, or send a shorter text"
        )
    finally:
        result.cancel()
        hung_up.cancel()
