"""The fastest `x @ weight.T + bias` that this processor has.

The oneDNN operators are private to torch, so they appear only here. Each is tried once
on a known product before it is trusted; `F.linear` serves wherever one is missing or wrong.
"""

import os
import platform
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

Linear = Callable[[Tensor], Tensor]

_TYPICAL_ROWS = 1024

# oneDNN and its wrapper each keep code and buffers for the last 1,024 shapes. Packed batches nearly
# all differ in shape, so memory would grow by a gigabyte over a long run.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "32")
os.environ.setdefault("LRU_CACHE_CAPACITY", "32")


def make_linear(weight: Tensor, bias: Tensor | None, arithmetic: str) -> Linear:
    """On a CPU it takes and gives float32, whatever the arithmetic within.

    An int8 layer takes its first input as a sample to calibrate on.
    """
    if weight.device.type != "cpu":
        return partial(F.linear, weight=weight, bias=bias)
    # The copies let go of the checkpoint file, which would otherwise stay mapped in memory.
    bias = None if bias is None else bias.to(torch.float32, copy=True)
    if arithmetic == "int8":
        return _SelfCalibrating(weight, bias)
    if arithmetic == "bfloat16":
        product = _prepacked_linear(weight.bfloat16(), bias)
        return lambda x: product(x.bfloat16()).float()
    if has_prepacking():
        return _prepacked_linear(weight.float(), bias)
    return partial(F.linear, weight=weight.to(torch.float32, copy=True), bias=bias)


@cache
def has_prepacking() -> bool:
    return _multiplies_right(lambda weight: _prepacked_linear(weight, None))


def has_int8(weight_bits: int) -> bool:
    return _is_exact(_as_matrix_product, weight_bits)


def has_bfloat16() -> bool:
    """In hardware: emulated bfloat16 is several times slower than float32."""
    return has_prepacking() and bool(getattr(torch.cpu, "_is_avx512_bf16_supported", bool)())


def _is_x86() -> bool:
    return platform.machine().lower() in ("x86_64", "amd64")


def _multiplies_right(make: Callable[[Tensor], Linear], weight_value: int = 63) -> bool:
    weight, x = torch.full((32, 64), float(weight_value)), torch.full((4, 64), 255.0)
    try:
        return _is_x86() and torch.equal(make(weight)(x), F.linear(x, weight))
    except (AttributeError, RuntimeError, TypeError):
        return False


@cache
def _is_exact(product: Callable[[Tensor, Tensor], Linear], weight_bits: int) -> bool:
    """Without VNNI, pairs of products are summed in 16 bits, which leaves 7 for a weight."""
    largest = 2 ** (weight_bits - 1) - 1
    return _multiplies_right(lambda weight: product(weight, torch.ones(32)), largest)


def _prepacked_linear(weight: Tensor, bias: Tensor | None) -> Linear:
    packed = torch.ops.mkldnn._reorder_linear_weight(weight.contiguous(), _TYPICAL_ROWS)
    return lambda x: torch.ops.mkldnn._linear_pointwise(x, packed, bias, "none", [], "")


def _integer_product(levels: Tensor, steps: Tensor) -> Linear:
    """`floor(x) @ (levels * steps).T`, for x from 0 to 255.

    Without VNNI, oneDNN's matrix product lays the weights out again at each call, which for a few
    rows takes most of the time. Its convolution does that once.
    """
    convolves = not has_int8(8) and _is_exact(_as_convolution, 7)
    return (_as_convolution if convolves else _as_matrix_product)(levels, steps)


def _as_matrix_product(levels: Tensor, steps: Tensor) -> Linear:
    shape = [_TYPICAL_ROWS, levels.shape[1]]
    packed = torch.ops.onednn.qlinear_prepack(levels.to(torch.int8).contiguous(), shape)
    zeros = torch.zeros(len(steps), dtype=torch.long)
    return lambda x: torch.ops.onednn.qlinear_pointwise(
        x.to(torch.uint8), 1.0, 0, packed, steps, zeros, None, 1.0, 0, torch.float32, "none", [], ""
    )


