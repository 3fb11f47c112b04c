"""BERTScore (Zhang et al. 2020): greedy matching of contextual token vectors."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ctxrewrite.errors import SettingError
from ctxrewrite.metrics.cache import ChunkCache
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.metrics.similarity import Pair, Similarity
from ctxrewrite.models.vectors import TextVectors

if TYPE_CHECKING:
    from ctxrewrite.models.encoder import Encoder

# The layer that its authors found to agree best with people, and the mean F1 of unrelated
# English sentences there.
_LAYERS_AND_BASELINES = {
    "roberta-large": (17, 0.83122575),
    "roberta-base": (10, 0.814463),
    "bert-base-uncased": (9, 0.35219112),
    "distilroberta-base": (5, 0.8473319),
    "deberta-xlarge-mnli": (40, 0.5150192),
}


class BertScore(Similarity):
    name = "bertscore"

    def __init__(self, options: ScoreOptions) -> None:
        self._models, self._model = options.models, options.bertscore_model
        short_name = self._model.partition("@")[0].rstrip("/").rpartition("/")[2]
        usual_layer, baseline = _LAYERS_AND_BASELINES.get(short_name, (None, None))
        self._layer = usual_layer if options.bertscore_layer is None else options.bertscore_layer
        self._baseline = 0.0
        if options.rescale:
            if baseline is None or self._layer != usual_layer:
                known = ", ".join(_LAYERS_AND_BASELINES)
                raise SettingError(
                    f"there is no baseline to rescale {self._model} by at this layer; leave out "
                    f"--rescale, or use one of {known} at its usual layer"
                )
            self._baseline = baseline
            self.when_empty = self._rescaled(0.0)

    def settings(self) -> Mapping[str, object]:
        return {**self._encoder.settings, "idf": "no", "baseline": self._baseline or "none"}

    def checkpoints(self) -> Sequence[str]:
        return [self._model]

    def fits(self, text: str) -> bool:
        return self._encoder.fits(text)

    def compare(self, pairs: Sequence[Pair], memo: ChunkCache) -> list[float]:
        texts = [text for pair in pairs for text in pair]
        encoded = memo.each_once(self._encoder, self._encoder.encode, texts)
        return [self._rescaled(f1) for f1 in map(_f1, encoded[::2], encoded[1::2])]

    def _rescaled(self, f1: float) -> float:
        return (f1 - self._baseline) / (1 - self._baseline)

    @property
    def _encoder(self) -> "Encoder":
        return self._models.encoder(self._model, self._layer)


def _precision_and_recall(rewrite: TextVectors, target: TextVectors) -> tuple[float, float]:
    """Special tokens weigh nothing, but other tokens can still match them."""
    if not (rewrite.is_word.any() and target.is_word.any()):
        return 0.0, 0.0
    cosines = rewrite.vectors @ target.vectors.T / np.outer(rewrite.norms, target.norms)
    precision, recall = cosines.max(1)[rewrite.is_word], cosines.max(0)[target.is_word]
    return min(float(precision.mean()), 1.0), min(float(recall.mean()), 1.0)


def _f1(rewrite: TextVectors, target: TextVectors) -> float:
    precision, recall = _precision_and_recall(rewrite, target)
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0
