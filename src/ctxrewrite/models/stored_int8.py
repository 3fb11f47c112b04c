"""A language model's layers in int8, converted once and kept beside the Hub's downloads."""

import logging
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from filelock import FileLock
from huggingface_hub import cached_assets_path
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor

from ctxrewrite.errors import ModelError, first_line
from ctxrewrite.models.hub import Checkpoint
from ctxrewrite.models.kernels import Linear, Quantised, int8_linear, quantised, weight_bits
from ctxrewrite.models.swapping import KernelLinear, linears_of, replace_linears, weight_of

log = logging.getLogger(__name__)

FORMAT_VERSION = 1


def stored_int8(
    checkpoint: Checkpoint, load: Callable[[], Any], sample: Tensor
) -> Callable[[str], Linear] | None:
    """Each layer by its name, or None where nothing can be stored, as in a read-only image."""
    try:
        home = cached_assets_path("ctxrewrite", "int8", Path(checkpoint.name).name)
        folder = home / f"{checkpoint.revision}-{weight_bits()}-bit-v{FORMAT_VERSION}"
        if not folder.is_dir():
            with FileLock(f"{folder}.lock"):
                if not folder.is_dir():
                    _convert(checkpoint, load(), sample, folder)
    except (OSError, SafetensorError) as error:
        log.warning("Cannot store the converted model (%s), so each start is slower.", error)
        return None
    return lambda name: _read(folder / f"{name}.safetensors")


def _read(path: Path) -> Linear:
    try:
        return int8_linear(Quantised(**load_file(path)))
    except (OSError, SafetensorError) as error:
        raise ModelError(
            f"cannot read {path} ({first_line(error)}); delete its folder, which will be made again"
        ) from None


@torch.inference_mode()
def _convert(checkpoint: Checkpoint, model: Any, sample: Tensor, folder: Path) -> None:
    """One exact pass over the sample, in which each layer stores itself as its input arrives."""
    names, waiting = linears_of(model), set(linears_of(model))
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        unfinished = Path(scratch, folder.name)
        unfinished.mkdir()

        def stored(layer: Any, x: Tensor | None) -> Tensor:
            weight = _float_weight(checkpoint, names[layer], layer)
            bias = None if layer.bias is None else layer.bias.float()
            exact = weight if x is None else F.linear(x, weight, bias)
            tensors = quantised(weight, bias, x if x is not None and len(x) > 2 else None)
            contiguous = {key: each.contiguous() for key, each in tensors._asdict().items()}
            save_file(contiguous, unfinished / f"{names[layer]}.safetensors")
            waiting.discard(layer)
            return exact

        replace_linears(model, lambda layer: KernelLinear(lambda x: stored(layer, x)))
        model(input_ids=sample, use_cache=False)
        for layer in list(waiting):  # Such as an expert that the sample never reached.
            stored(layer, None)
        unfinished.rename(folder)


def _float_weight(checkpoint: Checkpoint, name: str, layer: Any) -> Tensor:
    """Read through the model, a weight would count as memory until the whole model is let go."""
    weight, key = weight_of(layer), f"{name}.weight"
    for path in checkpoint.folder.glob("model*.safetensors"):
        with safe_open(path, "pt") as file:
            if key in file.keys():  # noqa: SIM118 - it is no dict
                apart: Tensor = file.get_tensor(key)
                if apart.shape == weight.shape and torch.equal(apart[0], weight[0]):
                    return apart.to(torch.float32, copy=True)
    return weight.to(torch.float32, copy=True)
