"""How well the rewrite follows its context."""

from collections.abc import Mapping, Sequence

from ctxrewrite.metrics.judging import Judging
from ctxrewrite.metrics.memo import Memo
from ctxrewrite.metrics.metric import TOO_LONG, Metric, Score
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.records import Example


class Fit(Metric):
    name = "fit"
    needs = ("rewrite", "context")

    def __init__(self, options: ScoreOptions) -> None:
        self._judge = Judging(options.models)

    def settings(self) -> Mapping[str, object]:
        return self._judge.settings

    def measure(self, examples: Sequence[Example], memo: Memo) -> list[Score]:
        return [
            Score(opinion["fit"], context.flags) if opinion and context.text else TOO_LONG
            for opinion, context in self._judge.of_rewrites(examples, memo)
        ]
