"""The style strength of windows, from a model or from the corpus's own scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Protocol

from ctxrewrite.corpora.corpus import Window
from ctxrewrite.corpora.scales import Scale
from ctxrewrite.corpora.turns import Turn
from ctxrewrite.errors import InputError, SettingError, unknown_choice
from ctxrewrite.metrics.cache import ChunkCache
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.metrics.signatures import signature_of
from ctxrewrite.metrics.style import NO_PROBE, StyleStrength
from ctxrewrite.models.context import join_context
from ctxrewrite.records import MEANS_MISSING, Example, number_in
from ctxrewrite.signature import Signature
from ctxrewrite.tables.columns import folded

_CONTEXT_BYTES = 500  # A token is at least a byte, so this fits any encoder.

Strengths = list[float | None]


class Labeller(Protocol):
    @property
    def signature(self) -> Signature: ...

    def of_sources(self, windows: Sequence[Window]) -> Strengths: ...

    def of_contexts(self, windows: Sequence[Window]) -> Strengths: ...

    def fault_in(self, source: Turn) -> str | None:
        """Why a source got no strength, if its row needs mending."""


class ModelLabeller:
    def __init__(self, scale: Scale, options: ScoreOptions) -> None:
        self._scale, self._options = scale, options
        self._metric = StyleStrength(options)

    @property
    def signature(self) -> Signature:
        return signature_of(self._metric, self._options)

    def of_sources(self, windows: Sequence[Window]) -> Strengths:
        return self._strengths([window.source.text for window in windows])

    def of_contexts(self, windows: Sequence[Window]) -> Strengths:
        latest = (
            join_context(
                [t.text for t in w.context], lambda text: len(text.encode()) <= _CONTEXT_BYTES
            )
            for w in windows
        )
        return self._strengths([context.text if context else "" for context in latest])

    def fault_in(self, source: Turn) -> str | None:
        return None

    def _strengths(self, texts: Sequence[str]) -> Strengths:
        memo = ChunkCache()
        strengths: Strengths = [self._scale.offset] * len(texts)
        for style, weight in self._scale.weights.items():
            examples = [Example(rewrite=text, target_style=style) for text in texts]
            scores = self._metric.score(examples, memo)
            if NO_PROBE in scores:
                raise SettingError(f"no --style-model has the label {style!r}; name one that has")
            strengths = [
                None if so_far is None or score.value is None else so_far + weight * score.value
                for so_far, score in zip(strengths, scores, strict=True)
            ]
        return strengths


@dataclass(frozen=True)
class ColumnLabeller:
    column: str
    context_column: str | None
    """By default `column`, of the turn before."""
    bounds: tuple[float, float]

    @property
    def signature(self) -> Signature:
        return Signature({"column": self.column, "range": "{:g}..{:g}".format(*self.bounds)})

    def of_sources(self, windows: Sequence[Window]) -> Strengths:
        return self._strengths([window.source for window in windows], self.column)

    def of_contexts(self, windows: Sequence[Window]) -> Strengths:
        if self.context_column:
            return self._strengths([w.source for w in windows], self.context_column)
        return [self._scaled(w.context[-1], self.column) for w in windows]

    def fault_in(self, source: Turn) -> str | None:
        cell = source.cells.get(folded(self.column))
        if str(cell).strip().strip("[]").lower() in MEANS_MISSING:
            return None
        return f"{source.place}: {self.column!r} holds {cell!r}; give a number, or leave it empty"

    def _strengths(self, turns: Sequence[Turn], column: str) -> Strengths:
        if turns and not any(folded(column) in turn.cells for turn in turns):
            known = list(turns[0].cells) or ["none, in this corpus"]
            raise InputError(f"--score-column: {unknown_choice('column', column, known)}")
        return [self._scaled(turn, column) for turn in turns]

    def _scaled(self, turn: Turn, column: str) -> float | None:
        """A list, such as several raters' codes, stands for its mean."""
        text = str(turn.cells.get(folded(column))).strip()
        parts = text.strip("[]").split(",") if text.startswith("[") else [text]
        numbers = [number for part in parts if (number := number_in(part)) is not None]
        if len(numbers) < len(parts):
            return None
        score, (low, high) = fmean(numbers), self.bounds
        if not min(low, high) <= score <= max(low, high):
            raise SettingError(
                f"{turn.place}: {column!r} holds {score:g}, outside {low:g} to {high:g}; "
                "give its ends with --score-range"
            )
        return (score - low) / (high - low)
