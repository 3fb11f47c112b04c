"""What a server's response means for the row, and for the run."""

import json
import re
import time
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from enum import StrEnum
from http.client import responses as status_names
from typing import Any

from ctxrewrite.llm.generator import Reply
from ctxrewrite.records import Status, number_in

# OpenAI's words for how a reply ended, and those that gateways pass on. Any other is a failure.
_ENDINGS = {
    **dict.fromkeys(("stop", "eos", "eos_token", "end_turn", "stop_sequence"), Status.OK),
    **dict.fromkeys(("length", "max_tokens", "model_length"), Status.CUT_OFF),
    **dict.fromkeys(("content_filter", "content_policy_violation", "safety"), Status.FILTERED),
    "refusal": Status.REFUSED,
}
_ONLY_THINKING = re.compile(r"\s*(<think>.*</think>\s*)?", re.DOTALL)
_WHERE_ERRORS_SPEAK = ("error", "message", "detail", "loc", "msg", "metadata", "raw")


class Remedy(StrEnum):
    SERVER = "check --base-url, and that the server is running"
    KEY = "check {variable}"
    MODEL = "check --model, and that --base-url ends in /v1"
    ADDRESS = "check that --base-url ends in /v1"
    CREDIT = "add credit, then run again"
    PACE = "lower --concurrency, or wait, then run again"
    TIMEOUT = "raise --timeout, or lower --concurrency"
    ROOM = "raise --max-tokens, or lower --reasoning-effort"


_REMEDIES = {
    **dict.fromkeys((401, 403), Remedy.KEY),
    **dict.fromkeys((404, 405), Remedy.MODEL),
    402: Remedy.CREDIT,
    429: Remedy.PACE,
}


@dataclass(frozen=True, slots=True)
class Fault:
    cause: str
    remedy: Remedy | None = None
    can_retry: bool = False
    wait: float | None = None
    status: Status = Status.FAILED
    """The row's status, if the fault proves to be the row's own."""
    text: str | None = None
    rejection: str | None = None
    """The server's words, if it found the request itself invalid."""

    @property
    def is_of_the_server(self) -> bool:
        """Whether every other row is sure to fail alike."""
        causes = (Remedy.SERVER, Remedy.KEY, Remedy.MODEL, Remedy.CREDIT)
        return self.remedy in causes and self.status is Status.FAILED


@dataclass(frozen=True, slots=True)
class Response:
    status: int
    text: str
    retry_after: str | None = None


def read_response(response: Response) -> tuple[Reply | Fault, dict[str, int]]:
    """The outcome, and the tokens that it cost."""
    try:
        body = json.loads(response.text)
    except (ValueError, RecursionError):
        body = None if response.text.lstrip().startswith("<") else response.text
    if isinstance(body, list) and body:
        body = body[0]
    if response.status >= 300:
        return _fault_in(body, response), {}
    try:
        if body.get("error"):
            return _fault_in(body, response), {}
        choice, usage = body["choices"][0], body.get("usage") or {}
        costs = {name: int(usage.get(name) or 0) for name in ("prompt_tokens", "completion_tokens")}
        return _fault_in(choice, response) if choice.get("error") else _outcome_of(choice), costs
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
        return Fault(f"did not answer in OpenAI's format{_quoted(body)}", Remedy.ADDRESS), {}


def _outcome_of(choice: Any) -> Reply | Fault:
    message = choice.get("message") or {"content": choice.get("text")}
    said = message.get("refusal") or message.get("content")
    if isinstance(said, list):
        said = "".join(part["text"] for part in said if part.get("type", "text") == "text")
    text = said.encode(errors="replace").decode() if said else None
    ending = choice.get("finish_reason")
    status = Status.REFUSED if message.get("refusal") else _status_named(ending)
    if status is None:
        return Fault(f"did not finish its reply (finish_reason: {ending})", can_retry=True)
    if status in (Status.FILTERED, Status.REFUSED):
        return Fault(f"{status} the request{_quoted(text or ending)}", status=status, text=text)
    if text and not _ONLY_THINKING.fullmatch(text):
        return Reply(text, status)
    if status is Status.CUT_OFF:
        return Fault("reached its token limit before it answered", Remedy.ROOM, status=status)
    return Fault("gave a reply with no content")


def _status_named(word: object) -> Status | None:
    """A detail may follow the word, as in `content_filter: PROHIBITED_CONTENT`."""
    return _ENDINGS.get(str(word).partition(":")[0].lower())


def _fault_in(body: Any, response: Response) -> Fault:
    error = body.get("error", body) if isinstance(body, dict) else None
    code, kind = (error.get("code"), error.get("type")) if isinstance(error, dict) else (None, None)
    status = response.status
    if status < 300:  # It had sent its status before it failed, and the true one is the code.
        status = int(str(code)) if re.fullmatch(r"[45]\d\d", str(code)) else 502
    cause = f"answered {status}{_quoted(body) or _quoted(status_names.get(status))}"
    remedy, wait = _REMEDIES.get(status), _seconds(response.retry_after)
    if "insufficient_quota" in (code, kind):
        return Fault(cause, Remedy.CREDIT)
    if status == 403 or Status.FILTERED in (_status_named(code), _status_named(kind)):
        return Fault(cause, remedy, status=Status.FILTERED)
    if status in (400, 422):
        return Fault(cause, rejection=_words_in(body))
    can_retry = status in (408, 409, 429) or status >= 500 or wait is not None
    return Fault(cause, remedy, can_retry, wait)


def _quoted(body: Any) -> str:
    return f" ({words.rstrip('.')})" if (words := _words_in(body)) else ""


def _words_in(error: Any) -> str:
    """The message, however it is nested, without the request that some servers send back."""
    if isinstance(error, dict):
        error = [error.get(name) for name in _WHERE_ERRORS_SPEAK]
    if isinstance(error, list):
        return ": ".join(dict.fromkeys(filter(None, map(_words_in, error))))
    return (
        " ".join(error.encode(errors="replace").decode().split()) if isinstance(error, str) else ""
    )


def _seconds(retry_after: str | None) -> float | None:
    """The header holds seconds, or a date."""
    if date := parsedate_tz(retry_after):
        return max(mktime_tz(date) - time.time(), 0)
    return number_in(retry_after)
