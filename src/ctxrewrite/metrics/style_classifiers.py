"""Any sequence classifier as a measure of style."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ctxrewrite.errors import ModelError
from ctxrewrite.metrics.cache import ChunkCache
from ctxrewrite.models.pool import Models
from ctxrewrite.probes.probe import softmax

if TYPE_CHECKING:
    from ctxrewrite.models.classifier import Classifier

PRESETS = {
    "paper": (
        "s-nlp/roberta-base-formality-ranker=informal,formal",
        "cardiffnlp/twitter-xlm-roberta-base-sentiment=negative,neutral,positive",
        "tomh/toxigen_roberta=non-toxic,toxic",
        "tomh/toxigen_hatebert=non-toxic,toxic",
    )
}
# A style that is all that one label is not.
_COMPLEMENTS = {"nontoxic": "toxic", "informal": "formal"}


@dataclass(frozen=True)
class StyleClassifier:
    name: str
    given_labels: tuple[str, ...]
    models: Models

    @property
    def signature(self) -> str:
        arithmetic = self._model.hardware.arithmetic
        return f"{self._model.checkpoint}({arithmetic};{','.join(self._labels)})"

    def knows(self, style: str) -> bool:
        return not {_plain(style), _COMPLEMENTS.get(_plain(style))}.isdisjoint(self._labels)

    def probabilities(
        self, texts: Sequence[str], style: str, memo: ChunkCache
    ) -> list[float | None]:
        """None for a text that is too long."""
        model, label = self._model, _plain(style)
        fitting = list(filter(model.tokenizer.fits, texts))
        found = {}
        tokens = [model.tokenizer.encode(text) for text in fitting]
        for text, logits in zip(fitting, memo.each_once(model, model.logits, tokens), strict=True):
            shares = 1 / (1 + np.exp(-logits)) if model.is_multi_label else softmax(logits)
            of = dict(zip(self._labels, shares.tolist(), strict=True))
            found[text] = of[label] if label in of else 1 - of[_COMPLEMENTS[label]]
        return [found.get(text) for text in texts]

    @property
    def _model(self) -> "Classifier":
        return self.models.classifier(self.name)

    @cached_property
    def _labels(self) -> list[str]:
        own = self._model.labels
        labels = [_plain(label) for label in self.given_labels or own]
        if len(labels) != len(own) or any(re.fullmatch(r"label\d+", each) for each in labels):
            raise ModelError(
                f"{self.name} needs a name for each of its {len(own)} labels; give them in order, "
                f"as in --style-model {self.name}=informal,formal"
            )
        return labels


def style_classifiers(given: str | Sequence[str], models: Models) -> list[StyleClassifier]:
    """Read presets, and models written `ID` or `ID=LABEL,LABEL`."""
    names = [given] if isinstance(given, str) else given
    specs = [spec.partition("=") for name in names for spec in PRESETS.get(name, [name])]
    return [
        StyleClassifier(name, tuple(labels.split(",")) if labels else (), models)
        for name, _, labels in specs
    ]


def _plain(label: str) -> str:
    return re.sub(r"[\W_]", "", label.lower())
