"""Train one stage of the judge. It goes on from its checkpoint if it is run again."""

import argparse
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from random import Random

import peft
import torch
import torch.nn.functional as F
from safetensors.torch import load_file, save_file
from transformers import AutoModelForSequenceClassification

from ctxrewrite.models.adapters import ADAPTER_WEIGHTS
from ctxrewrite.models.descent import descend
from ctxrewrite.models.frozen import freeze_into_kernels
from ctxrewrite.models.hardware import for_generation
from ctxrewrite.models.hub import locate
from ctxrewrite.models.judge_inputs import TURN_SEPARATOR, JudgeInput, JudgeTokenizer
from ctxrewrite.models.judge_network import HEADS, HEADS_FILE, JudgeNetwork, first_weights
from ctxrewrite.models.loading import load_config, load_model, load_tokenizer
from ctxrewrite.models.lora import RANK, save_adapter
from ctxrewrite.progress import ignore_progress
from ctxrewrite.text.surface import detokenised
from training import examples, judge_meaning, judge_style
from training.judge_targets import Group, Together

BASE = "cross-encoder/nli-deberta-v3-base"
_BATCH_TOKENS = 800
_USUAL_INPUTS = 16
_WEIGHT_OF_HEAD = {"faithfulness": 2.0, "fit": 1.5}
_WEIGHT_OF_RANKINGS = 0.3

_Batch = list[tuple[Group, list[JudgeInput]]]


def all_groups(data: Path, draw: Random, share_alone: float) -> list[Group]:
    rows = examples.rewrites(data)
    alone = judge_style.all_groups(data, rows, draw)
    return [
        *judge_meaning.twins(rows, draw),
        *judge_meaning.graded(data, draw),
        *judge_meaning.reversals(rows, draw),
        *judge_meaning.peoples_rewrites(data, draw),
        *judge_meaning.replies(data, rows, draw),
        *draw.sample(alone, round(share_alone * len(alone))),
    ]


def mending_groups(data: Path, parts: list[str], others: list[Group], draw: Random) -> list[Group]:
    """Examples of the judge's errors, among as many others so that it forgets nothing."""
    rows = examples.restored(data, *(examples.OWN / f"{part}.jsonl" for part in parts))
    rewrites = [row for row in rows if "rewrite" in row]
    new = [*judge_meaning.twins(rewrites, draw), *judge_style.before_and_after(rewrites, draw)]
    new += [judge_style.labelled(row) for row in rows if "rewrite" not in row]
    return new + draw.sample(others, len(new))


def encoded(shown: Together | str, tokenizer: JudgeTokenizer) -> JudgeInput:
    if isinstance(shown, str):
        return tokenizer.alone(detokenised(shown))
    texts = map(detokenised, (TURN_SEPARATOR.join(shown.context), shown.source, shown.rewrite))
    context, source, rewrite = texts
    return tokenizer.together(context, source, shown.style, rewrite)


def batches_of(groups: Sequence[Group], tokenizer: JudgeTokenizer) -> Iterator[_Batch]:
    batch, tokens = [], 0
    for group in groups:
        inputs = [encoded(shown, tokenizer) for shown, _ in group.targets]
        batch.append((group, inputs))
        if (tokens := tokens + sum(map(len, inputs))) >= _BATCH_TOKENS:
            yield batch
            batch, tokens = [], 0


def loss_of(batch: _Batch, network: JudgeNetwork) -> torch.Tensor:
    logits = network([each for _, inputs in batch for each in inputs])
    targets, weights = torch.zeros_like(logits), torch.zeros_like(logits)
    loss, start = 0, 0
    for group, inputs in batch:
        for row, (_, target) in enumerate(group.targets, start):
            for head, value in target.items():
                at = row, HEADS.index(head)
                targets[at], weights[at] = value, _WEIGHT_OF_HEAD.get(head, 1.0)
        for head, higher, lower in group.rankings:
            column = logits[start:, HEADS.index(head)]
            weight = _WEIGHT_OF_RANKINGS * _WEIGHT_OF_HEAD.get(head, 1.0) * 2 / len(inputs)
            loss += weight * F.softplus(column[lower] - column[higher])
        start += len(inputs)
    loss += F.binary_cross_entropy_with_logits(logits, targets, weights, reduction="sum")
    return loss / _USUAL_INPUTS


def mean_of(stages: Sequence[Path], file: str) -> dict[str, torch.Tensor]:
    loaded = [load_file(stage / file) for stage in stages]
    return {name: sum(each[name].float() for each in loaded) / len(loaded) for name in loaded[0]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that docs/benchmarks.md describes")
    parser.add_argument("output", type=Path, help="a folder for the adapter and its heads")
    parser.add_argument(
        "--start", type=Path, nargs="+", help="earlier stages, to start at their mean"
    )
    parser.add_argument("--rate", type=float, default=6e-4)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--steps", type=int, help="stop short of a whole epoch")
    parser.add_argument("--share-alone", type=float, default=1.0, help="of the texts for style")
    parser.add_argument("--mend", nargs="+", help="dwell on these files of data, as FOLDER/NAME")
    given = parser.parse_args()

    base = locate(BASE, ignore_progress)
    config = load_config(base)
    tokenizer = JudgeTokenizer(load_tokenizer(base, config))
    model = load_model(AutoModelForSequenceClassification, base, config, torch.float32, "a judge")
    torch.manual_seed(given.seed)
    if given.start:
        weights = mean_of(given.start, HEADS_FILE)
        adapted = peft.PeftModel.from_pretrained(model, given.start[0], is_trainable=True)
        peft.set_peft_model_state_dict(adapted, mean_of(given.start, ADAPTER_WEIGHTS))
    else:
        weights, modules = first_weights(model), r".*\.layer\.\d+\..*(value_proj|dense)"
        lora = peft.LoraConfig(r=RANK, lora_alpha=2 * RANK, target_modules=modules)
        adapted = peft.get_peft_model(model, lora)
    weights = {name: each.clone().requires_grad_() for name, each in weights.items()}
    network = JudgeNetwork(model.eval(), weights)
    freeze_into_kernels(model.deberta.encoder.layer, for_generation("cpu", fast=True).arithmetic)

    draw = Random(given.seed)
    groups = all_groups(given.data, draw, given.share_alone)
    if given.mend:
        groups = mending_groups(given.data, given.mend, groups, draw)
    draw.shuffle(groups)
    batches = list(islice(batches_of(groups, tokenizer), given.steps))
    with torch.no_grad():
        loss_of(batches[0] + batches[1], network)  # The sample that int8 layers calibrate on.
    given.output.mkdir(parents=True, exist_ok=True)
    trained = weights | {name: p for name, p in adapted.named_parameters() if p.requires_grad}
    checkpoint = given.output / "checkpoint.safetensors"
    for done, loss in descend(
        trained, lambda batch: loss_of(batch, network), batches, given.rate, checkpoint
    ):
        print(f"{time.strftime('%X')} {done}/{len(batches)} {loss:.3f}", flush=True)
    save_adapter(adapted, base, given.output)
    save_file({name: each.detach() for name, each in weights.items()}, given.output / HEADS_FILE)


if __name__ == "__main__":
    main()
