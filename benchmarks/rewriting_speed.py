"""A checked rewrite's time and memory, beside an earlier release's. Run nothing beside it."""

import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import fmean, median

from benchmarks.scoring_speed import processor
from benchmarks.set_aside import cases
from training import public_data

HERE = Path(__file__).parent


def timed(checkout: Path, requests: list[dict]) -> list[dict]:
    finished = subprocess.run(
        [sys.executable, HERE / "timed_rewrites.py"],
        input="".join(json.dumps(request) + "\n" for request in requests),
        env=os.environ | {"PYTHONPATH": str(checkout / "src")},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return list(map(json.loads, finished.stdout.splitlines()))


def figures(rows: list[dict]) -> list[float]:
    cold, *warm = (row["seconds"] for row in rows)
    return [cold, median(warm), fmean(warm), rows[-1]["peak_gb"]]


def main() -> None:
    parser = public_data.parser(__doc__)
    parser.add_argument("release", type=Path, help="a checkout of the release to compare with")
    parser.add_argument("--requests", type=int, default=20)
    given = parser.parse_args()
    # One style, since a release that prompts a model computes its examples once for each.
    formal = [case for case in cases(given.data, "real") if case["target_style"] == "formal"]
    ours, theirs = (
        figures(timed(checkout, formal[: 1 + given.requests]))
        for checkout in (HERE.parent, given.release)
    )
    ratios = [before / now for before, now in zip(theirs, ours, strict=True)]
    print(f"{processor()}\n\n| | cold, s | warm median, s | warm mean, s | peak GB |")
    print("|---|--:|--:|--:|--:|")
    for name, values in {"now": ours, given.release.name: theirs, "ratio": ratios}.items():
        print(f"| {name} | {' | '.join(f'{value:.1f}' for value in values)} |")


if __name__ == "__main__":
    main()
