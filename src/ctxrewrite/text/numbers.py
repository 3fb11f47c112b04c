"""Which numbers a rewrite has lost or invented. Only what is nearly certain counts."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple

from ctxrewrite.text.dates import MONTHS
from ctxrewrite.text.numerals import Numeral, numerals

# Words that say a number without being one. They may replace it, and need not be kept.
_IMPLIED_BY: dict[int | Decimal, str] = {
    0: r"no|none|neither|nothing|nobody|never|without|not|nil|free|\w+n['’]t",
    1: r"an?|once|single|someone|anyone",
    2: r"both|twice|double|couple|pair|fortnight",
    3: r"thrice|triple|trio",
    10: r"decade",
    12: r"noon|midday|midnight",
    14: r"fortnight",
    15: r"quarter",
    24: r"(?:a|one|per|every|all|full) day",
    60: r"(?:an|one) (?:hour|minute)",
    100: r"century|hundreds",
    1000: r"thousands",
    1_000_000: r"millions",
}
_TEXTING = {"2": r"too?|to(?:day|night|morrow)", "4": r"for|forever"}
_BELOW_ZERO = r"below|under|down|less|lower|over(?:drawn|draft)|deficit|los[st]|owe"
_FIGURE_OF_SPEECH = re.compile(
    r"""
    (?<=[a-z])\d | [248][a-z]{3,}                       # inside a word: gr8, 2nite
    | (?:one|first|second|zero|half|an?[ ](?:half|quarter|third))\b(?![ -](?:\w+[ ])?\w+illion)
    | (?:hundred|thousand|million|billion|dozen)\b      # after "a few"
    | \w+(?:st|nd|rd|th)[ ](?:one|option)\b             # may be spelled out from the context
    | (?:(?<=\bthe[ ])|(?<=\bth[eo]se[ ])|(?<=\bother[ ])|(?<=\byou[ ]))(?:two|three|four)\b
    | (?<=\+)1\b | 100[ ]?%(?![ ]of) | 10/10\b | 24/7\b | (?<=<)3\b
    """,
    re.IGNORECASE | re.VERBOSE,
)
_NEXT_WORD = re.compile(r" ([a-z]{3,}?)s?\b", re.IGNORECASE)


class NumberChanges(NamedTuple):
    lost: list[str]
    """As the source writes them."""
    invented: list[str]
    """As the rewrite writes them."""


def changed_numbers(source: str, rewrite: str, context: Iterable[str] = ()) -> NumberChanges:
    """The source's numbers that the rewrite lacks, and the rewrite's that come from nowhere.

    Numbers are compared by value, so `3/4` is `three-quarters` and `3pm` is `15:00`, but `-50`
    is not `50`. A rewrite may take a number from a turn of `context`.
    """
    given, written = list(numerals(source)), list(numerals(rewrite))
    gone = [each for each in given if not _is_said(each, written, rewrite)]
    new = [each for each in written if not _is_said(each, given, source)]
    # "One" and "second" seldom count, but they do where "one box" has become "two boxes".
    recounted = set(map(_thing_counted, gone)) & set(map(_thing_counted, new)) - {None}
    known = [each for turn in context for each in numerals(turn)] if new else []
    lost = [each for each in gone if _is_literal(each) or _thing_counted(each) in recounted]
    invented = [
        each
        for each in new
        if _thing_counted(each) in recounted
        or (_is_literal(each) and not _is_said(each, known, ""))
    ]
    return NumberChanges(_as_written(lost), _as_written(invented))


def changes_a_number(source: str, rewrite: str, context: Iterable[str]) -> bool:
    """Whether `changed_numbers` finds any."""
    return any(changed_numbers(source, rewrite, context))


def lost_figures(source: str, rewrite: str) -> list[str]:
    """Those of the lost numbers that the source writes in digits."""
    return [lost for lost in changed_numbers(source, rewrite).lost if re.search(r"\d", lost)]


def _is_said(numeral: Numeral, others: Sequence[Numeral], text: str) -> bool:
    """Whether `text`, whose numerals are `others`, says the same in any way."""
    if any(reading in other.readings for other in others for reading in numeral.readings):
        return True
    if _is_texted(numeral, text):
        return True
    # Two times, or two fractions, agree as wholes or not at all: "3 am" is not "3pm".
    unlike = [each for each in others if not (each.parts and _form(each) == _form(numeral))]
    values = {value for each in unlike for value in (*each.readings, *each.parts)}
    values |= {Decimal(n) for n, month in enumerate(MONTHS, 1) if _is_dated(month, text)}

    def is_there(value: object) -> bool:
        if not isinstance(value, Decimal):
            return False
        is_signed_in_words = -value in values and _has(
            _BELOW_ZERO, text if value < 0 else numeral.match.string
        )
        return value in values or is_signed_in_words or _has(_IMPLIED_BY.get(value), text)

    return is_there(numeral.readings[0]) or (
        bool(numeral.parts) and all(map(is_there, numeral.parts))
    )


def _is_texted(numeral: Numeral, text: str) -> bool:
    """The 2 of "going 2 town" is a word, if `text` has one "to" more for it."""
    word = _TEXTING.get(numeral.match[0])
    return _count(word, text) > _count(word, numeral.match.string)


def _form(numeral: Numeral) -> tuple[type, bool]:
    return type(numeral.readings[0]), bool(numeral.parts)


def _count(words: str | None, text: str) -> int:
    return len(re.findall(rf"\b(?:{words})\b", text, re.IGNORECASE)) if words else 0


def _has(words: str | None, text: str) -> bool:
    return _count(words, text) > 0


def _is_dated(month: str, text: str) -> bool:
    return _has(rf"{month} \d+\w*|\d+\w* (?:of )?{month}", text)


def _is_literal(numeral: Numeral) -> bool:
    idiom = _FIGURE_OF_SPEECH.match(numeral.match.string, numeral.match.start())
    is_longer = idiom and idiom[0].isalpha() and idiom.end() < numeral.match.end()  # "One hundred".
    return not idiom or bool(is_longer)


def _thing_counted(numeral: Numeral) -> str | None:
    word = _NEXT_WORD.match(numeral.match.string, numeral.match.end())
    return word[1].lower() if word else None


def _as_written(found: Iterable[Numeral]) -> list[str]:
    return list(dict.fromkeys(numeral.match[0] for numeral in found))
