"""A local language model that writes replies."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import takewhile

import torch
from jinja2 import TemplateError
from transformers import AutoModelForCausalLM

from ctxrewrite.models import shared_prefix
from ctxrewrite.models.adapters import Adapter
from ctxrewrite.models.batches import map_in_batches
from ctxrewrite.models.calibration import CALIBRATION_PAIRS
from ctxrewrite.models.decoding import Continuation, decode_alone, decode_together, read_prefix
from ctxrewrite.models.hardware import for_generation
from ctxrewrite.models.hub import Checkpoint
from ctxrewrite.models.loading import load_causal_config, load_model, load_pretrained_tokenizer
from ctxrewrite.models.stored_int8 import stored_int8
from ctxrewrite.models.swapping import can_use_kernels, use_kernels
from ctxrewrite.models.tokens import length_limit

_ZERO_WIDTH_SPACE = "\u200b"
# Some templates print today's date, which would make a seeded run differ from day to day.
_FIXED_DATE = "{% macro strftime_now(format) %}1 July 2025{% endmacro %}"
# The key-value cache sets these bounds: a token takes up to 0.4 MB in float32.
_BATCH_TOKENS = 4608
_PREFIXES_KEPT = 12


@dataclass(frozen=True, slots=True)
class Request:
    tokens: tuple[int, ...]
    max_tokens: int
    stop: str
    temperature: float
    seed: int

    def __len__(self) -> int:
        return len(self.tokens) + self.max_tokens


@dataclass(frozen=True, slots=True)
class Generation:
    text: str
    cut_off: bool
    log_probabilities: tuple[float, ...]


class TextGenerator:
    def __init__(
        self, checkpoint: Checkpoint, device: str, fast: bool, adapter: Adapter | None = None
    ) -> None:
        self.checkpoint, self.adapter = checkpoint, adapter
        config = load_causal_config(checkpoint)
        self.hardware = for_generation(device, fast and can_use_kernels(config))
        self._tokenizer = load_pretrained_tokenizer(checkpoint)
        self.is_chat = bool(self._tokenizer.chat_template)
        self.limit = length_limit(config, self._tokenizer)
        controls = [token for token in self._tokenizer.get_added_vocab() if token[1:].strip()]
        self._control_token = re.compile("|".join(map(re.escape, controls)) or "(?!)")

        # On a CPU the weights stay as stored until `use_kernels` converts them.
        dtype = "auto" if self.hardware.device.type == "cpu" else self.hardware.dtype
        load = partial(
            load_model, AutoModelForCausalLM, checkpoint, config, dtype, "a language model"
        )
        is_int8 = self.hardware.arithmetic == "int8"
        stored = stored_int8(checkpoint, load, self._calibration_sample()) if is_int8 else None
        self._model = model = use_kernels(load(), self.hardware, adapter, stored)
        ends = model.generation_config.eos_token_id
        self._end_tokens = {*(ends if isinstance(ends, list) else [ends])}
        self._end_tokens.add(self._tokenizer.eos_token_id)
        if is_int8 and not stored:
            with torch.inference_mode():
                model(input_ids=self._calibration_sample(), use_cache=False)

        self._shares_prefixes = config.model_type in shared_prefix.ARCHITECTURES
        if self._shares_prefixes:
            self.limit = min(self.limit, getattr(config, "sliding_window", None) or self.limit)
            model.set_attn_implementation(shared_prefix.ATTENTION)
        self._prefix = lru_cache(_PREFIXES_KEPT)(partial(read_prefix, self._model))

    def encode_chat(
        self, messages: Sequence[Mapping[str, str]], reply_start: str
    ) -> tuple[int, ...]:
        chat = [{**message, "content": self._defused(message["content"])} for message in messages]
        try:
            text = self._render(chat)
        except TemplateError:  # Some templates have no system role.
            system, first, *rest = chat
            merged = {**first, "content": f"{system['content']}\n\n{first['content']}"}
            text = self._render([merged, *rest])
        return tuple(
            self._tokenizer.encode(text + reply_start, add_special_tokens=False, verbose=False)
        )

    def encode_text(self, text: str) -> tuple[int, ...]:
        return tuple(self._tokenizer.encode(self._defused(text), verbose=False))

    @torch.inference_mode()
    def complete(self, requests: Sequence[Request], opening: Sequence[int]) -> list[Generation]:
        """As much of `opening` as all the requests begin with is computed once, and remembered."""
        columns = zip(opening, *(request.tokens[:-1] for request in requests), strict=False)
        alike = takewhile(lambda ids: self._shares_prefixes and len(set(ids)) == 1, columns)
        prefix = tuple(column[0] for column in alike)

        def run(rests: list[Request]) -> list[Generation]:
            batch = list(map(self._continuation, rests))
            if self._shares_prefixes:
                decode_together(self._model, self._prefix(prefix), batch)
            else:
                for row in batch:
                    decode_alone(self._model, row)
            return [
                Generation(self._text(row.tokens), row.cut_off, tuple(row.log_probabilities))
                for row in batch
            ]

        rests = [replace(request, tokens=request.tokens[len(prefix) :]) for request in requests]
        return map_in_batches(run, rests, max(_BATCH_TOKENS, self.hardware.batch_tokens))

    def _calibration_sample(self) -> torch.Tensor:
        sample = self.encode_text("\n".join(text for pair in CALIBRATION_PAIRS for text in pair))
        if self.is_chat:
            chat = [
                {"role": role, "content": content}
                for pair in CALIBRATION_PAIRS
                for role, content in zip(("user", "assistant"), pair, strict=True)
            ]
            sample = self.encode_chat(chat[:-1], "")
        return torch.tensor([sample[: self.limit]])

    def _continuation(self, request: Request) -> Continuation:
        return Continuation(
            prompt=request.tokens,
            max_tokens=request.max_tokens,
            temperature=request.temperature,
            random=torch.Generator().manual_seed(request.seed),
            is_complete=lambda tokens: request.stop in self._text(tokens),
            end_tokens=self._end_tokens,
        )

    def _render(self, chat: list[dict[str, str]]) -> str:
        return str(
            self._tokenizer.apply_chat_template(
                chat,
                chat_template=_FIXED_DATE + self._tokenizer.get_chat_template(),
                tokenize=False,
                add_generation_prompt=True,
                enable_thinking=False,
            )
        )

    def _defused(self, text: str) -> str:
        """A control token in a user's text stays plain text."""
        return self._control_token.sub(
            lambda match: match[0][0] + _ZERO_WIDTH_SPACE + match[0][1:], text
        )

    def _text(self, tokens: list[int]) -> str:
        text = self._tokenizer.decode(
            tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False
        )
        return str(text).replace(_ZERO_WIDTH_SPACE, "")
