"""How well the rewrite follows its context."""

from collections.abc import Mapping, Sequence

from ctxrewrite.metrics.cache import ChunkCache
from ctxrewrite.metrics.judging import CachedJudge
from ctxrewrite.metrics.metric import TOO_LONG, Metric, Score
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.records import Example


class Fit(Metric):
    name = "fit"
    needs = ("rewrite", "context")

    def __init__(self, options: ScoreOptions) -> None:
        self._judge = CachedJudge(options.models)

    def settings(self) -> Mapping[str, object]:
        return self._judge.settings

    def checkpoints(self) -> Sequence[str]:
        return [self._judge.base]

    def measure(self, examples: Sequence[Example], memo: ChunkCache) -> list[Score]:
        return [
            Score(prediction["fit"], context.flags) if prediction and context.text else TOO_LONG
            for prediction, context in self._judge.of_rewrites(examples, memo)
        ]
