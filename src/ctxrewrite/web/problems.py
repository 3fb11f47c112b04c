"""The HTTP status and the message for each way that a request can fail."""

from functools import partial

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.requests import ClientDisconnect

from ctxrewrite.errors import CtxRewriteError, DeadlineError, InputError
from ctxrewrite.web.batching import BusyError
from ctxrewrite.web.bodies import Problem
from ctxrewrite.web.guards import error_reply

_STATUSES: dict[type[Exception], int] = {
    InputError: 400,
    BusyError: 429,
    ClientDisconnect: 499,  # As nginx logs it. Nobody is left to read the reply.
    CtxRewriteError: 503,
    DeadlineError: 504,
}
_DESCRIPTIONS = {
    400: "The request cannot be used.",
    401: "The token is missing or wrong.",
    413: "The request is too large.",
    429: "The queue is full; try again.",
    503: "A model or its server failed.",
    504: "The deadline passed.",
}
PROBLEMS: dict[int | str, dict[str, object]] = {
    status: {"model": Problem, "description": text} for status, text in _DESCRIPTIONS.items()
}


def word_errors(app: FastAPI) -> None:
    for kind, status in _STATUSES.items():
        app.add_exception_handler(kind, partial(_failed, status))
    app.exception_handler(RequestValidationError)(_unusable)


async def _failed(status: int, _: Request, error: Exception) -> Response:
    return error_reply(status, str(error))


async def _unusable(_: Request, error: RequestValidationError) -> Response:
    """Where a field has several forms, each one complains, and the mere wrong type says least."""
    first = min(error.errors(), key=lambda each: each["type"].endswith("_type"))
    return error_reply(400, f"{'.'.join(map(str, first['loc']))}: {first['msg']}")
