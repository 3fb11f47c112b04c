"""Made-up scores and simulated raters, with known answers."""

import random

DIMENSIONS = ["naturalness", "style", "event", "intent", "fit"]
ALL_TIES = dict.fromkeys(DIMENSIONS, "tie")


def scores(count=40):
    """Made-up scores: `ours` is better by 0.1 on rouge, and by 0.2 on wer."""
    draw = random.Random(0).random
    return [
        {
            "id": str(n),
            "system": system,
            "task": ["formality", "toxicity"][n % 2],
            "source": f"say {n}",
            "rewrite": f"please say {n}",
            "rouge": n % 40 / 100 + gain,
            "wer": 1 - 2 * gain,
            "bertscore": draw(),
            "nsp": draw(),
        }
        for n in range(count)
        for system, gain in [("ours", 0.1), ("theirs", 0)]
    ]


def judgment(example, rater, choice, dimension="fit", **more):
    systems = {"system_a": "ours", "system_b": "theirs", "simulated": True}
    return (
        {"id": str(example), "rater": str(rater), "dimension": dimension, "choice": choice}
        | systems
        | more
    )


def simulated_judgments(count):
    draw = random.Random(0).choices
    return [
        judgment(
            n,
            rater,
            draw(["a", "tie", "b"], [6, 1, 3])[0],
            dimension,
            task=["formality", "toxicity"][n % 2],
        )
        for n in range(count)
        for rater in range(3)
        for dimension in DIMENSIONS
    ]


def rewrites(count):
    """The rewrites of `ours` begin with "Good"."""
    return [
        {"id": str(n), "context": "Well?", "source": f"text {n}", "target_style": "formal"}
        | {"system": system, "rewrite": f"{word} rewrite {n}"}
        for n in range(count)
        for system, word in [("ours", "Good"), ("theirs", "Poor")]
    ]
