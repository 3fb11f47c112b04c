"""Word error rate: the edits between two texts, for each word of the original."""

from collections.abc import Mapping, Sequence

from rapidfuzz.distance import Levenshtein

from ctxrewrite.metrics.cache import ChunkCache
from ctxrewrite.metrics.similarity import Pair, Similarity


class WordErrorRate(Similarity):
    name = "wer"
    lower_is_better = True
    when_empty = 1.0

    def settings(self) -> Mapping[str, object]:
        return {"tokens": "white-space", "case": "kept"}

    def compare(self, pairs: Sequence[Pair], memo: ChunkCache) -> list[float]:
        split = [(rewrite.split(), target.split()) for rewrite, target in pairs]
        return [Levenshtein.distance(ours, theirs) / max(len(theirs), 1) for ours, theirs in split]
