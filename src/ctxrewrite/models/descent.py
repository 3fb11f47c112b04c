"""Gradient descent that can be stopped, and goes on from its last checkpoint."""

import random
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor

_Item = TypeVar("_Item")

_WARM_UP_SHARE = 0.03
_DECAY_SHARE = 0.6
_SECONDS_BETWEEN_CHECKPOINTS = 120
_BATCHES_SORTED_TOGETHER = 32


def shuffled_batches(
    items: Sequence[_Item], size: int, length: Callable[[_Item], int], draw: random.Random
) -> list[list[_Item]]:
    """One epoch. A batch's items are of similar length, so that little of it is padding."""
    order, batches = draw.sample(items, len(items)), []
    span = size * _BATCHES_SORTED_TOGETHER
    for start in range(0, len(order), span):
        alike = sorted(order[start : start + span], key=length)
        batches += [alike[at : at + size] for at in range(0, len(alike), size)]
    return draw.sample(batches, len(batches))


def descend(
    parameters: Mapping[str, Tensor],
    loss_of: Callable[[_Item], Tensor],
    batches: Sequence[_Item],
    rate: float,
    checkpoint: Path,
) -> Iterator[tuple[int, float]]:
    """Train, yielding how many batches are done and the latest one's loss."""
    optimiser = torch.optim.AdamW(
        parameters.values(), rate, betas=(0.9, 0.98), weight_decay=0, fused=True
    )
    done = _restore(parameters, optimiser, checkpoint) if checkpoint.exists() else 0
    saved_at = time.monotonic()
    for step in range(done, len(batches)):
        share = (step + 0.5) / len(batches)
        scale = min(share / _WARM_UP_SHARE, 1, (1 - share) / _DECAY_SHARE)
        optimiser.param_groups[0]["lr"] = rate * scale
        loss = loss_of(batches[step])
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(parameters.values(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        if time.monotonic() - saved_at >= _SECONDS_BETWEEN_CHECKPOINTS or step + 1 == len(batches):
            _save(parameters, optimiser, step + 1, checkpoint)
            saved_at = time.monotonic()
        yield step + 1, float(loss.detach())


def _save(
    parameters: Mapping[str, Tensor], optimiser: torch.optim.Optimizer, done: int, path: Path
) -> None:
    tensors = {name: parameter.detach() for name, parameter in parameters.items()}
    for name, parameter in parameters.items():
        tensors |= {f"{name}/{key}": each for key, each in optimiser.state[parameter].items()}
    unfinished = path.with_suffix(".partial")
    save_file(tensors, unfinished, {"done": str(done)})
    unfinished.replace(path)


def _restore(parameters: Mapping[str, Tensor], optimiser: torch.optim.Optimizer, path: Path) -> int:
    with safe_open(path, "pt") as file, torch.no_grad():
        for stored in file.keys():  # noqa: SIM118 - it is no dict
            name, _, key = stored.partition("/")
            parameter, tensor = parameters[name], file.get_tensor(stored)
            if key:
                optimiser.state[parameter][key] = tensor.to(parameter.device, copy=True)
            else:
                parameter.copy_(tensor)
        return int(file.metadata()["done"])
