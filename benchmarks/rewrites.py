"""Rewrite set-aside cases, for `blind_reading`. With its source on the path, any release runs."""

import argparse
from pathlib import Path

from benchmarks.set_aside import cases
from ctxrewrite import Rewriter, rewrite_to_file


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that docs/benchmarks.md describes")
    parser.add_argument("cases", choices=["real", "leaning", "bait", "beyond_mending", "tuning"])
    parser.add_argument("output", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take only every Nth case")
    parser.add_argument("--candidates", type=int, help="by default `leaning` alone is unchecked")
    given = parser.parse_args()
    condition = "contextual,non-contextual" if given.cases == "leaning" else "contextual"
    chosen = cases(given.data, given.cases)[:: given.every]
    rewriter = Rewriter(candidates=given.candidates)
    rewrite_to_file(rewriter, chosen, given.output, condition=condition)


if __name__ == "__main__":
    main()
