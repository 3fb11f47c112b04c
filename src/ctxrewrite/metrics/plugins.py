"""Find a user's own metrics: in a file, in a module, or by an entry point."""

import copy
import sys
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType

from ctxrewrite.errors import CtxRewriteError, SettingError, first_line
from ctxrewrite.metrics.function import FunctionMetric
from ctxrewrite.metrics.metric import Metric
from ctxrewrite.metrics.registry import METRICS, SETS
from ctxrewrite.records import digest
from ctxrewrite.tables.columns import COLUMNS, folded

ENTRY_POINTS = "ctxrewrite.metrics"


def installed() -> dict[str, EntryPoint]:
    """The metrics that other packages register, by name. None is imported until it is used."""
    found = {each.name.lower(): each for each in entry_points(group=ENTRY_POINTS)}
    return {name: each for name, each in found.items() if name not in METRICS | SETS}


def is_address(name: str) -> bool:
    """Whether it is `FILE.py:NAME` or `MODULE:NAME`."""
    return ":" in name


def own_metric(given: object) -> Metric:
    """From a function, a `Metric` or its class, the address of one, or an installed one's name."""
    if not isinstance(given, str):
        return _checked(_as_metric(given))
    try:
        if is_address(given):
            return _checked(_as_metric(_at(given)))
        found = copy.copy(_as_metric(installed()[given].load()))
        found.name = given
        return _checked(found)
    except CtxRewriteError:
        raise
    except Exception as error:  # Importing runs the user's code, which may raise anything.
        raise SettingError(
            f"cannot load the metric {given} ({type(error).__name__}: {first_line(error)}); "
            "mend it, or name one as FILE.py:NAME or MODULE:NAME"
        ) from error


def _at(address: str) -> object:
    place, _, name = address.rpartition(":")
    if not place.endswith(".py"):
        return resolve_name(address)
    path = Path(place).expanduser().resolve()
    return getattr(_run(path, path.read_bytes()), name)


@cache
def _run(path: Path, code: bytes) -> ModuleType:
    """The module is not left importable, so Ray sends its code to workers that lack the file."""
    module = ModuleType(f"{path.stem}_{digest(str(path)).hex()}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # A dataclass looks its module up.
    try:
        exec(compile(code, path, "exec"), vars(module))
    finally:
        del sys.modules[module.__name__]
    return module


def _as_metric(given: object) -> Metric:
    if isinstance(given, type) and issubclass(given, Metric):
        return given()
    if isinstance(given, Metric):
        return given
    if callable(given):
        return FunctionMetric(given)
    raise SettingError(f"a {type(given).__name__} is no metric; give a name, function or Metric")


def _checked(metric: Metric) -> Metric:
    name = getattr(metric, "name", "")
    if not name or {*name} & {*"<,:|"}:
        raise SettingError(f"{name!r} cannot name a metric; use metric(function, name='mine')")
    if folded(name) in (*METRICS, *SETS, *COLUMNS):
        raise SettingError(f"{name!r} is one of our metrics or columns; give yours another name")
    return metric
