"""BLEU and chrF, through sacrebleu and on its scale of 0 to 100."""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib.metadata import version
from typing import Any, Literal

from ctxrewrite.metrics.cache import ChunkCache
from ctxrewrite.metrics.metric import Metric, Pooled, Score, rewrite_of, source_of
from ctxrewrite.records import Example


class SacreBleu(Metric):
    def __init__(self, kind: Literal["bleu", "chrf"], against: Literal["source", "reference"]):
        self.name = f"{kind}_ref" if against == "reference" else kind
        self.needs = ("rewrite", against)
        self.pooled = Pooled(f"corpus_{self.name}", self._tally, self._corpus_score)
        self._kind = kind

    def settings(self) -> Mapping[str, object]:
        own = {"tok": "13a", "smooth": "exp"} if self._kind == "bleu" else {"nc": 6, "nw": 0}
        return {**own, "case": "mixed", "sacrebleu": version("sacrebleu")}

    def measure(self, examples: Sequence[Example], memo: ChunkCache) -> list[Score]:
        tool = _tool(self._kind, for_sentences=True)
        return [Score(tool.sentence_score(rewrite_of(e), self._targets(e)).score) for e in examples]

    def _targets(self, example: Example) -> Sequence[str]:
        return example.reference if "reference" in self.needs else [source_of(example)]

    # sacrebleu's public corpus score wants every text at once; its two halves let rows stream.

    def _tally(self, example: Example, _score: float) -> Sequence[float]:
        if any(getattr(example, column) in (None, ()) for column in self.needs):
            return ()
        streams = [[target] for target in self._targets(example)]
        tool = _tool(self._kind, for_sentences=False)
        return list(tool._extract_corpus_statistics([rewrite_of(example)], streams)[0])

    def _corpus_score(self, totals: Sequence[float]) -> float:
        tool = _tool(self._kind, for_sentences=False)
        return float(tool._compute_score_from_stats(list(totals)).score)


@cache
def _tool(kind: str, for_sentences: bool) -> Any:
    from sacrebleu import BLEU, CHRF

    return BLEU(effective_order=for_sentences, force=True) if kind == "bleu" else CHRF()
