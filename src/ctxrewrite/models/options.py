"""How models are run, as apart from what they are asked."""

from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

from ctxrewrite.errors import SettingError
from ctxrewrite.models.pool import Models, Precision
from ctxrewrite.progress import OnProgress, ignore_progress
from ctxrewrite.records import parse_choice


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """`Scorer`, `Rewriter` and `Preparer` all take these. `Scorer` documents each."""

    precision: str = Precision.EXACT
    device: str = "auto"
    allow_pickle: bool = False
    on_progress: OnProgress = field(default=ignore_progress, repr=False)

    def __post_init__(self) -> None:
        parse_choice(Precision, self.precision, SettingError)

    @cached_property
    def models(self) -> Models:
        precision = parse_choice(Precision, self.precision, SettingError)
        return Models(self.device, precision, self.allow_pickle, self.on_progress)

    @property
    def run_options(self) -> dict[str, Any]:
        """As keywords, to make something else that runs the same way."""
        return {each.name: getattr(self, each.name) for each in fields(RunOptions)}
