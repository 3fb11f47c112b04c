"""A plain function as a metric."""

import inspect
import json
import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import fields
from functools import partial
from typing import Any, overload

from ctxrewrite.errors import SettingError, first_line, unknown_choice
from ctxrewrite.metrics.cache import ChunkCache
from ctxrewrite.metrics.metric import Metric, Score
from ctxrewrite.records import Example, digest, number_in

log = logging.getLogger(__name__)

Function = Callable[..., Any]
_COLUMNS = [field.name for field in fields(Example)]


class FunctionMetric(Metric):
    """What `metric` makes. Calling it calls the function."""

    when_empty = None

    def __init__(
        self,
        function: Function,
        name: str | None = None,
        lower_is_better: bool = False,
        version: str | None = None,
        batched: bool = False,
    ) -> None:
        inner = function.func if isinstance(function, partial) else function
        self.name = name or str(getattr(inner, "__name__", type(inner).__name__))
        self.lower_is_better = lower_is_better
        self._function, self._batched, self._has_warned = function, batched, False
        self._settings = {"code": _code_hash(function), **({"v": version} if version else {})}
        parameters = inspect.signature(function).parameters.values()
        self._columns = [each.name for each in parameters if each.name in _COLUMNS]
        required = [
            each.name
            for each in parameters
            if each.default is each.empty
            and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
        ]
        for parameter in required:
            if parameter not in _COLUMNS:
                raise SettingError(
                    f"{self.name}: {unknown_choice('parameter', parameter, _COLUMNS)}"
                )
        if not self._columns:
            raise SettingError(f"{self.name} reads no column; give it a parameter such as rewrite")
        self.needs = tuple(required)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self._function(*arguments, **named)

    def settings(self) -> Mapping[str, object]:
        return self._settings

    def _settled(self, example: Example) -> Score | None:
        """Only the function knows what an empty rewrite deserves."""
        settled = super()._settled(example)
        return None if settled and settled.flags == ("empty",) else settled

    def measure(self, examples: Sequence[Example], memo: ChunkCache) -> list[Score]:
        if self._batched:
            return self._scores(examples)
        return [score for example in examples for score in self._scores([example])]

    def _scores(self, examples: Sequence[Example]) -> list[Score]:
        """A batch that fails is tried row by row, so that one bad row costs only itself."""
        columns = {name: [getattr(each, name) for each in examples] for name in self._columns}
        try:
            if self._batched:
                values = self._function(**columns)
            else:
                values = [self._function(**{name: cells[0] for name, cells in columns.items()})]
            return [self._score(value) for value, _ in zip(values, examples, strict=True)]
        except Exception as error:
            if len(examples) > 1:
                return [score for example in examples for score in self._scores([example])]
            if not self._has_warned:
                cause = f"{type(error).__name__}: {first_line(error)}"
                log.warning("%s failed on a row (%s); such rows are flagged.", self.name, cause)
                self._has_warned = True
            return [Score(None, (f"{self.name}-failed",))]

    def _score(self, value: Any) -> Score:
        number = None if value is None else number_in(float(value))
        return Score(number, (f"no-{self.name}",) if number is None else ())


@overload
def metric(
    function: Function,
    *,
    name: str | None = None,
    lower_is_better: bool = False,
    version: str | None = None,
    batched: bool = False,
) -> FunctionMetric: ...


@overload
def metric(
    *,
    name: str | None = None,
    lower_is_better: bool = False,
    version: str | None = None,
    batched: bool = False,
) -> Callable[[Function], FunctionMetric]: ...


def metric(
    function: Function | None = None,
    *,
    name: str | None = None,
    lower_is_better: bool = False,
    version: str | None = None,
    batched: bool = False,
) -> FunctionMetric | Callable[[Function], FunctionMetric]:
    """Make a function a `Metric`, by a call or as a decorator.

    Args:
        function: Returns a number, or None. Its parameters name the columns that it reads, such as
            `rewrite`, `source`, and the tuples `context` and `reference`. One with no default is
            needed. If it raises, that row's score is null and flagged.
        name: The column that it writes; by default the function's name.
        lower_is_better: Its direction, for every comparison.
        version: Goes into the signature, beside a hash of the function's own code. Change it
            when something else changes the scores, such as a model that the function loads.
        batched: The function takes a list for each column, and returns a list.

    Returns:
        A `Metric` that can still be called as the function. With no `function`, a decorator.

    Raises:
        SettingError: A parameter with no default is no column, or none is one.
    """

    def decorate(function: Function) -> FunctionMetric:
        return FunctionMetric(function, name, lower_is_better, version, batched)

    return decorate if function is None else decorate(function)


def _code_hash(function: Function) -> str:
    """Of its text and the plain values bound to it, so that an edit does not resume an old run."""
    if isinstance(function, partial):
        bound = [*function.args, *sorted(function.keywords.items())]
        return digest(_code_hash(function.func), _plain(bound)).hex()
    function = inspect.unwrap(function)
    if not inspect.isfunction(function):  # A method, or an object that can be called.
        owner = getattr(function, "__self__", function)
        method = getattr(function, "__func__", type(function).__call__)
        code = _code_hash(method) if inspect.isfunction(method) else type(owner).__name__
        return digest(code, _plain(list(getattr(owner, "__dict__", {}).values()))).hex()
    try:
        text = inspect.getsource(function)
    except OSError:  # It was typed at a prompt.
        compiled = function.__code__
        text = f"{compiled.co_code.hex()} {compiled.co_names} {_plain(compiled.co_consts)}"
    variables = inspect.getclosurevars(function)
    bound = [*(function.__defaults__ or ()), *variables.nonlocals.values()]
    return digest(text, _plain([*bound, *variables.globals.values()])).hex()


def _plain(values: Sequence[object]) -> list[str]:
    """Lists and dicts are passed over, since they are often caches that change as it runs."""
    found = []
    for value in values:
        if isinstance(value, str | int | float | tuple):
            with suppress(TypeError):
                found.append(json.dumps(value))
    return found
