"""Whether a rewrite that was asked for now could be made."""

import asyncio
import math
import time

from ctxrewrite.deadline import Deadline, current_deadline
from ctxrewrite.errors import DeadlineError
from ctxrewrite.llm.endpoint import Endpoint
from ctxrewrite.records import Status
from ctxrewrite.web.batching import Batcher

# Anyone may ask, and each trial is a request that may cost money.
SECONDS_BETWEEN_TRIALS = 10
_LONGEST_TRIAL = 20


class Readiness:
    def __init__(self, rewriting: Batcher, endpoint: Endpoint | None, deadline: float) -> None:
        self._rewriting, self._endpoint = rewriting, endpoint
        self._patience = min(deadline, _LONGEST_TRIAL)
        self._one_trial_at_a_time = asyncio.Lock()
        self._tried_at, self._answered = -math.inf, False

    async def obstacle(self) -> str | None:
        """None if it is ready. This needs no token, so it names no address and quotes no server."""
        if self._rewriting.is_stuck:
            return "the model is still at work that was given up"
        if self._rewriting.is_full:
            return "the queue is full"
        if self._endpoint and not await self._answered_lately(self._endpoint):
            return "the model's server does not answer"
        return None

    async def _answered_lately(self, endpoint: Endpoint) -> bool:
        """Asked afresh, since a service that is not ready gets no requests to learn from."""
        async with self._one_trial_at_a_time:
            if time.monotonic() - self._tried_at >= SECONDS_BETWEEN_TRIALS:
                self._answered = await asyncio.to_thread(_answers, endpoint, self._patience)
                self._tried_at = time.monotonic()
        return self._answered


def _answers(endpoint: Endpoint, seconds: float) -> bool:
    current_deadline.set(Deadline(seconds))
    try:
        return endpoint.trial().status is not Status.FAILED
    except DeadlineError:
        return False
