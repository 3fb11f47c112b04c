"""A text as edits of another, so that a rewrite of public text is stored without that text."""

import re
from difflib import SequenceMatcher
from itertools import accumulate

Edit = tuple[int, int, str]
"""Where a span starts and ends, in characters, and what takes its place."""

_PIECE = re.compile(r"\s*(?:\w+|\S)|\s+")


def edits_between(old: str, new: str) -> list[Edit]:
    before, after = _PIECE.findall(old), _PIECE.findall(new)
    offsets = [0, *accumulate(map(len, before))]
    steps = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    return [
        (offsets[start], offsets[end], "".join(after[new_start:new_end]))
        for step, start, end, new_start, new_end in steps
        if step != "equal"
    ]


def edited(text: str, edits: list[Edit]) -> str:
    for start, end, replacement in reversed(edits):
        text = text[:start] + replacement + text[end:]
    return text
