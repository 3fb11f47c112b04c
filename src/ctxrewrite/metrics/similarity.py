"""A measure of two texts, and what a rewrite can be held against with it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar

from ctxrewrite.metrics.cache import ChunkCache
from ctxrewrite.metrics.metric import TOO_LONG, Metric, Score, rewrite_of, source_of
from ctxrewrite.models.context import join_context
from ctxrewrite.records import Example

Pair = tuple[str, str]
"""A rewrite, and the text that it is held against."""


class Similarity(ABC):
    name: str
    lower_is_better = False
    when_empty = 0.0

    @abstractmethod
    def settings(self) -> Mapping[str, object]: ...

    @abstractmethod
    def compare(self, pairs: Sequence[Pair], memo: ChunkCache) -> Sequence[float]:
        """Only texts that `fit` are given, and the rewrite is never empty."""

    def checkpoints(self) -> Sequence[str]:
        return ()

    def fits(self, text: str) -> bool:
        return True


class _Against(Metric):
    suffix: ClassVar[str]

    def __init__(self, similarity: Similarity) -> None:
        self.name = similarity.name + self.suffix
        self.lower_is_better = similarity.lower_is_better
        self.when_empty = similarity.when_empty
        self._similarity = similarity

    @abstractmethod
    def _targets(self, example: Example) -> tuple[Sequence[str], tuple[str, ...]]:
        """The texts to hold the rewrite against, and flags about how they were made."""

    def settings(self) -> Mapping[str, object]:
        return self._similarity.settings()

    def checkpoints(self) -> Sequence[str]:
        return self._similarity.checkpoints()

    def measure(self, examples: Sequence[Example], memo: ChunkCache) -> list[Score]:
        plans = [(rewrite_of(example), *self._targets(example)) for example in examples]
        texts = {text for rewrite, targets, _ in plans for text in (rewrite, *targets)}
        fitting = set(filter(self._similarity.fits, texts))
        pairs = list(
            dict.fromkeys(
                (rewrite, target)
                for rewrite, targets, _ in plans
                if fitting.issuperset((rewrite, *targets))
                for target in targets
            )
        )
        values = dict(zip(pairs, self._similarity.compare(pairs, memo), strict=True))
        best = min if self.lower_is_better else max
        return [
            Score(best(values[rewrite, target] for target in targets), flags)
            if targets and fitting.issuperset((rewrite, *targets))
            else TOO_LONG
            for rewrite, targets, flags in plans
        ]


class AgainstSource(_Against):
    suffix = ""
    needs = ("rewrite", "source")

    def _targets(self, example: Example) -> tuple[Sequence[str], tuple[str, ...]]:
        source = source_of(example)
        return [source], () if source else ("empty-source",)


class ContextInfused(_Against):
    """Against the context followed by the source (Yerukola et al. 2023, section 7.1)."""

    suffix = "_ctx"
    needs = ("rewrite", "context", "source")

    def _targets(self, example: Example) -> tuple[Sequence[str], tuple[str, ...]]:
        def infused(context: str) -> str:
            return f"{context} {source_of(example)}".strip()

        context = join_context(example.context, lambda text: self._similarity.fits(infused(text)))
        return ([infused(context.text)], context.flags) if context else ([], ())


class AgainstReferences(_Against):
    """The best score against any one of the references."""

    suffix = "_ref"
    needs = ("rewrite", "reference")

    def _targets(self, example: Example) -> tuple[Sequence[str], tuple[str, ...]]:
        return example.reference, ()
