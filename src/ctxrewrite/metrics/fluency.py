"""Whether the rewrite is well-formed English, be it formal or casual."""

from collections.abc import Mapping, Sequence

from ctxrewrite.metrics.cache import ChunkCache
from ctxrewrite.metrics.judging import CachedJudge
from ctxrewrite.metrics.metric import TOO_LONG, Metric, Score, rewrite_of
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.records import Example


class Fluency(Metric):
    name = "fluency"
    needs = ("rewrite",)

    def __init__(self, options: ScoreOptions) -> None:
        self._judge = CachedJudge(options.models)

    def settings(self) -> Mapping[str, object]:
        return self._judge.settings

    def checkpoints(self) -> Sequence[str]:
        return [self._judge.base]

    def measure(self, examples: Sequence[Example], memo: ChunkCache) -> list[Score]:
        predictions = self._judge.of_texts(list(map(rewrite_of, examples)), memo)
        return [
            Score(prediction["fluency"]) if prediction else TOO_LONG for prediction in predictions
        ]
