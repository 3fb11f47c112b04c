"""ROUGE (Lin 2004), as F1 and with no stemming."""

from collections import Counter
from collections.abc import Mapping, Sequence

from rapidfuzz.distance import LCSseq

from ctxrewrite.metrics.cache import ChunkCache
from ctxrewrite.metrics.similarity import Pair, Similarity
from ctxrewrite.text.words import words


class Rouge(Similarity):
    """Shared `n`-grams, or the longest common subsequence if `n` is None."""

    def __init__(self, n: int | None = None) -> None:
        self.name = f"rouge{n or ''}"
        self._n = n

    def settings(self) -> Mapping[str, object]:
        return {"variant": self._n or "L", "measure": "f1", "stem": "no"}

    def compare(self, pairs: Sequence[Pair], memo: ChunkCache) -> list[float]:
        texts = [text for pair in pairs for text in pair]
        split = memo.each_once(words, lambda new: list(map(words, new)), texts)
        return list(map(self._f1, split[::2], split[1::2]))

    def _f1(self, rewrite: list[str], target: list[str]) -> float:
        if self._n is None:
            shared, total = LCSseq.similarity(rewrite, target), len(rewrite) + len(target)
        else:
            ours, theirs = _ngrams(rewrite, self._n), _ngrams(target, self._n)
            shared, total = (ours & theirs).total(), ours.total() + theirs.total()
        return 2 * shared / total if shared else 0.0


def _ngrams(text: list[str], n: int) -> Counter[tuple[str, ...]]:
    return Counter(zip(*(text[start:] for start in range(n)), strict=False))
