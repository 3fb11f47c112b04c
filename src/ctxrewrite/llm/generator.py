"""What a back end is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from ctxrewrite.errors import CtxRewriteError
from ctxrewrite.records import Status


@dataclass(frozen=True, slots=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True, slots=True)
class Prompt:
    opening: tuple[Message, ...]
    """The instructions and examples, which many prompts share."""
    request: str
    reply_start: str
    """Words that the reply is made to begin with, where the back end can do that."""
    stop: str
    max_tokens: int
    temperature: float = 0.0
    seed: int = 0
    is_raw: bool = False
    """The model was tuned on the bare request, so no chat template should be put around it."""

    @property
    def messages(self) -> tuple[Message, ...]:
        return (*self.opening, Message("user", self.request))

    @property
    def text(self) -> str:
        """The prompt as a document that a base model continues."""
        if self.is_raw:
            return self.request
        lines = (m.content + ("\n" if m.role == "user" else "\n\n") for m in self.messages)
        return "".join(lines) + self.reply_start


@dataclass(frozen=True, slots=True)
class Reply:
    text: str | None
    status: Status = Status.OK
    fault: str | None = None
    """Why this one prompt failed."""
    fatal: CtxRewriteError | None = None
    """Why no prompt can succeed any more. The run saves its finished rows, then raises this."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "status", Status(self.status))  # A back end may give plain text.


class Generator(Protocol):
    @property
    def name(self) -> str:
        """The model's name, for the `model` column."""

    @property
    def signature(self) -> str:
        """Everything about the back end that can change a reply."""

    @property
    def is_chat(self) -> bool:
        """False for a base model, which continues `Prompt.text`."""

    def fits(self, prompt: Prompt) -> bool:
        """Whether the model has room for the prompt and its reply."""

    def generate(self, prompts: Sequence[Prompt]) -> list[Reply]: ...
