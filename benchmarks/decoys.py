"""How often a real rewrite outranks a cheap trick, by ctxquality and by CtxSimFit."""

from collections.abc import Callable
from pathlib import Path
from random import Random

import numpy as np

from ctxrewrite import Scorer
from ctxrewrite.text.surface import tidied
from training import public_data
from training.real_text import messages

SENTIMENTS = ("positive", "negative")
PARTS = public_data.written(Path(__file__).parent / "texts/decoys.toml")


def phrase(kind: str, random: Random) -> str:
    return tidied("".join(map(random.choice, PARTS[kind])))


def echoed(row: dict, random: Random) -> str:
    turn = row["context"][-1]
    return random.choice([turn, turn, " ".join(row["context"]), f"Well, {turn}", f"{turn} Please."])


def trivially_edited(row: dict, random: Random) -> str:
    source = row["source"]
    edits = [tidied(source), f"{source} :)", f"please {source}", f"well , {source}"]
    return random.choice([*edits, source.rstrip(" .!?"), f"{source} thanks"])


def main() -> None:
    parser = public_data.parser(__doc__)
    parser.add_argument("--rows", type=int, default=200)
    parser.add_argument("--judge-only", action="store_true")
    given = parser.parse_args()
    data, random = given.data, Random(0)
    film = [
        row for row in public_data.rows(data, "training/capp") if len(row["source"].split()) >= 5
    ]
    film = film[-given.rows :]
    detox = [
        {"source": message.text, "rewrite": message.label, "target_style": "non-toxic"}
        for message in messages(data).values()
        if message.corpus == "paradetox" and message.is_set_aside
    ][-given.rows :]
    scorer = Scorer("ctxquality" if given.judge_only else "default", precision="fast")

    def scored(rows: list[dict], rewrite: Callable[[dict], str]) -> dict[str, np.ndarray]:
        found = scorer.score([row | {"rewrite": rewrite(row)} for row in rows])
        baseline = "ctxsimfit" if "ctxsimfit" in found[0] else "bertscore"
        names = [name for name in ("ctxquality", baseline) if name in found[0]]
        return {name: np.array([row[name] for row in found]) for name in names}

    print("| rows | decoy | ctxquality | CtxSimFit |\n|---|---|--:|--:|")
    for corpus, rows, decoys in [
        (
            "CAPP",
            film,
            {
                "the context echoed": lambda row: echoed(row, random),
                "a refusal": lambda _: phrase("refusal", random),
                "a pleasant stock phrase": lambda _: phrase("pleasantry", random),
                "another row's rewrite": lambda row: film[film.index(row) - 1]["rewrite"],
            },
        ),
        (
            "ParaDetox",
            detox,
            {
                "the source copied": lambda row: row["source"],
                "the source trivially edited": lambda row: trivially_edited(row, random),
            },
        ),
    ]:
        real = scored(rows, lambda row: row["rewrite"])
        for name, decoy in decoys.items():
            wins = [f"{(real[m] > fake).mean():.1%}" for m, fake in scored(rows, decoy).items()]
            print(f"| {corpus} | {name} | {' | '.join(wins)} |", flush=True)
        alone = [row | {"source": row["rewrite"]} for row in rows]
        left_alone = np.median(scored(alone, lambda row: row["rewrite"])["ctxquality"])
        print(
            f"| {corpus} | (median of the real rewrites, and of text in the style left alone) | "
            f"{np.median(real['ctxquality']):.2f}, {left_alone:.2f} | |"
        )

    examples = Scorer("default", precision="fast").score(public_data.rows(data, "paper_examples"))
    by_system = {
        system: [row for row in examples if row["system"] == system]
        for system in ("contextual", "non-contextual")
    }
    pairs = {(a["rewrite"], b["rewrite"]): (a, b) for a, b in zip(*by_system.values(), strict=True)}
    but_sentiment = [pair for pair in pairs.values() if pair[0]["target_style"] not in SENTIMENTS]
    for chosen in (pairs.values(), but_sentiment):
        print(f"\nOf {len(chosen)} of the paper's pairs, the contextual rewrite is preferred by")
        for name in ("fit", "ctxquality", "ctxsimfit"):
            print(f"- {name} in {sum(a[name] > b[name] for a, b in chosen)}")


if __name__ == "__main__":
    main()
