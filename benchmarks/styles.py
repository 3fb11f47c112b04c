"""How well `style` tells each style, on texts that the judge was not trained on."""

from pathlib import Path

import numpy as np
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

from ctxrewrite import Scorer
from ctxrewrite.text.surface import tokenised
from training import public_data
from training.real_text import messages

MOST_TEXTS = 500
LONGEST_COMMENT_WORDS = 60

Labelled = list[tuple[str, object]]


def toxicity_sets(data: Path) -> dict[str, Labelled]:
    def set_aside(corpus: str) -> Labelled:
        return [
            (message.text, message.label)
            for message in messages(data).values()
            if message.corpus == corpus
            and message.is_set_aside
            and len(message.text.split()) <= LONGEST_COMMENT_WORDS
        ]

    replies = sorted(set_aside("wikipedia_replies"), key=lambda reply: not reply[1])
    detoxed = set_aside("paradetox")[: MOST_TEXTS // 2]
    cases = public_data.written(Path(__file__).parent / "texts/toxicity.toml")
    written = [(text, label == "toxic") for label, texts in cases.items() for text in texts]
    return {
        "ConvAbuse": [(text, share >= 0.5) for text, share in set_aside("convabuse")],
        "ParaDetox": [(text, n == 0) for pair in detoxed for n, text in enumerate(pair)],
        "Wikipedia replies": replies[:MOST_TEXTS],
        "model-written insults and mentions of groups": written,
        "the same, lower-cased and tokenised": [(tokenised(t).lower(), y) for t, y in written],
    }


def main() -> None:
    data = public_data.parser(__doc__).parse_args().data
    scorer = Scorer("style", precision="fast")

    def labelled(name: str) -> Labelled:
        rows = public_data.rows(data, f"training/{name}")[-MOST_TEXTS:]
        return [(row["text"], row["label"]) for row in rows]

    def strengths(pairs: Labelled, *styles: str) -> tuple[np.ndarray, list]:
        """A row of values for each style, and the labels."""
        rows = [{"rewrite": text, "target_style": style} for text, _ in pairs for style in styles]
        values = np.array([row["style"] for row in scorer.score(rows)])
        return values.reshape(-1, len(styles)).T, [label for _, label in pairs]

    def show(task: str, name: str, labels: list, figure: str, value: float) -> None:
        print(f"| {task} | {name} | {len(labels):,} | {figure} {value:.2f} |", flush=True)

    print("| style | held-out data | texts | result |\n|---|---|--:|---|")
    for style, name in [("formal", "formality_test"), ("polite", "politeness")]:
        (values,), labels = strengths(labelled(name), style)
        show(style, name, labels, "Spearman", spearmanr(values, labels)[0])

    (negative, positive), labels = strengths(labelled("sentiment_test"), "negative", "positive")
    likeliest = np.argmax([negative, 1 - negative - positive, positive], axis=0)
    is_right = np.array(["negative", "neutral", "positive"])[likeliest] == labels
    show("sentiment", "sentiment_test", labels, "accuracy", is_right.mean())

    for name, pairs in toxicity_sets(data).items():
        (civility,), labels = strengths(pairs, "non-toxic")
        show("non-toxic", name, labels, "AUC", roc_auc_score(labels, -civility))


if __name__ == "__main__":
    main()
