"""Load a checkpoint through transformers, quietly, and with its faults put in our words."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
import transformers
from transformers.utils import logging as transformers_logging

from ctxrewrite.errors import ModelError, first_line
from ctxrewrite.models.hub import BORROWED_TOKENIZERS, Checkpoint
from ctxrewrite.models.tokens import Tokenizer, Tokens, length_limit


def load_config(checkpoint: Checkpoint) -> Any:
    with _loading(checkpoint, "a transformers model"):
        return transformers.AutoConfig.from_pretrained(checkpoint.folder, trust_remote_code=False)


def load_causal_config(checkpoint: Checkpoint) -> Any:
    """transformers would also load an encoder as one, and give nonsense."""
    config = load_config(checkpoint)
    # A model that also reads images is saved "for conditional generation", but so is BART.
    endings = ("CausalLM", "LMHeadModel", "ForConditionalGeneration")
    writes = any(name.endswith(endings) for name in config.architectures or ())
    is_known = type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING
    if not (writes and is_known) or getattr(config, "is_encoder_decoder", False):
        raise ModelError(f"{checkpoint.name} is not a causal language model; choose one that is")
    return config


def load_pretrained_tokenizer(checkpoint: Checkpoint, borrowed_from: str | None = None) -> Any:
    with _loading(checkpoint, "a model with a tokenizer"):
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            borrowed_from or checkpoint.folder, trust_remote_code=False
        )
    # With no vocabulary file, transformers makes a tokenizer that knows only its special tokens.
    if len(tokenizer) <= len(tokenizer.all_special_tokens):
        raise ModelError(f"{checkpoint.name} has no tokenizer files; save them in its folder")
    return tokenizer


def load_tokenizer(checkpoint: Checkpoint, config: Any) -> Tokenizer:
    pretrained = load_pretrained_tokenizer(checkpoint, BORROWED_TOKENIZERS.get(checkpoint.name))
    return Tokenizer(pretrained, length_limit(config, pretrained))


def load_model(
    auto_class: Any,
    checkpoint: Checkpoint,
    config: Any,
    dtype: torch.dtype | str,
    role: str,
    unused: tuple[str, ...] = (),
) -> Any:
    """Refuse a checkpoint that lacks weights, which transformers would fill in at random."""
    with _loading(checkpoint, role):
        model, report = auto_class.from_pretrained(
            checkpoint.folder,
            config=config,
            dtype=dtype,
            use_safetensors=not checkpoint.is_pickled,
            trust_remote_code=False,
            output_loading_info=True,
        )
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith(unused)):
        raise ModelError(
            f"{checkpoint.name} is not {role}: it has no trained {missing[0]}; choose one that is"
        )
    if dtype == torch.float16:
        model.register_forward_hook(lambda _, __, output: _refuse_nan(checkpoint, output[0]))
    return model.eval().requires_grad_(False)


def padded(batch: Sequence[Tokens], model: Any) -> dict[str, torch.Tensor]:
    """The arguments of a plain transformers model."""
    width = max(map(len, batch))

    def matrix(rows: list[tuple[int, ...]], filler: int) -> torch.Tensor:
        filled = [row + (filler,) * (width - len(row)) for row in rows]
        return torch.tensor(filled, device=model.device)

    arguments = {
        "input_ids": matrix([tokens.ids for tokens in batch], model.config.pad_token_id or 0),
        "attention_mask": matrix([(1,) * len(tokens) for tokens in batch], 0),
    }
    if getattr(model.config, "type_vocab_size", 0) > 1:
        arguments["token_type_ids"] = matrix([tokens.segments for tokens in batch], 0)
    return arguments


def _refuse_nan(checkpoint: Checkpoint, output: torch.Tensor) -> None:
    """A model that was trained in bfloat16 can overflow, and would then write nonsense."""
    if output.isnan().any():
        raise ModelError(f"{checkpoint.name} overflows float16; use --precision exact")


@contextmanager
def quietly() -> Iterator[None]:
    """With none of transformers' own warnings and bars."""
    verbosity = transformers_logging.get_verbosity()
    had_bars = transformers_logging.is_progress_bar_enabled()
    transformers_logging.set_verbosity(logging.CRITICAL)
    transformers_logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        yield
    finally:
        transformers_logging.set_verbosity(verbosity)
        if had_bars:
            transformers_logging.enable_progress_bar()  # type: ignore[no-untyped-call]


@contextmanager
def _loading(checkpoint: Checkpoint, role: str) -> Iterator[None]:
    try:
        with quietly():
            yield
    except Exception as error:  # Each file format and architecture raises its own kind.
        cause = first_line(error).split(": <class")[0]
        raise ModelError(
            f"cannot load {checkpoint.name} as {role} ({cause}); choose another model, "
            "or download this one again"
        ) from error
