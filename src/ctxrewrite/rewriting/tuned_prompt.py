"""The prompt that adapters are trained on. Changing it would break every stored adapter."""

from dataclasses import dataclass

from ctxrewrite.llm.generator import Prompt, Reply
from ctxrewrite.records import Kind, Status
from ctxrewrite.rewriting.prompts import reply_room

_BACKGROUND = {Kind.CONVERSATION: "Context", Kind.DOCUMENT: "Text before"}
_MESSAGE = "Message:"


@dataclass(frozen=True, slots=True)
class TunedTemplate:
    """For a model that has learnt the job, and so needs no instructions and no examples."""

    style_name: str
    context_characters: float = 600

    def prompt(self, source: str, context: str, kind: Kind, keep: tuple[str, ...] = ()) -> Prompt:
        """Each line of the context is labelled, so that none can pose as the message."""
        turns = context.splitlines() if kind is Kind.CONVERSATION else [context]
        lines = [f"{_BACKGROUND[kind]}: {' '.join(turn.split())}" for turn in turns if turn.strip()]
        request = "\n".join([*lines, f"{_MESSAGE} {source.strip()}"]) + self._cue
        # The model ends by itself. This stop is for a server that does not know its end token.
        return Prompt((), request, "", self._cue, reply_room(source), is_raw=True)

    def read(self, reply: Reply, source: str) -> tuple[str | None, Status]:
        rewrite = (reply.text or "").partition(self._cue)[0].strip()
        if reply.status in (Status.OK, Status.CUT_OFF) and rewrite:
            return rewrite, reply.status
        return None, Status.FAILED if reply.status is Status.OK else reply.status

    @property
    def _cue(self) -> str:
        return f"\nSame message, {self.style_name}:"
