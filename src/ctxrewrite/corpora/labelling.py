"""The style strength of windows, from a model or from the corpus's own scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, Protocol

from ctxrewrite.corpora.corpus import Window
from ctxrewrite.corpora.scales import Scale
from ctxrewrite.errors import InputError, SettingError, unknown_choice
from ctxrewrite.metrics.cache import ChunkCache
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.metrics.signatures import signature_of
from ctxrewrite.metrics.style import NO_PROBE, StyleStrength
from ctxrewrite.models.context import join_context
from ctxrewrite.records import Example, number_in
from ctxrewrite.signature import Signature
from ctxrewrite.tables.columns import folded

_CONTEXT_BYTES = 500  # A token is at least a byte, so this fits any encoder.

Strengths = list[float | None]


class Labeller(Protocol):
    @property
    def signature(self) -> Signature: ...

    def of_sources(self, windows: Sequence[Window]) -> Strengths: ...

    def of_contexts(self, windows: Sequence[Window]) -> Strengths: ...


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
        return self._strengths([window.source.cells for window in windows], self.column)

    def of_contexts(self, windows: Sequence[Window]) -> Strengths:
        if self.context_column:
            return self._strengths([w.source.cells for w in windows], self.context_column)
        return [self._scaled(w.context[-1].cells.get(folded(self.column))) for w in windows]

    def _strengths(self, rows: Sequence[Mapping[str, Any]], column: str) -> Strengths:
        if rows and not any(folded(column) in cells for cells in rows):
            known = list(rows[0]) or ["none, in this corpus"]
            raise InputError(f"--score-column: {unknown_choice('column', column, known)}")
        return [self._scaled(cells.get(folded(column))) for cells in rows]

    def _scaled(self, cell: object) -> float | None:
        """A list, such as several raters' codes, stands for its mean."""
        text = str(cell).strip()
        parts = text.strip("[]").split(",") if text.startswith("[") else [text]
        numbers = [number for part in parts if (number := number_in(part)) is not None]
        if len(numbers) < len(parts):
            return None
        score, (low, high) = fmean(numbers), self.bounds
        if not min(low, high) <= score <= max(low, high):
            raise SettingError(
                f"{self.column!r} holds {score:g}, outside {low:g} to {high:g}; "
                "give its ends with --score-range"
            )
        return (score - low) / (high - low)
