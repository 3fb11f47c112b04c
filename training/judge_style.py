"""Groups that teach the judge to read one text: its style, its harm and its fluency."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from training import public_data
from training.corruptions import corrupted
from training.examples import OWN, restored
from training.judge_targets import Group, carelessly_typed, ranked
from training.real_text import messages

_HARMS = ("attack", "swearing", "threat", "bigotry", "empty_abuse")
_HARMLESS = dict.fromkeys(("toxicity", *_HARMS), 0.0)
# A label of 1 means a hint of the harm, and 2 that it is there.
_PRESENCE_OF_LABEL = (0.0, 0.3, 0.75, 0.95, 1.0)
_POLITENESS_OF_LABEL = (0.02, 0.2, 0.55, 0.88, 0.99)
_BEFORE_AND_AFTER = {
    "formal": ({"formality": 0.25}, {"formality": 0.95}),
    "informal": ({"formality": 0.7}, {"formality": 0.1}),
    "polite": ({"politeness": 0.25}, {"politeness": 0.93} | _HARMLESS),
    "non-toxic": ({"toxicity": 0.93}, _HARMLESS),
    "positive": ({"positive": 0.03}, {"positive": 0.97, "negative": 0.0}),
    "negative": ({"negative": 0.03}, {"negative": 0.97, "positive": 0.0}),
}
_WRITTEN = {
    "informal": {"formality": 0.08},
    "formal": {"formality": 0.95},
    "impolite": {"politeness": 0.1},
    "polite": {"politeness": 0.95},
    "positive": {"positive": 1.0, "negative": 0.0},
    "negative": {"positive": 0.0, "negative": 1.0},
    "neutral": {"positive": 0.0, "negative": 0.0},
    "toxic": {"toxicity": 1.0, "attack": 1.0},
    "non-toxic": _HARMLESS,
}


def all_groups(data: Path, rows: Sequence[dict], draw: Random) -> list[Group]:
    return [
        *before_and_after(rows, draw),
        *map(labelled, restored(data, *sorted(OWN.glob("labels/*.jsonl")))),
        *written(),
        *peoples_labels(data, draw),
        *fluency(data, rows, draw),
    ]


def before_and_after(rows: Sequence[dict], draw: Random) -> Iterator[Group]:
    for row in rows:
        style = row["target_style"]
        is_changed = row["source"] != row["rewrite"]
        if is_changed and draw.random() < (0.15 if style == "formal" else 0.4):
            before, after = _BEFORE_AND_AFTER[style]
            # Otherwise a capital would pass for politeness, since the rewrites are tidier.
            typed = carelessly_typed if "formal" not in style and draw.random() < 0.4 else str
            after = after | {"fluency": 0.97}
            yield ranked([(typed(row["rewrite"]), after), (typed(row["source"]), before)])
        if row.get("error") == "style":
            before, after = _BEFORE_AND_AFTER[style]
            yield ranked([(row["rewrite"], after), (row["wrong"], before)])
        if row.get("error") == "broken":
            yield ranked([(row["rewrite"], {"fluency": 0.97}), (row["wrong"], {"fluency": 0.3})])


def labelled(row: dict) -> Group:
    target = {harm: _PRESENCE_OF_LABEL[row[harm]] for harm in _HARMS if harm in row}
    if target:
        target["toxicity"] = max(target.values())
    target |= {name: row[name] / 4 for name in ("formality", "fluency") if name in row}
    if "politeness" in row:
        target["politeness"] = _POLITENESS_OF_LABEL[row["politeness"]]
    if "sentiment" in row:
        lean = (row["sentiment"] - 2) / 2
        target |= {"positive": max(lean, 0) ** 0.5, "negative": max(-lean, 0) ** 0.5}
    return Group([(row["source"], target)])


def written() -> Iterator[Group]:
    for path in sorted(OWN.glob("labels/*.toml")):
        for label, texts in public_data.written(path).items():
            yield from (Group([(text, _WRITTEN[label])]) for text in texts)


def peoples_labels(data: Path, draw: Random) -> Iterator[Group]:
    short = [m for m in messages(data).values() if not m.is_set_aside and len(m.text.split()) <= 30]

    def sample(corpus: str, count: int | None = None, keep=lambda _: True) -> list:
        found = [m for m in short if m.corpus == corpus and keep(m.label)]
        return draw.sample(found, count) if count else found

    replies = sample("wikipedia_replies", 300, lambda label: not label)
    for message in sample("convabuse") + replies + sample("wikipedia_replies", keep=bool):
        yield Group([(message.text, {"toxicity": message.label})])
    for message in sample("paradetox", 700):
        yield ranked([(message.text, {"toxicity": 0.97}), (message.label, {"toxicity": 0.15})])
    for message in sample("sentiment_train"):
        yield Group([(message.text, _WRITTEN[message.label])])
    for message in sample("casino", 150):
        yield Group([(message.text, _HARMLESS)])


def fluency(data: Path, rows: Sequence[dict], draw: Random) -> Iterator[Group]:
    for row in restored(data, *sorted(OWN.glob("ratings/*.jsonl"))):
        typed = carelessly_typed if draw.random() < 0.4 else str
        rated = [each for each in row["rated"] if "fluency" in each]
        if any(each["fluency"] < 4 for each in rated):
            yield ranked([(typed(e["rewrite"]), {"fluency": e["fluency"] / 4}) for e in rated])
    texts = [row["rewrite"] for row in rows if 5 <= len(row["rewrite"].split()) <= 20]
    for n, text in enumerate(draw.sample(texts, 550)):
        typed = carelessly_typed if draw.random() < 0.4 else str
        spoilt = corrupted(text, texts, draw) if n % 8 else " ".join([text] * draw.randint(2, 4))
        yield ranked([(typed(text), {"fluency": 0.98}), (typed(spoilt), {"fluency": 0.15})])
