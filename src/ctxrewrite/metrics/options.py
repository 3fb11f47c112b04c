"""The settings of a scoring run."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from ctxrewrite import defaults
from ctxrewrite.errors import SettingError, require_at_least
from ctxrewrite.llm.backends import Model, portable_name
from ctxrewrite.models.options import RunOptions
from ctxrewrite.progress import ignore_progress
from ctxrewrite.styles.catalog import Catalog


@dataclass(frozen=True, kw_only=True)
class ScoreOptions(RunOptions):
    """What to measure. `Scorer` documents each field, where `help` shows it."""

    context_window: int | None = None
    alpha: float = defaults.ALPHA
    bertscore_model: str = defaults.BERTSCORE_MODEL
    bertscore_layer: int | None = None
    rescale: bool = False
    nsp_model: str = defaults.NSP_MODEL
    sbert_model: str = defaults.SBERT_MODEL
    language_model: str = defaults.LANGUAGE_MODEL
    entailment_model: str | None = None
    support_model: str | None = None
    amr_model: str | None = None
    wordnet: str | None = None
    styles: Sequence[str | os.PathLike[str]] = ()
    style_models: str | Sequence[str] = ()
    rubric_model: Model | None = None
    rubric: str | None = None
    rubric_cache: bool | str | os.PathLike[str] = True

    def __post_init__(self) -> None:
        super().__post_init__()
        require_at_least(1, context_window=self.context_window)
        if not 0 <= self.alpha <= 1:
            raise SettingError(f"alpha is {self.alpha}; give a weight from 0 to 1")
        if self.rubric is not None and not (self.rubric.strip() and self.rubric_model):
            raise SettingError("--rubric needs some text, and a chat model in --rubric-model")

    def portable(self) -> Self:
        """The same settings, with nothing that ties them to this process."""
        grader = portable_name(self.rubric_model) if self.rubric_model else None
        return replace(
            self, on_progress=ignore_progress, styles=self.catalog.folders, rubric_model=grader
        )

    def knowing(self, to: str | os.PathLike[str] | None) -> Self:
        """The settings for one call, whose `to` may be a style's folder."""
        folder = self.catalog.folder_for(to) if to else None
        return replace(self, styles=[*self.catalog.folders, folder]) if folder else self

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog(self.styles)
