"""CtxSimFit, as published (Yerukola et al. 2023, section 7.2)."""

from collections.abc import Mapping, Sequence

from ctxrewrite.metrics.bertscore import BertScore
from ctxrewrite.metrics.cache import ChunkCache
from ctxrewrite.metrics.metric import Metric, Score, settings_of_parts
from ctxrewrite.metrics.nsp import Nsp
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.metrics.similarity import AgainstSource
from ctxrewrite.records import Example


class CtxSimFit(Metric):
    name = "ctxsimfit"
    needs = ("rewrite", "context", "source")

    def __init__(self, options: ScoreOptions) -> None:
        self._alpha = options.alpha
        self.parts = (AgainstSource(BertScore(options)), Nsp(options))
        self.when_empty = self._blend(*(Score(part.when_empty) for part in self.parts)).value

    def settings(self) -> Mapping[str, object]:
        return {"alpha": f"{self._alpha:g}", **settings_of_parts(self.parts)}

    def measure(self, examples: Sequence[Example], memo: ChunkCache) -> list[Score]:
        return list(map(self._blend, *(part.score(examples, memo) for part in self.parts)))

    def _blend(self, similarity: Score, cohesion: Score) -> Score:
        flags = similarity.flags + cohesion.flags
        if similarity.value is None or cohesion.value is None:
            return Score(None, flags)
        return Score(self._alpha * similarity.value + (1 - self._alpha) * cohesion.value, flags)
