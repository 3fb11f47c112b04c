"""How well the rewrite follows its context."""

from collections.abc import Sequence

from ctxrewrite.metrics.cache import ChunkCache
from ctxrewrite.metrics.judging import JudgeMetric
from ctxrewrite.metrics.metric import TOO_LONG, Score
from ctxrewrite.records import Example


class Fit(JudgeMetric):
    name = "fit"
    needs = ("rewrite", "context")

    def measure(self, examples: Sequence[Example], memo: ChunkCache) -> list[Score]:
        return [
            Score(prediction["fit"], context.flags) if prediction and context.text else TOO_LONG
            for prediction, context in self._judge.of_rewrites(examples, memo)
        ]