def _as_convolution(levels: Tensor, steps: Tensor) -> Linear:
    """The rows are the pixels of an image one pixel high, and each filter covers one pixel."""
    geometry = [1, 1], [0, 0], [1, 1], 1  # Stride, padding, dilation and groups.
    filters, shape = levels.to(torch.int8)[..., None, None], [1, levels.shape[1], 1, _TYPICAL_ROWS]
    packed = torch.ops.onednn.qconv_prepack(filters.contiguous(), steps, 1.0, 0, *geometry, shape)
    zeros = torch.zeros(len(steps), dtype=torch.long)
    settings = 1.0, 0, packed, steps, zeros, None, *geometry, 1.0, 0, torch.float32

    def product(x: Tensor) -> Tensor:
        image = x.to(torch.uint8).reshape(1, 1, -1, x.shape[-1]).permute(0, 3, 1, 2)
        result: Tensor = torch.ops.onednn.qconv_pointwise(image, *settings, "none", [], "")
        return result.permute(0, 2, 3, 1).reshape(*x.shape[:-1], -1)

    return product


class Quantised(NamedTuple):
    """A layer in 8 bits that keeps a transformer's scores.

    A few channels of a transformer's activations are far larger than the rest, and would use up
    the 8 bits. So each channel is centred, and part of its spread is moved into the weights
    (Xiao et al. 2023, SmoothQuant).
    """

    levels: Tensor
    steps: Tensor
    gain: Tensor
    shift: Tensor
    sums_and_bias: Tensor


def quantised(weight: Tensor, bias: Tensor | None, sample: Tensor | None) -> Quantised:
    """Works in place on a float32 `weight`, which for an output layer is a gigabyte.

    With no `sample` of its inputs, their channels are left as they are.
    """
    mean, gain = torch.zeros(weight.shape[1]), torch.ones(weight.shape[1])
    if sample is not None:
        sample = sample[1:]  # A language model's first token is like no other.
        mean, spread = sample.mean(0), sample.std(0)
        spread += 0.3 * spread.mean()  # A channel that is quiet in the sample may not stay so.
        size = torch.linalg.vector_norm(weight, dim=0) / len(weight) ** 0.5
        gain = (size.clamp_min(1e-5) / spread.clamp_min(1e-12)).sqrt()
    offset = weight @ mean + (0 if bias is None else bias)
    smoothed = weight.div_(gain)
    limit = 2 ** (weight_bits() - 1) - 1
    steps = torch.maximum(smoothed.amax(1), -smoothed.amin(1)).clamp_min(1e-12) / limit
    levels = smoothed.div_(steps[:, None]).round_()
    sums_and_bias = torch.stack([levels.sum(1) * steps, offset])
    return Quantised(levels.to(torch.int8), steps, gain, -mean * gain, sums_and_bias)


def weight_bits() -> int:
    return 8 if has_int8(8) else 7


def int8_linear(layer: Quantised) -> Linear:
    """Each token gets a scale of its own, which keeps a row independent of its neighbours."""
    steps, gain, shift, sums_and_bias = (each.clone() for each in layer[1:])
    product = _integer_product(layer.levels, steps)

    def linear(x: Tensor) -> Tensor:
        x = torch.addcmul(shift, x, gain)
        low = x.amin(-1, keepdim=True)
        step = (x.amax(-1, keepdim=True) - low).clamp_min_(1e-12) / 255
        # Half a step less makes the cast's rounding down a rounding to nearest.
        whole = product(x.sub_(low - step / 2).mul_(1 / step))
        offsets = torch.cat([low, torch.ones_like(low)], dim=-1)
        return whole.mul_(step).addmm_(offsets, sums_and_bias)

    return linear


class _SelfCalibrating:
    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        self._linear: Linear = partial(self._calibrate, weight, bias)

    def __call__(self, x: Tensor) -> Tensor:
        return self._linear(x)

    def _calibrate(self, weight: Tensor, bias: Tensor | None, x: Tensor) -> Tensor:
        weight = weight.to(torch.float32, copy=True)
        exact = F.linear(x, weight, bias)
        self._linear = int8_linear(quantised(weight, bias, x))
        return exact
