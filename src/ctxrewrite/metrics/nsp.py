"""BERT's next-sentence head: does the rewrite follow the context?"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ctxrewrite.metrics.cache import ChunkCache
from ctxrewrite.metrics.metric import TOO_LONG, Metric, Score, rewrite_of
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.records import Example

if TYPE_CHECKING:
    from ctxrewrite.models.classifier import Classifier

# Beyond this margin the probability is so flat that int8's rounding cannot move it.
_SURE_MARGIN = 4.0


class _NextSentence(Metric):
    needs = ("rewrite", "context")

    def __init__(self, options: ScoreOptions) -> None:
        self._options, self._models = options, options.models

    def settings(self) -> Mapping[str, object]:
        return self._head.settings

    def checkpoints(self) -> Sequence[str]:
        return [self._options.nsp_model]

    @property
    def _head(self) -> "Classifier":
        return self._models.classifier(self._options.nsp_model, "next-sentence")


class NspMargin(_NextSentence):
    """Always float32: int8 would move a margin by far more than `fast` allows."""

    name = "nsp_margin"
    when_empty = None

    def __init__(self, options: ScoreOptions) -> None:
        super().__init__(options)
        self._models = options.models.exact

    def measure(self, examples: Sequence[Example], memo: ChunkCache) -> list[Score]:
        return margins(self._head, examples, memo)


class Nsp(_NextSentence):
    name = "nsp"

    def measure(self, examples: Sequence[Example], memo: ChunkCache) -> list[Score]:
        found = dict(zip(examples, margins(self._head, examples, memo), strict=True))
        if self._head.hardware.arithmetic != "float32":
            unsure = [e for e, m in found.items() if m.value and abs(m.value) < _SURE_MARGIN]
            found.update(zip(unsure, NspMargin(self._options).score(unsure, memo), strict=True))
        return [_probability(found[example]) for example in examples]


def margins(head: "Classifier", examples: Sequence[Example], memo: ChunkCache) -> list[Score]:
    """The logit of "follows" less that of "does not"."""
    contexts = [head.tokenizer.context_for_pair(e.context, rewrite_of(e)) for e in examples]
    pairs = [
        head.tokenizer.encode(context.text, rewrite_of(example))
        for example, context in zip(examples, contexts, strict=True)
        if context
    ]
    found = (float(yes - no) for yes, no in memo.each_once(head, head.logits, pairs))
    return [Score(next(found), context.flags) if context else TOO_LONG for context in contexts]


def _probability(margin: Score) -> Score:
    if margin.value is None:
        return margin
    return replace(margin, value=1 / (1 + math.exp(-margin.value)))
