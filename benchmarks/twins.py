"""The judge on good rewrites beside their twins: one with a small error, one blind to context."""

from dataclasses import replace
from statistics import fmean, median

from benchmarks.set_aside import cases
from ctxrewrite.metrics.cache import ChunkCache
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.records import Example
from ctxrewrite.rewriting.verification import Verdict, Verifier
from training import public_data


def verdicts(twins: list[dict], verifier: Verifier, version: str) -> dict[str, Verdict]:
    having = [case for case in twins if version in case]
    examples = [replace(Example.from_row(case), rewrite=case[version]) for case in having]
    found = verifier.judge(examples, [1.0] * len(examples), ChunkCache())
    return {case["id"]: verdict for case, verdict in zip(having, found, strict=True)}


def main() -> None:
    parser = public_data.parser(__doc__)
    parser.add_argument("--cases", choices=["twins", "twins_tuning"], default="twins")
    given = parser.parse_args()
    twins, verifier = cases(given.data, given.cases), Verifier(ScoreOptions(precision="fast"))
    good, wrong, blind = (verdicts(twins, verifier, n) for n in ("rewrite", "wrong", "blind"))

    def share(outcomes: list[bool]) -> str:
        return f"{sum(outcomes)} of {len(outcomes)} ({fmean(outcomes):.0%})"

    print("| text | above blind | above wrong | good pass | wrong pass | median good |")
    print("|---|--:|--:|--:|--:|--:|")
    for text, ids in {
        "real": [case["id"] for case in twins if "row" in case],
        "model-written": [case["id"] for case in twins if "row" not in case],
        "all": list(good),
    }.items():
        cells = [
            *(
                share([good[n].quality > twin[n].quality for n in ids if n in twin])
                for twin in (blind, wrong)
            ),
            *(share([not version[n].reasons for n in ids]) for version in (good, wrong)),
            f"{median(good[n].quality for n in ids):.2f}",
        ]
        print(f"| {text} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
