"""How surprised a language model is by the rewrite, alone and after the context."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from ctxrewrite.metrics.cache import ChunkCache
from ctxrewrite.metrics.metric import TOO_LONG, Metric, Score, rewrite_of
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.models.context import join_context
from ctxrewrite.records import Example

if TYPE_CHECKING:
    from ctxrewrite.models.language import LanguageModel


class Perplexity(Metric):
    """Always float32: low precision would move a perplexity by several per cent."""

    lower_is_better = True
    when_empty = None

    def __init__(self, options: ScoreOptions, given_context: bool) -> None:
        self.name = "coherence" if given_context else "perplexity"
        self.needs = ("rewrite", "context") if given_context else ("rewrite",)
        self._options = options

    def settings(self) -> Mapping[str, object]:
        return self._model.settings

    def checkpoints(self) -> Sequence[str]:
        return [self._options.language_model]

    def measure(self, examples: Sequence[Example], memo: ChunkCache) -> list[Score]:
        texts = [(e.context if "context" in self.needs else (), rewrite_of(e)) for e in examples]
        return [
            score if score.value is None else Score(math.exp(score.value), score.flags)
            for score in surprisals(self._model, texts, memo)
        ]

    @property
    def _model(self) -> "LanguageModel":
        return self._options.models.language_model(self._options.language_model)


def surprisals(
    model: "LanguageModel", texts: Sequence[tuple[Sequence[str], str]], memo: ChunkCache
) -> list[Score]:
    """Each text's mean negative log-probability a token, after the turns given with it."""
    contexts = [join_context(turns, partial(model.fits, text=text)) for turns, text in texts]
    pairs = [(c.text, text) for c, (_, text) in zip(contexts, texts, strict=True) if c]
    found = iter(memo.each_once(model, model.surprisals, pairs))
    return [Score(float(next(found).mean()), c.flags) if c else TOO_LONG for c in contexts]
