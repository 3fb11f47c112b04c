"""Fit the judge's heads for one text anew, to convergence, with its adapter held still.

Descent shows each of these heads only a few texts a step, which leaves them far from their best.
"""

from pathlib import Path
from random import Random

import torch
import torch.nn.functional as F
from safetensors.torch import load_file, save_file
from torch import Tensor

from ctxrewrite.models.adapters import Adapter
from ctxrewrite.models.judge_network import HEADS, HEADS_ALONE, HEADS_FILE
from ctxrewrite.models.pool import Models, Precision
from training import examples, judge_style, public_data
from training.judge import encoded

_RIDGE = 300.0


def fitted(features: Tensor, targets: Tensor, ridge: float = _RIDGE) -> tuple[Tensor, Tensor]:
    """Logistic regression for each column of `targets`, in which NaN is an unknown label."""
    is_used = features.std(0) > 0
    mean, spread = features[:, is_used].mean(0), features[:, is_used].std(0)
    scaled, is_known = (features[:, is_used] - mean) / spread, targets.isfinite().float()
    slopes = torch.zeros(targets.shape[1], len(mean), requires_grad=True)
    biases = torch.zeros(targets.shape[1], requires_grad=True)
    optimiser = torch.optim.LBFGS(
        [slopes, biases], max_iter=150, history_size=20, line_search_fn="strong_wolfe"
    )

    def loss() -> Tensor:
        optimiser.zero_grad()
        logits = F.linear(scaled, slopes, biases)
        misfit = F.binary_cross_entropy_with_logits(logits, targets.nan_to_num(), is_known)
        total = misfit * targets.numel() + ridge / 2 * slopes.square().sum()
        total.backward()
        return total

    optimiser.step(loss)
    weights = torch.zeros(targets.shape[1], features.shape[1])
    weights[:, is_used] = slopes.detach() / spread
    return weights, biases.detach() - weights[:, is_used] @ mean


def labelled_texts(data: Path) -> tuple[list[str], Tensor]:
    groups = judge_style.all_groups(data, examples.rewrites(data), Random(0))
    pairs = [pair for group in groups for pair in group.targets]
    targets = [[target.get(head, torch.nan) for head in HEADS_ALONE] for _, target in pairs]
    return [str(text) for text, _ in pairs], torch.tensor(targets)


def save_heads(folder: Path, slopes: Tensor, biases: Tensor) -> None:
    weights = {name: each.clone() for name, each in load_file(folder / HEADS_FILE).items()}
    rows = list(map(HEADS.index, HEADS_ALONE))
    weights["heads"][rows], weights["biases"][rows] = slopes, biases
    save_file(weights, folder / HEADS_FILE)


def main() -> None:
    parser = public_data.parser(__doc__)
    parser.add_argument("judge", type=Path, help="the folder that `training.judge` wrote")
    given = parser.parse_args()
    judge = Models("cpu", Precision.FAST).judge(Adapter(given.judge))
    texts, targets = labelled_texts(given.data)
    features = judge.features([encoded(text, judge.tokenizer) for text in texts])
    save_heads(given.judge, *fitted(features, targets))


if __name__ == "__main__":
    main()
