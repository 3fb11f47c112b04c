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
    """What to measure. Each model is a Hub id, `id@revision` or a folder."""

    context_window: int | None = None
    """How many of the latest turns or sentences to use; None for all."""
    alpha: float = defaults.ALPHA
    """The weight of `bertscore` in `ctxsimfit`."""
    bertscore_model: str = defaults.BERTSCORE_MODEL
    bertscore_layer: int | None = None
    """None for the layer that BERTScore's authors chose, or the last if they chose none."""
    rescale: bool = False
    """Rescale BERTScore so that unrelated sentences score about 0."""
    nsp_model: str = defaults.NSP_MODEL
    sbert_model: str = defaults.SBERT_MODEL
    language_model: str = defaults.LANGUAGE_MODEL
    """For `perplexity` and `coherence`."""
    entailment_model: str | None = None
    """A second opinion for `meaning`: does the rewrite imply the source?"""
    support_model: str | None = None
    """A second opinion for `meaning`: do the context and source imply the rewrite?"""
    amr_model: str | None = None
    """An amrlib parser's folder, for rows that have no graphs."""
    wordnet: str | None = None
    """WordNet's folder, if it is not where Debian or NLTK put it."""
    styles: Sequence[str | os.PathLike[str]] = ()
    """Folders of your own styles, which rows can then name in `target_style`."""
    style_models: str | Sequence[str] = ()
    """Classifiers to average in place of the judge: `ID`, `ID=LABEL,LABEL`, or `paper`."""
    rubric_model: Model | None = None
    """The chat model that grades `rubric`: one to run here, an `Endpoint`, or your own back end."""
    rubric: str | None = None
    """What earns each grade from 1 to 5, in place of the built-in rubric."""
    rubric_cache: bool | str | os.PathLike[str] = True
    """Whether to keep that model's replies in the usual file, or another file's path."""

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
