"""Every metric against people's ratings, on the halves that nothing was fitted or tuned on."""

from statistics import fmean

import numpy as np

from ctxrewrite import Scorer, correlate
from ctxrewrite.metrics.registry import METRICS
from training import public_data

SCALES = {"lai": (0, 100), "li_yelp": (1, 5)}
QUESTIONS = [
    ("grade", "fit"),
    ("usr", "fit"),
    *((name, "meaning") for name in ("pauli", "lai", "sgdd", "li_yelp", "edits")),
    *((name, "product") for name in SCALES),
    ("bll", "overall"),
]
# Of the other ratings, each is for one metric only.
OTHER_QUESTIONS = [
    *((name, "style") for name in ("pauli", "lai", "li_yelp")),
    *((name, "fluency") for name in SCALES),
]
SIDES = ("preferred", "other")
JUDGE_AND_RIVALS = {
    "grade": "fit,fluency",
    "usr": "fit,fluency",
    "edits": "ctxquality,chrf,rouge",
    "bll": "ctxquality,ctxsimfit",
}


def prepared(name: str, row: dict) -> dict:
    row = row | {"example": str(row.get("source") or row["context"])}
    if name in SCALES:
        ratings = [row[f"human_{each}"] for each in ("meaning", "style", "fluency")]
        row["human_product"] = float(np.interp(ratings, SCALES[name], (0, 1)).prod())
    return row


def agreement(rows: list[dict], question: str, **options) -> list[dict]:
    found = correlate(rows, human=f"human_{question}", resample_by="example", **options)
    for row in found:
        if row["lower_is_better"] and row["spearman"] is not None:
            low, high = -row["spearman_high"], -row["spearman_low"]
            row |= {"spearman": -row["spearman"], "spearman_low": low, "spearman_high": high}
    return found


def cell(row: dict | None) -> str:
    if row is None or row["spearman"] is None:
        return ""
    return f"{row['spearman']:.2f} <sub>{row['spearman_low']:.2f}, {row['spearman_high']:.2f}</sub>"


def show_preferences(pairs: list[dict], precision: str) -> None:
    """A pair with a post that is too long to score counts as a miss."""
    scorer = Scorer("ctxquality,chrf", precision=precision)
    rows = scorer.score([pair | {"rewrite": pair[side]} for pair in pairs for side in SIDES])
    for metric in ("ctxquality", "meaning", "fluency", "style", "chrf"):
        values = np.array([row[metric] for row in rows], dtype=float).reshape(-1, len(SIDES))
        print(
            f"- On edit_preferences, `{metric}` agrees in {(values[:, 0] > values[:, 1]).sum()} "
            f"of {len(pairs)}; {np.isnan(values).any(1).sum()} are too long."
        )


def main() -> None:
    parser = public_data.parser(__doc__)
    parser.add_argument("--precision", default="fast")
    parser.add_argument("--judge-only", action="store_true", help="rivals only for bll and edits")
    given = parser.parse_args()

    def held_out(name: str) -> list[dict]:
        rows = [prepared(name, row) for row in public_data.ratings(given.data, name)[1]]
        few = JUDGE_AND_RIVALS.get(name, "ctxquality")
        return Scorer(few if given.judge_only else "all", precision=given.precision).score(rows)

    scored = {name: held_out(name) for name in dict(QUESTIONS)}

    columns = {
        f"{name} {question} (n={len(scored[name])})": {
            row["metric"]: row for row in agreement(scored[name], question)
        }
        for name, question in QUESTIONS
    }
    print(f"| {given.precision} | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for metric in reversed(METRICS):
        if any(cells := [cell(column.get(metric)) for column in columns.values()]):
            print(f"| `{metric}` | {' | '.join(cells)} |")

    print()
    subsets = agreement(scored["grade"] + scored["usr"], "fit", metrics="fit", by="subset")
    print(f"- `fit` averages {fmean(row['spearman'] for row in subsets):.2f} over the subsets.")
    row = agreement(scored["bll"], "overall", metrics="ctxquality", versus="ctxsimfit")[0]
    print(
        f"- On bll, `ctxquality` leads `ctxsimfit` by {row['lead']:.2f} "
        f"({row['lead_low']:.2f}, {row['lead_high']:.2f})."
    )
    for name, question in OTHER_QUESTIONS:
        (row,) = agreement(scored[name], question, metrics=question)
        print(f"- On {name}, `{question}` against its own ratings: {cell(row)}.")
    show_preferences(public_data.ratings(given.data, "edit_preferences")[1], given.precision)


if __name__ == "__main__":
    main()
