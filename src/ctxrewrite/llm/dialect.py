"""The body of a request, in the form that this server takes."""

import json
import logging
import re
import threading
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from enum import Enum
from typing import Any

from ctxrewrite.errors import SettingError, first_line, require_at_least
from ctxrewrite.llm.generator import Message, Prompt, Reply
from ctxrewrite.llm.responses import Fault
from ctxrewrite.records import Status

log = logging.getLogger(__name__)

_ROOM_FOR_A_PREAMBLE = 64
_ROOM_TO_THINK = 8192
_FIXED_FIELDS = ("model", "messages", "prompt", "stream")


class Quirk(Enum):
    """How a server can differ from most. Each value but the last names what it rejects."""

    NO_TEMPERATURE = "temperature"
    NO_SEED = "seed"
    NO_MAX_TOKENS = "max_tokens"
    NO_MAX_COMPLETION_TOKENS = "max_completion_tokens"
    NO_SYSTEM_ROLE = "system message"
    THINKS = "thinks"


Quirks = frozenset[Quirk]


@dataclass(frozen=True)
class Dialect:
    """What the user asks of each request. A quirk never takes any of this away."""

    model: str
    is_chat: bool
    max_tokens: int | None = None
    reasoning_effort: str | None = None
    extra_body: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        require_at_least(1, max_tokens=self.max_tokens)
        if fixed := [name for name in _FIXED_FIELDS if name in self.extra_body]:
            raise SettingError(f"the extra body cannot set {fixed[0]!r}; leave it out")
        try:
            json.dumps(self.extra_body, allow_nan=False)
        except (TypeError, ValueError) as error:
            raise SettingError(f"the extra body is not JSON ({first_line(error)})") from None

    def body(self, prompt: Prompt, quirks: Quirks = frozenset()) -> dict[str, Any]:
        """There is never an `n`: Ollama ignores it, and vLLM rejects it at temperature 0."""
        body: dict[str, Any] = {
            "model": self.model,
            "temperature": prompt.temperature,
            "seed": prompt.seed % 2**31 if prompt.temperature > 0 else None,
            "reasoning_effort": self.reasoning_effort,
        }
        if self.is_chat:
            messages = prompt.messages
            merged = _without_system_role(messages) if Quirk.NO_SYSTEM_ROLE in quirks else messages
            # The newer name is the only one that OpenAI's reasoning models take.
            is_renamed = Quirk.NO_MAX_TOKENS in quirks
            room = _ROOM_TO_THINK if is_renamed or Quirk.THINKS in quirks else _ROOM_FOR_A_PREAMBLE
            limit = "max_completion_tokens" if is_renamed else "max_tokens"
            body["messages"] = [asdict(message) for message in merged]
            body[limit] = self.max_tokens or prompt.max_tokens + room
        else:
            body |= {"prompt": prompt.text, "stop": [prompt.stop]}
            body["max_tokens"] = self.max_tokens or prompt.max_tokens
        body |= dict.fromkeys(quirk.value for quirk in quirks)
        return {
            name: value for name, value in {**body, **self.extra_body}.items() if value is not None
        }

    def may_have(self, quirk: Quirk) -> bool:
        """False if allowing for the quirk would undo one of the user's own settings."""
        if quirk is Quirk.THINKS:
            own_limits = self.extra_body.keys() & {"max_tokens", "max_completion_tokens"}
            return self.is_chat and not (self.max_tokens or own_limits)
        last_limit = Quirk.NO_MAX_COMPLETION_TOKENS if self.is_chat else Quirk.NO_MAX_TOKENS
        return quirk.value not in self.extra_body and not (quirk is last_limit and self.max_tokens)


class KnownQuirks:
    """What replies have shown about a server. A guess is kept only once it has brought a reply."""

    def __init__(self, dialect: Dialect) -> None:
        self.proven: Quirks = frozenset()
        self._dialect = dialect
        self._disproven: set[Quirk] = set()
        self._lock = threading.Lock()

    def guess(self, outcome: Reply | Fault, sent: dict[str, Any], tried: Quirks) -> Quirk | None:
        """A quirk that could explain the outcome, and is worth another request."""
        suspects = []
        if outcome.status is Status.CUT_OFF and Quirk.NO_MAX_TOKENS not in tried:
            suspects = [Quirk.THINKS]  # Not every server shows its thinking, or counts it.
        elif isinstance(outcome, Fault) and outcome.rejection is not None:
            named = {quirk.value: quirk for quirk in _at_stake(sent)}
            suspects = [
                named[w] for w in re.findall(r"\w+", outcome.rejection.lower()) if w in named
            ]
            # Chat templates refuse the role in words of their own, so it is simply tried without.
            if Quirk.NO_SYSTEM_ROLE in _at_stake(sent) - self._disproven:
                suspects.append(Quirk.NO_SYSTEM_ROLE)
        return next((q for q in suspects if q not in tried and self._dialect.may_have(q)), None)

    def learn(self, reply: Reply, sent: dict[str, Any], tried: Quirks) -> None:
        """What the server once took was not at fault, even if one long row did better without."""
        with self._lock:
            self._disproven |= _at_stake(sent)
            new = tried - self.proven - self._disproven
            if reply.status is Status.CUT_OFF:
                new -= {Quirk.THINKS}
            self.proven |= new
        for quirk in sorted(new, key=str):
            is_slow = quirk is Quirk.THINKS
            about = "needs room to think, and gets it" if is_slow else f"takes no {quirk.value}"
            log.warning("%s %s.", self._dialect.model, about)


def _at_stake(body: dict[str, Any]) -> set[Quirk]:
    """The quirks that would make a server reject this body."""
    has_system = any(message["role"] == "system" for message in body.get("messages", ()))
    return {q for q in Quirk if q.value in body or (q is Quirk.NO_SYSTEM_ROLE and has_system)}


def _without_system_role(messages: tuple[Message, ...]) -> tuple[Message, ...]:
    instructions = [message.content for message in messages if message.role == "system"]
    first, *rest = (message for message in messages if message.role != "system")
    return (Message(first.role, "\n\n".join([*instructions, first.content])), *rest)
