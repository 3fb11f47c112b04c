"""Read amounts, fractions, times and dates, whether in digits or in English words."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import time
from decimal import Decimal

Value = Decimal | time | str


@dataclass(frozen=True, slots=True)
class Numeral:
    """One number as a text writes it."""

    match: re.Match[str]
    readings: tuple[Value, ...]
    """What it may mean, the likeliest first: `5m` is five metres or five million."""
    parts: tuple[Decimal, ...] = ()
    """The plain numbers that say the same between them, as 3 and 30 do for `3:30pm`."""


def _counted(words: str, start: int, step: int = 1) -> dict[str, int]:
    return {word: start + step * n for n, word in enumerate(words.split())}


_DIGIT_WORDS = _counted("one two three four five six seven eight nine", 1)
_DIGIT_ORDINALS = _counted("first second third fourth fifth sixth seventh eighth ninth", 1)
_TENS = _counted("twenty thirty forty fifty sixty seventy eighty ninety", 20, step=10)
_TEENS = _counted(
    "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen", 10
)
_ORDINALS = (
    _DIGIT_ORDINALS
    | {f"{word}th".replace("veth", "fth"): n for word, n in _TEENS.items()}
    | {f"{word[:-1]}ieth": n for word, n in _TENS.items()}
)
_CARDINALS = {"zero": 0} | _DIGIT_WORDS | _TEENS | _TENS
_VALUES = _CARDINALS | _ORDINALS
_DENOMINATORS = {"half": 2, "quarter": 4} | {w: n for w, n in _ORDINALS.items() if n > 2}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_SCALES |= {"trillion": 10**12}
# Each of these may be a unit or another word instead.
_SHORT_SCALES = {"k": 10**3, "grand": 10**3, "m": 10**6, "mil": 10**6, "b": 10**9, "bn": 10**9}


def _any_of(*tables: dict[str, int]) -> str:
    return rf"(?:{'|'.join(word for table in tables for word in table)})"


_FIGURE = r"(?:\d{1,3}(?:,\d{3}){1,9}(?!\d)|\d{1,28}|(?<![\w.])(?=\.\d))(?:\.\d{1,28})?"
_WORD = rf"\b(?:{_any_of(_TENS)}[- ]{_any_of(_DIGIT_WORDS, _DIGIT_ORDINALS)}|{_any_of(_VALUES)})\b"
_SMALL = rf"(?:\d{{1,2}}|\b{_any_of(_CARDINALS)}\b)"
_SCALE = rf"{_any_of(_SCALES)}\b"
_SHORT_SCALE = rf"{_any_of(_SHORT_SCALES)}\b"
_DAY_HALF = (
    r"(?: ?(?P<half>[ap])(?:\.m\b\.?|m\b(?! i\b))"
    r"| (?:in the|this|tomorrow) (?P<period>morning|afternoon|evening)\b)"
)
_OF_A_SCALE = rf"(?:(?: of)?(?: an?)? (?P<scale>{_SCALE}))?"
_END_OF_A_RANGE = re.compile(
    rf"(?: ?[-–] ?| to | or | and )\W?(?:{_FIGURE}|{_WORD}) ?({_SCALE}|{_SHORT_SCALE})", re.I
)


def _plain(text: str) -> Decimal:
    """The value of `1,200`, `2.5 million` or `a hundred and twenty`."""
    total = part = Decimal(0)
    for token in re.findall(r"[\d,.]+|[a-z]+", text.lower()):
        if token in _SCALES and _SCALES[token] < 1000:
            part = (part or Decimal(1)) * _SCALES[token]
        elif token in _SCALES:
            total, part = total + (part or 1) * _SCALES[token], Decimal(0)
        else:
            part += _VALUES.get(token, 0) if token.isalpha() else Decimal(token.replace(",", ""))
    return total + part


def _amount(match: re.Match[str]) -> Numeral:
    value, before = _plain(match["amount"]), match.string[max(0, match.start() - 2) : match.start()]
    values = [value]
    if short := (match["short"] or "").lower():
        values.insert(short in ("m", "b"), value * _SHORT_SCALES[short])
    elif end := _END_OF_A_RANGE.match(match.string, match.end()):  # The 5 of "5-10k".
        values.append(value * (_SCALES | _SHORT_SCALES)[end[1].lower()])
    if value < 100 and (match["decade"] or before.endswith(("'", "’"))):
        values += [1900 + value, 2000 + value]
    if value > 2 and match["amount"].lower().endswith("second"):  # "A thirty-second delay".
        values.append(value - 2)
    if match["minus"]:
        may_be_no_sign = re.search(r"(?:\A|\n|\d )\Z", before)  # A bullet, or a subtraction.
        values = [-each for each in values] + (values if may_be_no_sign else [])
    is_price = re.fullmatch(r"\d+\.\d\d", match["amount"]) and not match["minus"]
    parts = map(Decimal, match["amount"].split(".")) if is_price else ()
    return Numeral(match, tuple(values), tuple(filter(None, parts)))


def _fraction(match: re.Match[str]) -> Numeral:
    found = match.groupdict()
    parts: tuple[Decimal, ...] = ()
    if found.get("sign"):
        over, under = map(Decimal, unicodedata.normalize("NFKD", found["sign"]).split("⁄"))
    elif found.get("under"):  # Or a date, a score or a choice.
        over, under = parts = Decimal(found["over"]), Decimal(found["under"])
    else:
        over, under = _plain(found["over"] or "one"), Decimal(_DENOMINATORS[found["name"].lower()])
    if not under:
        return Numeral(match, (match[0],), parts)
    value = _plain(found["whole"] or "") + over / under
    values = [value * _SCALES[found["scale"].lower()]] if found["scale"] else [value]
    if found.get("name") and not found["whole"]:  # As 50%, as 30 minutes, or as in "a third try".
        values += [100 * value, 60 * value, *([under] if found["name"] in _ORDINALS else [])]
    if parts and found["whole"]:
        parts = (_plain(found["whole"]), *parts)
    return Numeral(match, tuple(values), parts)


def _time(match: re.Match[str]) -> Numeral:
    found = match.groupdict()
    hour, minute = int(_plain(found["hour"])), int(_plain(found.get("minute") or ""))
    if offset := found.get("offset"):
        minute = {"half": 30, "quarter": 15}.get(offset.lower()) or int(_plain(offset))
        if found["way"].lower() == "to":
            hour, minute = (hour - 1) % 12, 60 - minute
    parts = tuple(Decimal(n) for n in (hour % 12 or 12 if hour < 24 else hour, minute) if n)
    if hour > 23 or not 0 <= minute < 60:
        return Numeral(match, (match[0],), parts)
    if hour > 12:
        hours = [hour]
    elif half := (found["half"] or found["period"] or "").lower():
        hours = [hour % 12 + (0 if half in ("a", "morning") else 12)]
    else:
        hours = [hour, (hour + 12) % 24]
    return Numeral(match, tuple(time(each, minute) for each in hours), parts)


def _series(match: re.Match[str]) -> Numeral:
    """A version, an address or a date, whose order matters."""
    parts = tuple(map(Decimal, re.findall(r"\d+", match[0])))
    return Numeral(match, (".".join(map(str, parts)),), parts)


# Where several forms start at one place, the first wins.
_FORMS: list[tuple[str, Callable[[re.Match[str]], Numeral]]] = [
    (r"\d{1,4}(?P<mark>[./])\d{1,4}(?:(?P=mark)\d{1,4}){1,9}(?!\d)", _series),
    (
        rf"(?:\ba )?(?P<offset>half|quarter|(?:five|ten|twenty)(?= past)) (?P<way>past|to) "
        rf"(?P<hour>{_SMALL})\b{_DAY_HALF}?",
        _time,
    ),
    (rf"(?P<hour>\d\d?):(?P<minute>\d\d)(?!\d){_DAY_HALF}?", _time),
    (
        rf"(?P<hour>{_SMALL})(?:[. -]?(?P<minute>\d\d|fifteen|thirty|forty-five)(?<!-\d\d))??"
        rf"(?: o['’]?clock)?(?:{_DAY_HALF}|(?<=clock))",
        _time,
    ),
    (rf"(?:(?P<whole>\d{{1,9}}) ?)?(?P<sign>[¼-¾⅐-⅞]){_OF_A_SCALE}", _fraction),
    (
        r"(?:(?P<whole>\d{1,9}) (?=[1-7]/[2-8]\b))?"
        rf"(?P<over>\d{{1,9}})/(?P<under>\d{{1,9}})(?![.,]?\d){_OF_A_SCALE}",
        _fraction,
    ),
    (
        rf"(?:(?P<whole>{_SMALL})[ -]and[ -])?(?:(?:\ban?|(?P<over>\b{_any_of(_DIGIT_WORDS)}))[ -]"
        rf"|\b(?=half))(?P<name>{_any_of(_DENOMINATORS)})s?\b{_OF_A_SCALE}",
        _fraction,
    ),
    (
        r"(?P<minus>(?<![^\s(:=~$€£])[-−][$€£]?(?=\d)|\b(?:minus|negative) [$€£]?)?"
        rf"(?P<amount>(?:(?=\.?\d){_FIGURE}|{_WORD}|\ba(?= {_SCALE}))"
        rf"(?:[ -]?{_SCALE}(?:(?: and(?! \w+ hundred))? {_WORD})?){{0,9}}|\b{_SCALE})"
        rf"(?: ?(?P<short>{_SHORT_SCALE})|(?<=0)(?P<decade>['’]?s\b)|(?:st|nd|rd|th)\b)?",
        _amount,
    ),
]
_READERS = [(re.compile(form, re.IGNORECASE | re.ASCII), read) for form, read in _FORMS]
_START = re.compile(r"[0-9]+|[A-Za-z]+|[-−.¼-¾⅐-⅞]")


def numerals(text: str) -> Iterator[Numeral]:
    """Each number in the text, in order."""
    at = 0
    while start := _START.search(text, at):
        at = start.end()
        for form, read in _READERS:
            if match := form.match(text, start.start()):
                yield read(match)
                at = match.end()
                break
