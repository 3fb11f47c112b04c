"""Train a language model's LoRA adapter to complete prompts, with peft."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import peft
import torch
import torch.nn.functional as F
from safetensors.torch import save_file
from torch import Tensor
from transformers import AutoModelForCausalLM
from transformers.pytorch_utils import Conv1D

from ctxrewrite.models.adapters import ADAPTER_WEIGHTS, Adapter
from ctxrewrite.models.calibration import CALIBRATION_PROMPTS
from ctxrewrite.models.descent import descend, shuffled_batches
from ctxrewrite.models.frozen import freeze_into_kernels
from ctxrewrite.models.hardware import for_generation
from ctxrewrite.models.hub import Checkpoint
from ctxrewrite.models.loading import load_causal_config, load_model, load_pretrained_tokenizer
from ctxrewrite.models.tokens import length_limit

RANK = 16
# The lower layers need no gradient if they have no adapter, which saves a sixth of the time.
_ADAPTED_SHARE_OF_LAYERS = 2 / 3
_BATCH = 8
_NO_LOSS = -100


@dataclass(frozen=True, slots=True)
class Completion:
    prompt: tuple[int, ...]
    reply: tuple[int, ...]

    def __len__(self) -> int:
        return len(self.prompt) + len(self.reply)


class LoraTrainer:
    def __init__(
        self, base: Checkpoint, start: Adapter | None, device: str, fast: bool, seed: int
    ) -> None:
        """`start` is an adapter to go on from."""
        self._base, self._seed = base, seed
        self._hardware = for_generation(device, fast)
        config = load_causal_config(base)
        self._tokenizer = load_pretrained_tokenizer(base)
        self.limit = length_limit(config, self._tokenizer)
        on_cpu = self._hardware.device.type == "cpu"
        dtype = "auto" if on_cpu else self._hardware.dtype
        model = load_model(AutoModelForCausalLM, base, config, dtype, "a language model")
        torch.manual_seed(seed)
        self._model: Any = (
            start.attached_to(model, trainable=True)
            if start
            else peft.get_peft_model(model, _new_adapter(model))
        )
        if on_cpu:
            freeze_into_kernels(model.base_model, self._hardware.arithmetic)
            # The output layer's gradient is nearly zero for all but a few words. In 8 bits those
            # zeros are all rounded one way, and together they drown the rest.
            freeze_into_kernels(model, "float32")
        self._model.to(self._hardware.device).eval()
        if self._hardware.arithmetic == "int8":
            self.mean_loss([self.encode(CALIBRATION_PROMPTS[0], "".join(CALIBRATION_PROMPTS[1:]))])

    def encode(self, prompt: str, reply: str) -> Completion:
        encode = self._tokenizer.encode
        replied = encode(reply, add_special_tokens=False, split_special_tokens=True, verbose=False)
        return Completion(
            tuple(encode(prompt, split_special_tokens=True, verbose=False)),
            (*replied, self._tokenizer.eos_token_id),
        )

    def train(
        self, examples: Sequence[Completion], epochs: int, rate: float, checkpoint: Path
    ) -> Iterator[tuple[int, int, float]]:
        """Yields the batches done, the batches in all, and the latest loss."""
        draw = random.Random(self._seed)
        batches = [b for _ in range(epochs) for b in shuffled_batches(examples, _BATCH, len, draw)]
        # One divisor for all batches, so that a token of a short reply weighs no more.
        usual_tokens = _BATCH * sum(len(each.reply) for each in examples) / len(examples)
        trained = {name: p for name, p in self._model.named_parameters() if p.requires_grad}
        steps = descend(trained, lambda b: self._loss(b) / usual_tokens, batches, rate, checkpoint)
        return ((done, len(batches), loss) for done, loss in steps)

    @torch.no_grad()
    def mean_loss(self, examples: Sequence[Completion]) -> float:
        """In nats for each token of the replies."""
        batches = shuffled_batches(examples, _BATCH, len, random.Random(0))
        return sum(float(self._loss(b)) for b in batches) / sum(len(e.reply) for e in examples)

    def save(self, folder: Path) -> None:
        save_adapter(self._model, self._base, folder)

    def _loss(self, batch: Sequence[Completion]) -> Tensor:
        """Padding comes last, where no real token of a causal model can see it."""
        width, first = max(map(len, batch)), min(len(each.prompt) for each in batch)
        ids = torch.zeros(len(batch), width, dtype=torch.long)
        targets = torch.full_like(ids, _NO_LOSS)
        for row, each in enumerate(batch):
            ids[row, : len(each)] = torch.tensor(each.prompt + each.reply)
            targets[row, len(each.prompt) : len(each)] = torch.tensor(each.reply)
        device, kept = self._hardware.device, width - first
        output = self._model(input_ids=ids[:, :-1].to(device), logits_to_keep=kept, use_cache=False)
        logits = output.logits[:, -kept:].flatten(0, 1).float()
        return F.cross_entropy(logits, targets[:, first:].flatten().to(device), reduction="sum")


def save_adapter(model: Any, base: Checkpoint, folder: Path) -> None:
    """In peft's layout, at half the size, and tied to the very weights that it was trained on."""
    config = model.peft_config["default"]
    config.base_model_name_or_path = base.name if base.from_hub else str(base.folder.resolve())
    config.revision = base.folder.name if base.from_hub else None
    config.inference_mode = True
    config.save_pretrained(folder)
    weights = peft.get_peft_model_state_dict(model, save_embedding_layers=False)
    halved = {name: each.half().cpu() for name, each in weights.items()}
    save_file(halved, folder / ADAPTER_WEIGHTS, {"format": "pt"})


def _new_adapter(model: Any) -> Any:
    layers = model.config.get_text_config().num_hidden_layers
    linears = {
        name.rpartition(".")[2]: each
        for name, each in model.named_modules()
        if isinstance(each, torch.nn.Linear | Conv1D) and each is not model.get_output_embeddings()
    }
    return peft.LoraConfig(
        task_type="CAUSAL_LM",
        r=RANK,
        lora_alpha=2 * RANK,
        target_modules=sorted(linears),
        layers_to_transform=list(range(layers - round(layers * _ADAPTED_SHARE_OF_LAYERS), layers)),
        fan_in_fan_out=any(isinstance(each, Conv1D) for each in linears.values()),
    )
