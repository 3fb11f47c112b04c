"""The cosine of two Sentence-BERT vectors (Reimers and Gurevych 2019)."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ctxrewrite.errors import ModelError
from ctxrewrite.metrics.cache import ChunkCache
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.metrics.similarity import Pair, Similarity
from ctxrewrite.models.vectors import Floats

if TYPE_CHECKING:
    from ctxrewrite.models.encoder import Encoder

_POOLINGS = {
    "mean": lambda vectors: vectors.mean(0),
    "cls": lambda vectors: vectors[0],
    "max": lambda vectors: vectors.max(0),
}
_STAGES = ("Transformer", "Pooling", "Normalize")


class SentenceBert(Similarity):
    name = "sbert"

    def __init__(self, options: ScoreOptions) -> None:
        # These models are small, so low precision would cost accuracy and save little.
        self._models = options.models.exact
        self._model = options.sbert_model

    def settings(self) -> Mapping[str, object]:
        return {**self._encoder.settings, "pooling": self._pooling}

    def checkpoints(self) -> Sequence[str]:
        return [self._model]

    def fits(self, text: str) -> bool:
        return len(self._encoder.tokenizer.encode(text)) <= self._limit

    def compare(self, pairs: Sequence[Pair], memo: ChunkCache) -> list[float]:
        texts = [text for pair in pairs for text in pair]
        units = memo.each_once((self.name, self._model), self._unit_vectors, texts)
        return [float(np.clip(a @ b, -1, 1)) for a, b in zip(units[::2], units[1::2], strict=True)]

    def _unit_vectors(self, texts: Sequence[str]) -> list[Floats]:
        encoded = self._encoder.token_vectors([self._encoder.tokenizer.encode(t) for t in texts])
        return [each / np.linalg.norm(each) for each in map(_POOLINGS[self._pooling], encoded)]

    @property
    def _encoder(self) -> "Encoder":
        return self._models.encoder(self._model)

    @cached_property
    def _limit(self) -> int:
        stated = self._encoder.checkpoint.read_json("sentence_bert_config.json") or {}
        limit = self._encoder.tokenizer.limit
        return min(limit, int(stated.get("max_seq_length") or limit))

    @cached_property
    def _pooling(self) -> str:
        checkpoint = self._encoder.checkpoint
        stages = [stage["type"] for stage in checkpoint.read_json("modules.json") or ()]
        stated = checkpoint.read_json("1_Pooling/config.json") or {"pooling_mode": "mean"}
        # Older files say `pooling_mode_mean_tokens: true`, and newer ones `pooling_mode: mean`.
        modes = [
            mode if key == "pooling_mode" else key[len("pooling_mode_") :].rpartition("_")[0]
            for key, mode in stated.items()
            if key.startswith("pooling_mode") and mode
        ]
        if modes not in ([name] for name in _POOLINGS) or not all(
            stage.endswith(_STAGES) for stage in stages
        ):
            raise ModelError(
                f"{self._model} does more than mean, cls or max pooling; choose another for sbert"
            )
        return str(modes[0])
