"""Get one reply from a server: adapt to it, try again, and tell its faults from a row's."""

import threading
from collections import Counter
from dataclasses import dataclass, field, replace
from random import uniform
from typing import Any, NoReturn

from ctxrewrite.deadline import call_in_time, seconds_left
from ctxrewrite.errors import EndpointError
from ctxrewrite.llm.connection import Connection
from ctxrewrite.llm.dialect import Dialect, KnownQuirks
from ctxrewrite.llm.generator import Message, Prompt, Reply
from ctxrewrite.llm.responses import Fault, Remedy, read_response
from ctxrewrite.records import Status

TRIAL = Prompt(
    opening=(Message("system", "You are a copy editor. Give only the text that is asked for."),),
    request='Repeat this: "Good morning."',
    reply_start='"',
    stop="\n",
    max_tokens=16,
)
"""A request that no working server has a reason to refuse."""

_LONGEST_WAIT = 120
_LONGEST_CAUSE = 500


@dataclass
class Batch:
    """Prompts that were given together. A fault of the server in any thread ends them all."""

    size: int
    fatal: EndpointError | None = None
    stopped: threading.Event = field(default_factory=threading.Event)
    one_trial_at_a_time: threading.Lock = field(default_factory=threading.Lock)

    def stop(self, why: str) -> EndpointError:
        self.fatal = self.fatal or EndpointError(why)
        self.stopped.set()
        return self.fatal


class Client:
    def __init__(
        self, connection: Connection, dialect: Dialect, retries: int, timeout: float
    ) -> None:
        self.usage: Counter[str] = Counter()
        self._connection, self._dialect = connection, dialect
        self._retries, self._timeout = retries, min(timeout, 1e6)  # Sockets overflow.
        self._quirks = KnownQuirks(dialect)
        self._lock = threading.Lock()
        self._latest_answered = 0  # Requests are numbered as they are sent.

    def reply(self, prompt: Prompt, batch: Batch) -> Reply:
        try:
            outcome = self._with_retries(prompt, batch)
            if isinstance(outcome, Reply):
                start = "" if self._dialect.is_chat else prompt.reply_start
                return replace(
                    outcome, text=self._connection.masked_reply(f"{start}{outcome.text}")
                )
            if outcome.is_of_the_server:
                self._give_up(outcome, batch)
            # A lone prompt has no others to spare, but a 403 may mean a filter or the key.
            if batch.size > 1 or outcome.remedy is Remedy.KEY:
                self._require_a_working_server(prompt, outcome, batch)
        except EndpointError as error:
            return Reply(None, Status.FAILED, fatal=error)
        if outcome.status in (Status.FILTERED, Status.REFUSED):
            return Reply(
                outcome.text and self._connection.masked_reply(outcome.text), outcome.status
            )
        return Reply(None, outcome.status, fault=self._described(outcome))

    def count(self, **counts: int) -> int:
        """Returns how many requests have been sent."""
        with self._lock:
            self.usage.update(counts)
            return self.usage["requests"]

    def _require_a_working_server(self, prompt: Prompt, fault: Fault, batch: Batch) -> None:
        """Servers report a bad key, no credit and a bad text alike. A harmless text tells which."""
        failed_at = self.count()
        # A style's examples can overflow a small window, but can also be what a filter blocks.
        opening = prompt.opening if fault.status is Status.FAILED else TRIAL.opening
        with batch.one_trial_at_a_time:
            if self._latest_answered <= failed_at:
                outcome = self._with_retries(replace(TRIAL, opening=opening), batch)
                if isinstance(outcome, Fault) and self._latest_answered <= failed_at:
                    self._give_up(outcome, batch)

    def _with_retries(self, prompt: Prompt, batch: Batch) -> Reply | Fault:
        failures = 0
        while isinstance(outcome := self._in_a_form_it_takes(prompt, batch), Fault):
            failures += 1
            wait = outcome.wait or min(2 ** min(failures, 7) / 4, 30) * uniform(1, 1.5)
            if not outcome.can_retry or failures > self._retries or wait > _LONGEST_WAIT:
                break
            batch.stopped.wait(min(wait, seconds_left()))
        return outcome

    def _in_a_form_it_takes(self, prompt: Prompt, batch: Batch) -> Reply | Fault:
        quirks = self._quirks.proven
        while not batch.fatal:
            body = self._dialect.body(prompt, quirks)
            outcome = self._sent(body)
            if guess := self._quirks.guess(outcome, body, quirks):
                quirks |= {guess}
                continue
            if isinstance(outcome, Reply):
                self._quirks.learn(outcome, body, quirks)
            return outcome
        raise batch.fatal

    def _sent(self, body: dict[str, Any]) -> Reply | Fault:
        route = "/chat/completions" if self._dialect.is_chat else "/completions"
        timeout = min(self._timeout, seconds_left())
        number = self.count(requests=1)
        response = call_in_time(lambda: self._connection.post(route, body, timeout))
        if isinstance(response, Fault):
            seconds_left()  # If the caller's deadline cut it short, the server is not to blame.
            return response
        outcome, costs = read_response(response)
        self.count(**costs)
        if isinstance(outcome, Reply):
            with self._lock:
                self._latest_answered = max(self._latest_answered, number)
        return outcome

    def _give_up(self, fault: Fault, batch: Batch) -> NoReturn:
        raise batch.stop(self._described(fault, "mend that, then run again"))

    def _described(self, fault: Fault, last_resort: str = "") -> str:
        cause = self._connection.masked(fault.cause)[:_LONGEST_CAUSE]
        remedy = (fault.remedy or last_resort).format(variable=self._connection.key_variable)
        return f"{self._connection.address} {cause}" + (f"; {remedy}" if remedy else "")
