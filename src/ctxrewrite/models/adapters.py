"""A PEFT adapter's files."""

from dataclasses import dataclass
from pathlib import Path

ADAPTER_SETTINGS = "adapter_config.json"
ADAPTER_WEIGHTS = "adapter_model.safetensors"


@dataclass(frozen=True)
class Adapter:
    folder: Path
