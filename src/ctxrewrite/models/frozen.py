"""Run a model's frozen layers through `kernels` while an adapter trains beside them.

A frozen layer needs no gradient of its own, so both of its products can be in int8, which is
three times as fast as float32 (Wortsman et al. 2023, SwitchBack).
"""

from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from ctxrewrite.models.kernels import Linear, int8_linear, make_linear, quantised
from ctxrewrite.models.swapping import replace_linears, weight_of


def freeze_into_kernels(model: Any, arithmetic: str) -> None:
    """For a CPU. In int8, the model's next input is the sample to calibrate on."""
    replace_linears(
        model,
        lambda layer: layer.float() if layer.weight.requires_grad else _Frozen(layer, arithmetic),
    )


class _Frozen(torch.nn.Module):
    def __init__(self, layer: Any, arithmetic: str) -> None:
        super().__init__()
        self.weight, self.bias = weight_of(layer), layer.bias  # DoRA reads both.
        self.product = make_linear(self.weight, layer.bias, arithmetic)
        self._arithmetic = arithmetic

    def forward(self, x: Tensor) -> Tensor:
        result: Tensor = _Product.apply(x.flatten(0, -2), self)  # type: ignore[no-untyped-call]
        return result.view(*x.shape[:-1], -1)

    @cached_property
    def transposed_product(self) -> Linear:
        """Layers below the lowest adapter never need it."""
        if self._arithmetic == "int8":
            weight = self.weight.T.contiguous().to(torch.float32, copy=True)
            return int8_linear(quantised(weight, None, None))
        return make_linear(self.weight.T, None, self._arithmetic)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, layer: _Frozen) -> Tensor:
        context.layer = layer
        return layer.product(x)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return context.layer.transposed_product(gradient), None
