"""Style strength: the probability that the rewrite is in the target style."""

import logging
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from operator import itemgetter

from ctxrewrite.metrics.cache import ChunkCache
from ctxrewrite.metrics.judging import JudgeMetric, Prediction
from ctxrewrite.metrics.metric import TOO_LONG, Pooled, Score, rewrite_of
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.metrics.probing import loaded_probe, probe_probabilities, probe_settings
from ctxrewrite.metrics.style_classifiers import style_classifiers
from ctxrewrite.models.hub import BORROWED_TOKENIZERS
from ctxrewrite.records import Example
from ctxrewrite.signature import Signature

log = logging.getLogger(__name__)

NO_PROBE = Score(None, ("no-style-probe",))

HARMS = ("swearing", "attack", "threat", "bigotry")
# Swearing with no attack in it is not yet civil, but is far from abuse.
_WEIGHT_OF_MERE_SWEARING = 0.6


def _civility(prediction: Prediction) -> float:
    is_mere_swearing = prediction["swearing"] * (1 - max(prediction[harm] for harm in HARMS[1:]))
    return 1 - prediction["toxicity"] * (1 - (1 - _WEIGHT_OF_MERE_SWEARING) * is_mere_swearing)


def _above_neutral(rating: float) -> float:
    """From a rating on a scale to the chance that a reader would put it above the middle."""
    return rating**2 / (rating**2 + (1 - rating) ** 2)


_JUDGED: dict[str, Callable[[Prediction], float]] = {
    "formal": lambda prediction: _above_neutral(prediction["formality"]),
    "informal": lambda prediction: _above_neutral(1 - prediction["formality"]),
    "polite": lambda prediction: _above_neutral(prediction["politeness"]),
    "positive": itemgetter("positive"),
    "negative": itemgetter("negative"),
    "non-toxic": _civility,
}


class StyleStrength(JudgeMetric):
    name = "style"
    needs = ("rewrite", "target_style")
    remedy = "add it, or name one style with --to"
    pooled = Pooled(
        "style_accuracy", lambda _, score: [score > 0.5, 1], lambda totals: totals[0] / totals[1]
    )

    def __init__(self, options: ScoreOptions) -> None:
        super().__init__(options)
        self._options = options
        self._models = options.models
        self._classifiers = style_classifiers(options.style_models, options.models)

    def settings(self) -> Mapping[str, object]:
        if self._classifiers:
            return {"models": "+".join(each.signature for each in self._classifiers)}
        probes = [style.probe for style in self._options.catalog if style.probe]
        own = {"own": Signature(probe_settings(probes, self._models))} if probes else {}
        return self._judge.settings | own

    def checkpoints(self) -> Sequence[str]:
        if names := [each.name for each in self._classifiers]:
            return names + [BORROWED_TOKENIZERS[n] for n in names if n in BORROWED_TOKENIZERS]
        probes = [loaded_probe(style.probe) for style in self._options.catalog if style.probe]
        return [*super().checkpoints(), *(probe.encoder for probe in probes)]

    def measure(self, examples: Sequence[Example], memo: ChunkCache) -> list[Score]:
        scores: dict[Example, Score] = {}
        for target in dict.fromkeys(str(example.target_style) for example in examples):
            alike = [example for example in examples if example.target_style == target]
            found = self._strengths(list(map(rewrite_of, alike)), target, memo)
            scores.update(zip(alike, found, strict=True))
        return [scores[example] for example in examples]

    def _strengths(self, texts: Sequence[str], target: str, memo: ChunkCache) -> list[Score]:
        style = self._options.catalog.get(target)
        if self._classifiers:
            knowing = [each for each in self._classifiers if each.knows(target)]
            predictions = [each.probabilities(texts, target, memo) for each in knowing]
        elif style and style.probe:
            label = style.label or style.name
            predictions = [probe_probabilities(style.probe, label, texts, self._models, memo)]
        elif target in _JUDGED:
            return [_judged(each, target) for each in self._judge.of_texts(texts, memo)]
        else:
            predictions = []
        if not predictions:
            _warn_once(target, bool(self._classifiers))
            return [NO_PROBE] * len(texts)
        return [
            TOO_LONG if None in values else Score(sum(values) / len(values))
            for values in zip(*predictions, strict=True)
        ]


def _judged(prediction: Prediction | None, target: str) -> Score:
    if prediction is None:
        return TOO_LONG
    harms = [harm for harm in HARMS if target == "non-toxic" and prediction[harm] > 0.5]
    return Score(_JUDGED[target](prediction), tuple(harms))


@cache
def _warn_once(target: str, has_classifiers: bool) -> None:
    remedy = "no --style-model has that label" if has_classifiers else "see `ctxrewrite style list`"
    log.warning("Nothing measures the style %r, so its `style` is null; %s.", target, remedy)
