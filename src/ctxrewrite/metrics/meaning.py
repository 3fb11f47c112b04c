"""Whether the rewrite says what the source said, apart from the change that was asked for."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from ctxrewrite.errors import ModelError
from ctxrewrite.metrics.cache import ChunkCache
from ctxrewrite.metrics.judging import JudgeMetric, Prediction
from ctxrewrite.metrics.metric import TOO_LONG, Score, rewrite_of, source_of
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.probes.probe import softmax
from ctxrewrite.records import Example
from ctxrewrite.signature import Signature
from ctxrewrite.text.numbers import changes_a_number

if TYPE_CHECKING:
    from ctxrewrite.models.classifier import Classifier

_LEFT_AFTER_AN_ERROR = 0.4
_CHANGED_NUMBER_FACTOR = 0.5


class Meaning(JudgeMetric):
    """How much of the source is kept, cut by the chance that the rewrite holds any error."""

    name = "meaning"
    needs = ("rewrite", "source")

    def __init__(self, options: ScoreOptions) -> None:
        super().__init__(options)
        self._models = options.models
        named = {"entailment": options.entailment_model, "support": options.support_model}
        self._second_opinions = {question: name for question, name in named.items() if name}

    def settings(self) -> Mapping[str, object]:
        return self._judge.settings | {
            question: Signature(self._models.classifier(name).settings)
            for question, name in self._second_opinions.items()
        }

    def checkpoints(self) -> Sequence[str]:
        return [*super().checkpoints(), *self._second_opinions.values()]

    def measure(self, examples: Sequence[Example], memo: ChunkCache) -> list[Score]:
        judged = self._judge.of_rewrites(examples, memo)
        questions = {
            "entailment": [(rewrite_of(e), source_of(e)) for e in examples],
            "support": [
                (f"{context.text} {source_of(e)}".strip(), rewrite_of(e))
                for e, (_, context) in zip(examples, judged, strict=True)
            ],
        }
        columns = [[_kept(prediction) if prediction else None for prediction, _ in judged]] + [
            _entailed(self._models.classifier(name), questions[question], memo)
            for question, name in self._second_opinions.items()
        ]
        return [_score(e, values) for e, *values in zip(examples, *columns, strict=True)]


def _kept(prediction: Prediction) -> float:
    error = 1 - prediction["faithfulness"]
    return prediction["closeness"] * (1 - (1 - _LEFT_AFTER_AN_ERROR) * error)


def _score(example: Example, predictions: Sequence[float | None]) -> Score:
    known = [value for value in predictions if value is not None]
    if len(known) < len(predictions):
        return TOO_LONG
    if not source_of(example):
        return Score(0.0, ("empty-source",))
    value = math.prod(known) ** (1 / len(known))
    if changes_a_number(source_of(example), rewrite_of(example), example.context):
        return Score(value * _CHANGED_NUMBER_FACTOR, ("number-changed",))
    return Score(value)


def _entailed(
    model: "Classifier", pairs: Sequence[tuple[str, str]], memo: ChunkCache
) -> list[float | None]:
    """The probability that each premise implies its hypothesis; None if they are too long."""
    labels = [label.lower() for label in model.labels]
    if "entailment" not in labels:
        raise ModelError(
            f"{model.checkpoint.name} has no entailment label; choose a model like "
            "FacebookAI/roberta-large-mnli"
        )
    encoded = [model.tokenizer.encode(*pair) for pair in pairs]
    fitting = [tokens for tokens in encoded if len(tokens) <= model.tokenizer.limit]
    logits = dict(zip(fitting, memo.each_once(model, model.logits, fitting), strict=True))
    at = labels.index("entailment")
    return [float(softmax(logits[each])[at]) if each in logits else None for each in encoded]
