"""Put the matrix routines of `kernels` into any transformers model."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from transformers import PreTrainedModel
from transformers.pytorch_utils import Conv1D

from ctxrewrite.models.adapters import Adapter
from ctxrewrite.models.hardware import Hardware
from ctxrewrite.models.kernels import Linear, make_linear

_LINEAR = (torch.nn.Linear, Conv1D)


class KernelLinear(torch.nn.Module):
    def __init__(self, linear: Linear) -> None:
        super().__init__()
        self._linear = linear

    def forward(self, x: Tensor) -> Tensor:
        return self._linear(x.flatten(0, -2)).view(*x.shape[:-1], -1)


def weight_of(layer: Any) -> Tensor:
    """As [outputs, inputs], which GPT-2 stores the other way round."""
    weight: Tensor = layer.weight.T if isinstance(layer, Conv1D) else layer.weight
    return weight.detach()


def linears_of(model: Any) -> dict[Any, str]:
    """Each matrix layer, with its name."""
    return {layer: name for name, layer in model.named_modules() if isinstance(layer, _LINEAR)}


def can_use_kernels(config: Any) -> bool:
    """Mamba's layers, alone or in a hybrid, read their matrices instead of calling them."""
    return not any("mamba" in name for name in (config.model_type, *vars(config)))


def use_kernels(
    model: Any,
    hardware: Hardware,
    adapter: Adapter | None = None,
    ready: Callable[[str], Linear] | None = None,
) -> Any:
    """The model on its device. `ready` gives a layer that is converted already, by its name.

    An adapter stays beside the layers, so that all adapters of one model share its conversion.
    """
    names = {id(layer): name for layer, name in linears_of(model).items()}
    if adapter:
        adapter.attached_to(model)
    if isinstance(model, PreTrainedModel) and not can_use_kernels(model.config):
        return model.to(hardware.device, torch.float32).eval()

    def converted(layer: Any) -> Any:
        if id(layer) not in names:
            return layer.float()
        arguments = weight_of(layer), layer.bias, hardware.arithmetic
        kernel = KernelLinear(ready(names[id(layer)]) if ready else make_linear(*arguments))
        if adapter:  # Some kinds, such as DoRA, read the weights that they adapt.
            kernel.weight, kernel.bias = layer.weight, layer.bias
        return kernel

    if hardware.device.type == "cpu":
        replace_linears(model, converted)
    return model.to(hardware.device).eval()


def replace_linears(model: Any, replacement: Callable[[Any], torch.nn.Module]) -> None:
    """The rest becomes float32. Layers are replaced one by one, so memory never holds two."""
    # These go first: an output layer that is tied to the embeddings then holds their copy,
    # and not the checkpoint file, whose pages count as memory for as long as it is open.
    for module in model.modules():
        if not isinstance(module, _LINEAR):
            for parameter in module.parameters(recurse=False):
                parameter.data = parameter.data.to(torch.float32, copy=True)
    for name in list(linears_of(model).values()):
        model.set_submodule(name, replacement(model.get_submodule(name)))
