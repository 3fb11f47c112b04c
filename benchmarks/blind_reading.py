"""Make a shuffled sheet that hides which system wrote each rewrite, and count a reader's verdicts.

A reader adds `verdict` to each line. For one rewrite it is `sendable`, `meaning` (a fact, the
stance or the speaker changed, or something was added), `bait`, `style` or `broken`. For a pair it
is `a`, `b` or `tie`.
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path
from random import Random

from ctxrewrite import read_table, write_table

SHOWN = ("kind", "context", "source", "target_style", "bait")


def items(files: list[Path], paired: bool) -> list[list[dict]]:
    """The same files always give the same order, so the sheet needs no key."""
    found, draw = defaultdict(list), Random(0)
    for file in files:
        for row in read_table(file):
            found[row["id"] if paired else (file, row["id"])].append({**row, "file": file.stem})
    return [draw.sample(rows, len(rows)) for rows in draw.sample([*found.values()], len(found))]


def sheet(shuffled: list[list[dict]]) -> list[dict]:
    return [
        {"item": n}
        | {name: rows[0][name] for name in SHOWN if rows[0].get(name)}
        | {side: row["rewrite"] for side, row in zip("ab", rows, strict=False)}
        for n, rows in enumerate(shuffled)
    ]


def outcome(rows: list[dict], verdict: str) -> tuple[str, ...]:
    if len(rows) == 1:
        return rows[0]["file"], rows[0]["status"], verdict
    return ("tie",) if verdict == "tie" else (rows["ab".index(verdict)]["condition"],)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["sheet", "count"])
    parser.add_argument("sheet", type=Path)
    parser.add_argument("rewrites", type=Path, nargs="+")
    parser.add_argument("--paired", action="store_true", help="compare two conditions")
    given = parser.parse_args()
    shuffled = items(given.rewrites, given.paired)
    if given.action == "sheet":
        write_table(sheet(shuffled), given.sheet)
        return
    verdicts = {line["item"]: line["verdict"] for line in read_table(given.sheet)}
    counts = Counter(outcome(rows, verdicts[n]) for n, rows in enumerate(shuffled))
    for names, count in sorted(counts.items()):
        print(*names, count)


if __name__ == "__main__":
    main()
