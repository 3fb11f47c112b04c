"""A PEFT adapter: its files, the model that it adapts, and putting the two together."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ctxrewrite import defaults
from ctxrewrite.errors import ModelError, first_line

ADAPTER_SETTINGS = "adapter_config.json"
ADAPTER_WEIGHTS = "adapter_model.safetensors"
TUNING_FILE = "ctxrewrite.json"
"""Marks an adapter or a model as trained on ctxrewrite's short prompt."""


@dataclass(frozen=True)
class Adapter:
    folder: Path

    @cached_property
    def base(self) -> str:
        """The adapted model's folder, Hub id or `id@revision`."""
        path = self.folder / ADAPTER_SETTINGS
        try:
            settings = json.loads(path.read_bytes())
        except (OSError, ValueError) as error:
            raise ModelError(f"cannot read {path} ({first_line(error)}); restore it") from None
        if not (name := settings.get("base_model_name_or_path")):
            raise ModelError(f"{path} has no base_model_name_or_path; add the adapted model's id")
        return f"{name}@{settings['revision']}" if settings.get("revision") else str(name)

    @cached_property
    def revision(self) -> str:
        """A hash of its weights."""
        combined = hashlib.sha256()
        for path in sorted(self.folder.glob("*.safetensors")):
            combined.update(path.read_bytes())
        return combined.hexdigest()[:8]

    def attached_to(self, model: Any, trainable: bool = False) -> Any:
        """peft's wrapper of `model`, whose own layers it changes in place."""
        from peft import PeftModel

        if not (self.folder / ADAPTER_WEIGHTS).is_file():
            raise ModelError(f"{self.folder} has no {ADAPTER_WEIGHTS}; save it as safetensors")
        try:
            adapted = PeftModel.from_pretrained(model, self.folder, is_trainable=trainable)
        except Exception as error:  # Each kind of adapter raises its own kind.
            raise ModelError(
                f"{self.folder} is no usable adapter of {self.base} ({first_line(error)}); "
                "save it again with peft"
            ) from error
        if adapted.active_peft_config.is_prompt_learning:
            raise ModelError(
                f"{self.folder} learns a prompt and no weights; choose an adapter such as LoRA"
            )
        return adapted


_SHIPPED = (Path(__file__).parents[1] / "weights").resolve()
SHIPPED_JUDGE = Adapter(_SHIPPED / "judge")
SHIPPED_REWRITER = Adapter(_SHIPPED / "rewriter")


def locate_adapter(name: str) -> Adapter | None:
    """The adapter that a folder or Hub id holds, or None if it is a whole model, or nothing."""
    if name == defaults.MODEL:
        return SHIPPED_REWRITER
    folder = Path(name).expanduser()
    if folder.is_dir():
        return Adapter(folder) if (folder / ADAPTER_SETTINGS).is_file() else None

    import huggingface_hub as hub

    repo, _, revision = name.partition("@")
    at: dict[str, Any] = {"revision": revision or None}
    with suppress(Exception):  # Looking for a whole model next fails too, and says why.
        if isinstance(cached := hub.try_to_load_from_cache(repo, ADAPTER_WEIGHTS, **at), str):
            return Adapter(Path(cached).parent)
        is_whole = isinstance(hub.try_to_load_from_cache(repo, "config.json", **at), str)
        if not is_whole and hub.file_exists(repo, ADAPTER_SETTINGS, **at):
            files = [ADAPTER_SETTINGS, ADAPTER_WEIGHTS, TUNING_FILE]
            return Adapter(Path(hub.snapshot_download(repo, allow_patterns=files, **at)))
    return None
