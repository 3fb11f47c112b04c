"""People's messages from the public sets, each under a name that the project's own data cites."""

import hashlib
import html
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

_TURNS = 2
_FOR_MEASURING_ONLY = ("sentiment_test", "reddit", "yelp")


@dataclass(frozen=True)
class Message:
    name: str
    context: tuple[str, ...]
    text: str
    label: object = None
    """The publisher's own, if the set has one."""
    group: str = ""
    """Messages of one group are set aside together."""

    @property
    def corpus(self) -> str:
        return self.name.partition("-")[0]

    @property
    def is_set_aside(self) -> bool:
        """Nothing is trained on these: a fifth of each set, and all of those for measuring."""
        key = (self.group or self.text.lower()).encode()
        return self.corpus in _FOR_MEASURING_ONLY or hashlib.sha256(key).digest()[0] % 5 == 0


@cache
def messages(data: Path) -> dict[str, Message]:
    readers = (_labelled, _paradetox, _casino, _gecor, _reddit, _yelp)
    return {message.name: message for read in readers for message in read(data)}


def json_lines(path: Path) -> list[dict]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def _message(
    name: str, context: str | list[str], text: str, label: object = None, group: str = ""
) -> Message:
    turns = [context] if isinstance(context, str) else context[-_TURNS:]
    *spaced_turns, spaced_text = (" ".join(each.split()) for each in (*turns, text))
    return Message(name, tuple(filter(None, spaced_turns)), spaced_text, label, group)


def _labelled(data: Path) -> Iterator[Message]:
    for corpus in ("wikipedia_replies", "sentiment_train", "sentiment_test", "convabuse"):
        for n, row in enumerate(json_lines(data / f"training/{corpus}.jsonl")):
            name, label = row.get("id", f"{corpus}-{n}"), row.get("label", row.get("toxic"))
            yield _message(name, row.get("context", []), row["text"], label)


def _paradetox(data: Path) -> Iterator[Message]:
    for row in json_lines(data / "training/paradetox.jsonl"):
        yield _message(row["id"], [], row["source"], row["rewrite"])


def _casino(data: Path) -> Iterator[Message]:
    for n, row in enumerate(json_lines(data / "training/casino.jsonl")):
        for at, turn in enumerate(row["turns"]):
            yield _message(f"casino-{n}.{at}", row["turns"][:at][-1:], turn, group=f"casino-{n}")


def _gecor(data: Path) -> Iterator[Message]:
    for n, row in enumerate(json_lines(data / "training/gecor.jsonl")):
        yield _message(f"gecor-{n}", row["context"], row["source"], row["rewrite"])


def _reddit(data: Path) -> Iterator[Message]:
    rows = json_lines(data / "corpora/reddit/convokit/utterances.jsonl")
    texts = {row["id"]: html.unescape(row["text"]) for row in rows}
    for row in rows:
        if texts.get(row["reply-to"]):
            yield _message(f"reddit-{row['id']}", texts[row["reply-to"]], texts[row["id"]])


def _yelp(data: Path) -> Iterator[Message]:
    for n, row in enumerate(json_lines(data / "corpora/yelp/yelp_academic_dataset_review.json")):
        sentences = re.split(r"(?<=[.!?])\s+", row["text"])
        for at in range(1, len(sentences)):
            yield _message(f"yelp-{n}.{at}", sentences[:at], sentences[at])
