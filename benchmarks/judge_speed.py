"""`ctxquality`'s rows a second beside an earlier release's. Run nothing beside it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

from benchmarks.scoring_speed import processor
from benchmarks.set_aside import cases
from training import public_data

PARTS = ("ctxquality", "meaning", "fit", "fluency", "style")
TIMING = """
import json, sys, time
from ctxrewrite import Scorer

rows = json.load(sys.stdin)
for precision in sys.argv[1:]:
    scorer = Scorer("ctxquality", precision=precision, device="cpu")
    scorer.score(rows[:4])
    start = time.perf_counter()
    scored = scorer.score(rows[4:])
    print(json.dumps([len(scored) / (time.perf_counter() - start), scored]))
"""


def timed(checkout: Path, rows: list[dict], *precisions: str) -> list[tuple[float, list[dict]]]:
    printed = subprocess.check_output(
        [sys.executable, "-c", TIMING, *precisions],
        input=json.dumps(rows),
        env=os.environ | {"PYTHONPATH": str(checkout / "src")},
        text=True,
    )
    return list(map(json.loads, printed.splitlines()))


def main() -> None:
    parser = public_data.parser(__doc__)
    parser.add_argument("release", type=Path, help="a checkout of the release to compare with")
    parser.add_argument("--rows", type=int, default=100)
    given = parser.parse_args()
    rows = [case for case in cases(given.data, "twins") if case["context"]][: 4 + given.rows]
    exact, fast = timed(Path(__file__).parents[1], rows, "exact", "fast")
    ((theirs, _),) = timed(given.release, rows, "fast")

    print(f"{processor()}\n{given.release.name}, fast: {theirs:.1f} rows a second")
    for name, (rate, _) in {"exact": exact, "fast": fast}.items():
        print(f"{name}: {rate:.1f} rows a second, ratio {rate / theirs:.1f}")
    for part in PARTS:
        one, other = ([row[part] for row in scored] for _, scored in (exact, fast))
        error = np.abs(np.subtract(one, other)).mean()
        print(f"{part}: fast is off by {error:.3f}; Spearman {spearmanr(one, other)[0]:.3f}")


if __name__ == "__main__":
    main()
