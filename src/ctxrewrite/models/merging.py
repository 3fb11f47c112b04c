"""Save a model with an adapter merged into its weights."""

import json
import shutil
from pathlib import Path
from typing import Any

from transformers import AutoModelForCausalLM, GenerationConfig

from ctxrewrite.errors import ModelError, first_line
from ctxrewrite.models.adapters import Adapter
from ctxrewrite.models.hub import Checkpoint
from ctxrewrite.models.loading import (
    load_causal_config,
    load_model,
    load_pretrained_tokenizer,
    quietly,
)

_TOKENIZER_FILES = ("*token*.json", "vocab.*", "merges.txt", "*.model", "chat_template.*")
_PASS_THROUGH = "{% for message in messages %}{{ message['content'] }}{% endfor %}"


def save_merged(
    base: Checkpoint, adapter: Adapter, folder: Path, dtype: str, takes_bare_prompts: bool
) -> None:
    """The base's own settings files are kept, since other tools may run an older transformers.

    Version 5 would write `rope_theta`, for one, where version 4 does not look for it.
    """
    config, tokenizer = load_causal_config(base), load_pretrained_tokenizer(base)
    model = load_model(AutoModelForCausalLM, base, config, dtype, "a language model")
    adapted = adapter.attached_to(model)
    try:
        merged = adapted.merge_and_unload(safe_merge=True)
    except (AttributeError, ValueError, NotImplementedError) as error:
        raise ModelError(
            f"cannot merge {adapter.folder} ({first_line(error)}); choose an adapter such as LoRA"
        ) from error
    merged.generation_config = _plain_decoding(merged, tokenizer)
    with quietly():
        merged.save_pretrained(folder)

    if merged.config.model_type == config.model_type:  # Else it is a larger model's text part.
        stored_as = dict.fromkeys(("dtype", "torch_dtype"), str(merged.dtype).split(".")[-1])
        _write_json(folder / "config.json", base.read_json("config.json") | stored_as)
    for path in {path for pattern in _TOKENIZER_FILES for path in base.folder.glob(pattern)}:
        if not (takes_bare_prompts and path.stem == "chat_template"):
            shutil.copyfile(path, folder / path.name)
    if takes_bare_prompts:
        # Servers leave it to a chat template to add what the tokenizer would put first.
        has_start = tokenizer.encode("")[:1] == [tokenizer.bos_token_id]
        template = {"chat_template": "{{ bos_token }}" * has_start + _PASS_THROUGH}
        settings = base.read_json("tokenizer_config.json") or {}
        _write_json(folder / "tokenizer_config.json", settings | template)


def _plain_decoding(model: Any, tokenizer: Any) -> Any:
    """A server would take the base's sampling and penalties as defaults. We use none of them."""
    ends = model.generation_config.eos_token_id
    ends = {*(ends if isinstance(ends, list) else [ends]), tokenizer.eos_token_id} - {None}
    return GenerationConfig(  # type: ignore[no-untyped-call]
        bos_token_id=tokenizer.bos_token_id,
        eos_token_id=sorted(ends),
        pad_token_id=tokenizer.pad_token_id,
    )


def _write_json(path: Path, fields: dict[str, Any]) -> None:
    path.write_text(json.dumps(fields, indent=2) + "\n", encoding="utf-8")
