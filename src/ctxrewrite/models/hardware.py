"""Choose the device, and the number format that it runs well."""

import logging
import platform
import warnings
from dataclasses import dataclass
from functools import cache
from typing import Literal

import psutil
import torch

from ctxrewrite.errors import SettingError, first_line
from ctxrewrite.models import kernels

log = logging.getLogger(__name__)

Arithmetic = Literal["float32", "bfloat16", "float16", "int8"]


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    arithmetic: Arithmetic

    @property
    def dtype(self) -> torch.dtype:
        """The type of activations. On a CPU, only matrix products use another."""
        return torch.float32 if self.device.type == "cpu" else getattr(torch, self.arithmetic)

    @property
    def batch_tokens(self) -> int:
        """Enough to keep the matrix routine busy; on a CPU, few enough to stay in its cache."""
        return 1024 if self.device.type == "cpu" else 16_384


@dataclass(frozen=True)
class Machine:
    """What `doctor` tells of this computer."""

    software: str
    device: str
    free_memory: int
    """The device's, in bytes."""
    number_formats: list[Arithmetic]
    writes_in: Arithmetic


def for_scoring(device_name: str, fast: bool, tuned: bool) -> Hardware:
    """`tuned` says that the model's matrix products go through `kernels`."""
    device = chosen_device(device_name)
    if device.type != "cpu":
        return Hardware(device, "float16" if fast else "float32")
    # bfloat16 is slower than int8, but several times closer to float32.
    if fast and tuned and kernels.has_bfloat16():
        return Hardware(device, "bfloat16")
    # Weights of 7 bits would put BERTScore beyond the error bound of `fast`.
    return Hardware(device, "int8" if fast and tuned and kernels.has_int8(8) else "float32")


def for_generation(device_name: str, fast: bool) -> Hardware:
    hardware = for_scoring(device_name, fast, tuned=True)
    # Each new token reads every weight, so the smallest weights win. 7 bits do for choosing words.
    if fast and hardware.device.type == "cpu" and kernels.has_int8(7):
        return Hardware(hardware.device, "int8")
    # Chat models are trained in bfloat16, and some overflow float16.
    if fast and "bfloat16" in number_formats(hardware.device):
        return Hardware(hardware.device, "bfloat16")
    return hardware


def number_formats(device: torch.device) -> list[Arithmetic]:
    """Those that the device runs well."""
    has: dict[Arithmetic, bool] = {"float32": True, "float16": device.type != "cpu"}
    if device.type == "cpu":
        has |= {"bfloat16": kernels.has_bfloat16(), "int8": kernels.has_int8(7)}
    elif device.type == "cuda":
        has["bfloat16"] = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        has["bfloat16"] = torch.backends.mps.is_macos_or_newer(14, 0)
    return [name for name in has if has[name]]


def machine_with(device_name: str) -> Machine:
    device = chosen_device(device_name)
    if device.type == "cuda":
        kind, memory = torch.cuda.get_device_name(device), torch.cuda.mem_get_info(device)[0]
    else:  # A Mac's GPU shares the computer's memory.
        kind = f"{platform.machine()}, {torch.get_num_threads()} threads"
        memory = psutil.virtual_memory().available
    return Machine(
        f"Python {platform.python_version()}, torch {torch.__version__}, {platform.system()}",
        f"{device} ({kind})",
        memory,
        number_formats(device),
        for_generation(device_name, fast=True).arithmetic,
    )


def chosen_device(name: str) -> torch.device:
    listed = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    listed += ["mps"] if torch.backends.mps.is_available() else []
    listed += ["cpu"]
    if name.lower() == "auto":
        return _first_that_works(tuple(listed))
    wanted = "cuda:0" if name.lower() == "cuda" else name.lower()
    if wanted not in listed:
        raise SettingError(f"there is no device {name!r} here; use auto, {', '.join(listed)}")
    if fault := _fault_of(wanted):
        raise SettingError(f"{wanted} cannot be used ({fault}); use --device cpu")
    return torch.device(wanted)


@cache
def _first_that_works(listed: tuple[str, ...]) -> torch.device:
    for name in listed[:-1]:
        if not (fault := _fault_of(name)):
            return torch.device(name)
        log.warning("Not using %s: %s.", name, fault)
    return torch.device(listed[-1])


def _fault_of(name: str) -> str | None:
    """A GPU is listed even if its driver is too old, or torch has no code for its generation."""
    try:
        with warnings.catch_warnings(action="ignore"):
            (torch.ones(1, device=name) + 1).item()
    except (RuntimeError, AssertionError) as error:  # A build without CUDA raises the latter.
        return first_line(error)
    return None
