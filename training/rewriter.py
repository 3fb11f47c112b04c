"""Train one stage of the default rewriter. It goes on from its checkpoint if it is run again."""

import argparse
import random
import time
from pathlib import Path

from ctxrewrite import defaults
from ctxrewrite.models.adapters import Adapter
from ctxrewrite.models.hub import locate
from ctxrewrite.models.lora import LoraTrainer
from ctxrewrite.progress import ignore_progress
from ctxrewrite.records import Kind
from ctxrewrite.rewriting.tuned_prompt import TunedTemplate
from ctxrewrite.text.sentences import sentences
from training.examples import OWN, restored

_SHARE_SHOWN_BLIND = 0.1
_SHARE_ON_SEVERAL_LINES = 0.06
_SHARE_OF_UNCHANGED_KEPT = 0.08


def pair_of(row: dict, draw: random.Random) -> tuple[str, str] | None:
    """A prompt and its reply. Some lose their context, to teach that no referent is guessed."""
    context, source, rewrite = row["context"], row["source"], row["rewrite"]
    is_bare_answer = len(source.split()) < 4
    if rewrite == source and not is_bare_answer and draw.random() > _SHARE_OF_UNCHANGED_KEPT:
        return None
    if "blind" in row and draw.random() < _SHARE_SHOWN_BLIND:
        context, rewrite = [], row["blind"]
    before, after = sentences(source), sentences(rewrite)
    if len(before) == len(after) > 1 and draw.random() < _SHARE_ON_SEVERAL_LINES:
        source, rewrite = map(draw.choice(["\n", "\n\n"]).join, (before, after))
    kind = Kind(row["kind"])
    prompt = TunedTemplate(row["target_style"]).prompt(source, kind.separator.join(context), kind)
    return prompt.text, f" {rewrite}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that docs/benchmarks.md describes")
    parser.add_argument("output", type=Path, help="a folder for the adapter")
    parser.add_argument("parts", nargs="+", help="files of data/rewrites, as NAME or NAME:FROM:TO")
    parser.add_argument("--start", type=Path, help="the adapter of the stage before")
    parser.add_argument("--rate", type=float, default=5e-4)
    parser.add_argument("--examples", type=int, help="train on a seeded sample of this many")
    given = parser.parse_args()

    rows, draw = [], random.Random(0)
    for part in given.parts:
        name, *bounds = part.split(":")
        whole = restored(given.data, OWN / f"rewrites/{name}.jsonl")
        rows += whole[slice(*map(int, bounds))] if bounds else whole
    start = given.start and Adapter(given.start)
    trainer = LoraTrainer(
        locate(defaults.TUNED_BASE, ignore_progress), start, "auto", fast=True, seed=0
    )
    examples = [trainer.encode(*pair) for row in rows if (pair := pair_of(row, draw))]
    examples = draw.sample(examples, given.examples) if given.examples else examples
    print(f"{len(examples)} examples, {sum(map(len, examples))} tokens", flush=True)
    given.output.mkdir(parents=True, exist_ok=True)
    steps = trainer.train(examples, 1, given.rate, given.output / "checkpoint.safetensors")
    for done, total, loss in steps:
        print(f"{time.strftime('%X')} {done}/{total} {loss:.3f}", flush=True)
    trainer.save(given.output)


if __name__ == "__main__":
    main()
