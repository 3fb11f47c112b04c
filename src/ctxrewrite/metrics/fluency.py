"""Whether the rewrite is well-formed English, be it formal or casual."""

from collections.abc import Sequence

from ctxrewrite.metrics.cache import ChunkCache
from ctxrewrite.metrics.judging import JudgeMetric
from ctxrewrite.metrics.metric import TOO_LONG, Score, rewrite_of
from ctxrewrite.records import Example


class Fluency(JudgeMetric):
    name = "fluency"
    needs = ("rewrite",)

    def measure(self, examples: Sequence[Example], memo: ChunkCache) -> list[Score]:
        predictions = self._judge.of_texts(list(map(rewrite_of, examples)), memo)
        return [
            Score(prediction["fluency"]) if prediction else TOO_LONG for prediction in predictions
        ]
