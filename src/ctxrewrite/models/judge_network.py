"""The judge's network: an adapted DeBERTa, and a head for each question."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from ctxrewrite.models.judge_inputs import MARKS_FOR_A_ROLE, JudgeInput, Role
from ctxrewrite.models.packed_deberta import PackedDeberta

HEADS_FILE = "heads.safetensors"
HEADS = (
    *("faithfulness", "closeness", "fit"),  # The rest are for a text that is read alone.
    *("fluency", "formality", "politeness", "positive", "negative"),
    *("toxicity", "attack", "swearing", "threat", "bigotry", "empty_abuse"),
)

# Adam moves every weight at about one rate, and these start from nothing.
_MARK_GAIN = 4.0
# The last layers of an entailment model keep little of a text's style, which lower ones still hold.
_POOLED = (
    (Role.SOURCE, 11),
    (Role.REWRITE, 11),
    (Role.ALONE, 11),
    (Role.ALONE, 7),
    (Role.ALONE, 3),
)


class JudgeNetwork:
    def __init__(self, model: Any, weights: dict[str, Tensor]) -> None:
        """`model` is the entailment classifier, and `weights` are like `first_weights(model)`."""
        self._trunk = PackedDeberta(model.deberta)
        self._pooler = model.pooler
        self._weights = weights

    def __call__(self, batch: Sequence[JudgeInput]) -> Tensor:
        """A logit for each input and each of `HEADS`."""
        return F.linear(self._features(batch), self._weights["heads"], self._weights["biases"])

    def _features(self, batch: Sequence[JudgeInput]) -> Tensor:
        """What the heads read: the first token's state, and the mean states of each text."""
        weights, lengths = self._weights, [len(each) for each in batch]
        device = weights["marks"].device
        ids = torch.tensor([id_ for each in batch for id_ in each.ids], device=device)
        marks = torch.tensor([mark for each in batch for mark in each.marks], device=device)
        layers = self._trunk(ids, F.embedding(marks, weights["marks"]) * _MARK_GAIN, lengths)

        counts = torch.tensor(lengths, device=device)
        owned = torch.eye(len(batch)).to(layers[0]).repeat_interleave(counts, 1)
        features = [self._pooler(layers[-1][counts.cumsum(0) - counts][:, None])]
        for role, layer in _POOLED:
            chosen = owned * (marks // MARKS_FOR_A_ROLE == role)
            features.append((chosen / chosen.sum(1, keepdim=True).clamp_min(1)) @ layers[layer])
        return torch.cat(features, 1)


def first_weights(model: Any) -> dict[str, Tensor]:
    """Before training, the heads for meaning read the checkpoint's own verdict of entailment."""
    width, labels = model.config.hidden_size, model.classifier.weight
    heads = torch.zeros(len(HEADS), width * (1 + len(_POOLED)))
    entailed = labels[model.config.label2id["entailment"]] - labels.mean(0)
    heads[[HEADS.index("faithfulness"), HEADS.index("closeness")], :width] = entailed.detach() / 2
    marks = torch.zeros(len(Role) * MARKS_FOR_A_ROLE, width)
    return {"marks": marks, "heads": heads, "biases": torch.zeros(len(HEADS))}
