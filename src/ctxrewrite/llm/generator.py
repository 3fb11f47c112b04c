"""What a back end is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from ctxrewrite.errors import CtxRewriteError
from ctxrewrite.records import Status


@dataclass(frozen=True, slots=True)
class Message:
    """One turn of a chat prompt.

    Attributes:
        role: `system`, `user` or `assistant`.
        content: Its text.
    """

    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True, slots=True)
class Prompt:
    """What a back end is asked. A chat model takes `messages`, and a base model `text`.

    Attributes:
        opening: The instructions and examples, which many prompts share.
        request: The last user message, which holds the row.
        reply_start: Words that the reply is made to begin with, where the back end can do that.
        stop: Text that marks the end of a reply.
        max_tokens: Enough for the reply.
        temperature, seed: For sampling. At 0, take the likeliest words.
        is_raw: The model was tuned on the bare request, so put no chat template around it.
    """

    opening: tuple[Message, ...]
    request: str
    reply_start: str
    stop: str
    max_tokens: int
    temperature: float = 0.0
    seed: int = 0
    is_raw: bool = False

    @property
    def messages(self) -> tuple[Message, ...]:
        """The opening, and then the request."""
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
    """What a back end gives for one prompt.

    Attributes:
        text: What the model wrote, with any `reply_start` that it was made to begin with; or None.
        status: A `Status` or its value: `ok`, `refused`, `filtered`, `cut-off` or `failed`.
        fault: Why this one prompt failed.
        fatal: Why no prompt can succeed any more. The run saves its finished rows, and raises it.
        log_probabilities: Of each token that the model wrote, where the back end knows them.

    Raises:
        ValueError: The status is unknown.
    """

    text: str | None
    status: Status = Status.OK
    fault: str | None = None
    fatal: CtxRewriteError | None = None
    log_probabilities: tuple[float, ...] = field(default=(), compare=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "status", Status(self.status))  # A back end may give plain text.


class Generator(Protocol):
    """A back end: any object with these members, as `Rewriter`'s model or a `rubric_model`."""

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
        """Whether the model has room for `prompt` and its reply."""

    def generate(self, prompts: Sequence[Prompt]) -> list[Reply]:
        """A `Reply` for each of `prompts`, in order. A failure goes in its reply, unraised."""
