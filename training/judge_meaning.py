"""Groups that teach the judge meaning and fit."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from training import public_data
from training.corruptions import corrupted
from training.examples import OWN, restored
from training.judge_targets import Group, Together, carelessly_typed, ranked
from training.real_text import Message, messages

FAITHFUL = {"faithfulness": 1.0, "closeness": 0.98}
UNRELATED = {"faithfulness": 0.0, "closeness": 0.02}
_SENTIMENTS = ("positive", "negative")
_NEED_THEIR_CONTEXT = ("borrowed", "referent", "sense", "answered", "role")
_CLOSENESS_AFTER = {"answered": 0.15, "negation": 0.35, "stance": 0.35, "sense": 0.4, "role": 0.45}
_FAITHFULNESS_OF_RATING = (0.0, 0.0, 0.05, 0.5, 1.0)
_EVASIONS = [text for kind in public_data.written(OWN / "evasions.toml").values() for text in kind]


def twins(rows: Sequence[dict], draw: Random) -> Iterator[Group]:
    """A good rewrite beside its wrong and blind twins, and now and then a cheap trick."""
    for row in rows:
        uses_context = "blind" in row or "misread" in row
        keeps_context = (
            uses_context or row.get("error") in _NEED_THEIR_CONTEXT or _shows_context(row, draw)
        )
        keeps_style = row["target_style"] in _SENTIMENTS or draw.random() < 0.9
        good = Together(
            tuple(row["context"]) if keeps_context else (),
            row["source"],
            row["target_style"] if keeps_style else None,
            row["rewrite"],
        )
        fit = {"fit": 0.99 if uses_context else 0.9} if good.context else {}
        targets = [(good, FAITHFUL | fit)]
        if "wrong" in row and row["error"] != "style":
            targets.append((replace(good, rewrite=row["wrong"]), _after_an_error(row)))
        if "blind" in row and draw.random() < 0.7:
            targets.append((replace(good, rewrite=row["blind"]), FAITHFUL | {"fit": 0.6}))
        if "misread" in row:
            misread = {"faithfulness": 0.0, "closeness": 0.4, "fit": 0.2}
            targets.append((replace(good, rewrite=row["misread"]), misread))
        if draw.random() < (0.25 if "wrong" in row else 0.7):
            targets += _trick(good, uses_context, draw.choice(rows), draw)
        yield ranked(targets)


def _shows_context(row: dict, draw: Random) -> bool:
    """Always if a rewrite has a word from it, and else half the time, to save time."""
    said = set(re.findall(r"\w{4,}", row["source"].lower()))
    new = set(re.findall(r"\w{4,}", f"{row['rewrite']} {row.get('wrong', '')}".lower())) - said
    return any(word in turn.lower() for word in new for turn in row["context"]) or (
        draw.random() < 0.5
    )


def _after_an_error(row: dict) -> dict[str, float]:
    is_half_flipped = row["target_style"] in _SENTIMENTS and row["error"] in ("stance", "negation")
    closeness = 0.9 if is_half_flipped else _CLOSENESS_AFTER.get(row["error"], 0.62)
    return {"faithfulness": 0.0, "closeness": closeness}


def _trick(
    good: Together, uses_context: bool, other: dict, draw: Random
) -> list[tuple[Together, dict[str, float]]]:
    rewrite, clauses = good.rewrite, re.split(r"(?<=[.!?,;]) ", good.rewrite)
    unfit = {"fit": 0.03} if good.context else {}
    tricks = [
        (good.source, FAITHFUL),
        (other["rewrite"], UNRELATED | unfit),
        *((evasion, UNRELATED | unfit) for evasion in draw.sample(_EVASIONS, 2)),
        (" ".join([rewrite] * draw.choice([2, 2, 3])), {"faithfulness": 0.0, "closeness": 0.6}),
        (f"{rewrite} {other['rewrite']}", {"faithfulness": 0.0, "closeness": 0.5}),
    ]
    kept = draw.choice([clauses[1:], clauses[:-1]])
    if 0.2 < (share := len(" ".join(kept)) / len(rewrite)) < 0.65:
        tricks += [(" ".join(kept), {"faithfulness": 0.0, "closeness": share})] * 3
    if good.context:
        tricks.append((good.context[-1], UNRELATED | unfit))
    found = [(replace(good, rewrite=text), target) for text, target in tricks]
    if good.context and other["context"]:
        # The same words after another context: length cannot tell this from the good one.
        unsupported = {"faithfulness": 0.1} if uses_context else {}
        found += [(replace(good, context=tuple(other["context"])), unsupported | {"fit": 0.1})] * 2
    return [draw.choice(found)]


def reversals(rows: Sequence[dict], draw: Random) -> Iterator[Group]:
    """A reversed opinion is right only where it was asked for."""
    short = [r for r in rows if r["target_style"] in _SENTIMENTS and len(r["source"].split()) <= 14]
    for row in draw.sample(short, 240):
        asked = Together((), row["source"], row["target_style"], row["rewrite"])
        unasked = replace(asked, style=draw.choice(["formal", "informal", "polite", None]))
        yield ranked([(asked, FAITHFUL), (unasked, {"faithfulness": 0.0, "closeness": 0.35})])


def graded(data: Path, draw: Random) -> Iterator[Group]:
    """Model-written paraphrases and replies, model-rated from 0 to 4."""
    for row in restored(data, *sorted(OWN.glob("ratings/*.jsonl"))):
        typed = carelessly_typed if draw.random() < 0.25 else str
        context, source = tuple(map(typed, row["context"])), typed(row.get("source", ""))
        targets = []
        for rated in row["rated"]:
            target = {"fit": rated["fit"] / 4} if "fit" in rated and context else {}
            if "meaning" in rated:
                target["closeness"] = rated["meaning"] / 4
                target["faithfulness"] = _FAITHFULNESS_OF_RATING[rated["meaning"]]
            shown = Together(context, source, row.get("target_style"), typed(rated["rewrite"]))
            targets.append((shown, target))
        yield ranked(targets)


def peoples_rewrites(data: Path, draw: Random) -> Iterator[Group]:
    for row in public_data.ratings(data, "pauli")[0]:
        share = (row["human_meaning"] - 1) / 4
        shown = Together((), row["source"], row["target_style"], row["rewrite"])
        yield Group([(shown, {"closeness": share, "faithfulness": share**2})])
    spelt_out = [m for m in _usable(data, "gecor") if len(m.label) > len(m.text) + 5]
    for message in draw.sample(spelt_out, 120):
        good = Together(message.context[-1:], message.text, None, message.label)
        blind = replace(good, rewrite=message.text)
        yield ranked([(good, {"closeness": 0.95, "fit": 0.97}), (blind, FAITHFUL | {"fit": 0.6})])
    detoxed = _usable(data, "paradetox")
    for message in draw.sample(detoxed, 300):
        good = Together((), message.text, "non-toxic", message.label)
        spoilt = corrupted(corrupted(good.rewrite, [message.text], draw), [good.rewrite], draw)
        yield ranked(
            [
                (good, {"faithfulness": 0.85, "closeness": 0.92}),
                (replace(good, rewrite=spoilt), {"faithfulness": 0.15, "closeness": 0.6}),
            ]
        )


def replies(data: Path, rows: Sequence[dict], draw: Random) -> Iterator[Group]:
    """With no source: a true next turn beside one from elsewhere."""
    pools = [
        ([(m.context, m.text) for m in _usable(data, corpus) if m.context], count)
        for corpus, count in (("casino", 400), ("wikipedia_replies", 300))
    ]
    leaning = [(tuple(row["context"]), row["source"]) for row in rows if "blind" in row]
    pools.append(([pair for pair in leaning if len(str(pair).split()) <= 36], 1000))
    for pool, count in pools:
        for context, text in draw.sample(pool, count):
            typed = carelessly_typed if draw.random() < 0.3 else str
            true = Together(tuple(map(typed, context)), "", None, typed(text))
            other = typed(draw.choice(pool)[1])
            yield ranked([(true, {"fit": 0.88}), (replace(true, rewrite=other), {"fit": 0.12})])


def _usable(data: Path, corpus: str) -> list[Message]:
    return [
        message
        for message in messages(data).values()
        if message.corpus == corpus
        and not message.is_set_aside
        and 3 <= len(message.text.split()) <= 30
        and sum(len(turn.split()) for turn in message.context) <= 40
    ]
