"""A model that runs in this process."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING

from ctxrewrite.llm.generator import Prompt, Reply
from ctxrewrite.models.adapters import TUNING_FILE
from ctxrewrite.models.pool import Models
from ctxrewrite.records import Status

if TYPE_CHECKING:
    from ctxrewrite.models.generation import TextGenerator


@dataclass(frozen=True)
class LocalGenerator:
    name: str
    models: Models

    @property
    def signature(self) -> str:
        model = self._model
        adapter = f"+{model.adapter.revision}" if model.adapter else ""
        return f"model:{model.checkpoint}{adapter}|arithmetic:{model.hardware.arithmetic}"

    @property
    def is_chat(self) -> bool:
        return self._model.is_chat

    @property
    def is_tuned(self) -> bool:
        """Whether it was trained on ctxrewrite's short prompt."""
        model = self._model
        return ((model.adapter or model.checkpoint).folder / TUNING_FILE).is_file()

    def fits(self, prompt: Prompt) -> bool:
        return len(self._tokens(prompt)) + prompt.max_tokens <= self._model.limit

    def generate(self, prompts: Sequence[Prompt]) -> list[Reply]:
        replies: dict[Prompt, Reply] = {}
        for opening in dict.fromkeys(prompt.opening for prompt in prompts):
            alike = list(dict.fromkeys(p for p in prompts if p.opening == opening))
            replies.update(zip(alike, self._complete(alike), strict=True))
        return [replies[prompt] for prompt in prompts]

    def _complete(self, prompts: Sequence[Prompt]) -> list[Reply]:
        from ctxrewrite.models.generation import Request

        requests = [
            Request(self._tokens(p), p.max_tokens, p.stop, p.temperature, p.seed) for p in prompts
        ]
        opening = self._tokens(replace(prompts[0], request="", reply_start=""))
        return [
            Reply(
                prompt.reply_start + generated.text,
                Status.CUT_OFF if generated.cut_off else Status.OK,
                log_probabilities=generated.log_probabilities,
            )
            for prompt, generated in zip(
                prompts, self._model.complete(requests, opening), strict=True
            )
        ]

    def _tokens(self, prompt: Prompt) -> tuple[int, ...]:
        if prompt.is_raw or not self.is_chat:
            return self._model.encode_text(prompt.text)
        return self._model.encode_chat(list(map(asdict, prompt.messages)), prompt.reply_start)

    @property
    def _model(self) -> "TextGenerator":
        return self.models.text_generator(self.name)
