"""Which names, acronyms and product terms a rewrite has all but certainly lost."""

import re
from collections.abc import Iterable, Iterator

import regex
from rapidfuzz.distance import OSA

from ctxrewrite.text.dates import MONTHS, WEEKDAYS

_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_WITHIN_A_SENTENCE = regex.compile(r"(?<=[\w,;] )\p{Lu}\p{Ll}[\p{L}\p{M}]*\b")
_PRODUCT = regex.compile(r"\p{Ll}+\p{Lu}\p{Ll}{2,}|\p{Lu}\p{L}*\p{Ll}\p{Lu}\p{L}*|\p{Lu}+\d+")
_ACRONYM = regex.compile(r"\p{Lu}{3,5}")
# Titles, oaths, and the small words that start a sentence whose full stop was left out.
_NOT_NAMES = re.compile(
    r"God|Christ|Jesus|Hell|Lord|Sir|Madam|Mrs?|Ms|Dr|Mum|Mom|Dad|Ok|Okay|Im|Ill|Ive|Lol|Please"
    r"|Guys|Folks|Dude|Bro|Yeah|Yes|No"
    r"|Thanks?|The|This|That|And|But|So|If|It|Me|My|We|You|Your|He|She|They|Is|Are|Do|Can|What|How"
)
# Acronyms that people type in lower case too, and that are neither words nor chat shorthand.
_TECHNICAL = re.compile(
    r"2fa|api|aws|cdn|cli|cpu|crm|css|csv|dns|ftp|gdpr|gps|gpu|hdmi|html|https?|iban|json|jwt|kpi"
    r"|ldap|mfa|nda|oauth|otp|pdf|saml|sdk|sla|smtp|sql|ssd|ssh|ssl|sso|tcp|tls|usb|vpn|xml|yaml"
)
_SHORTEST_MISSPELT = 7


def missing_names(source: str, rewrite: str, context: Iterable[str]) -> list[str]:
    """The names and terms of a source without links or code that the rewrite lacks."""
    theirs = {word.casefold() for word in _WORD.findall(rewrite)}
    new = theirs - {word.casefold() for word in _WORD.findall(source)}
    new_names = new & {name.casefold() for name in _WITHIN_A_SENTENCE.findall(rewrite)}
    found = dict.fromkeys([*_names(source), *_terms(source, context)])
    return [
        name
        for name in found
        if not _is_kept(name.casefold(), theirs, new, new_names)
        and not (_is_short_for_something(name) and _is_spelled_out(name, rewrite))
    ]


def _names(source: str) -> Iterator[str]:
    names = _WITHIN_A_SENTENCE.findall(source)
    if 2 * len(names) <= len(source.split()):  # In a title, capitals mean nothing.
        yield from (name for name in names if not _NOT_NAMES.fullmatch(name))
    yield from (word for word in _WORD.findall(source) if word.lower() in WEEKDAYS)


def _terms(source: str, context: Iterable[str]) -> Iterator[str]:
    """Capitals alone may be shouting or chat shorthand, so the context has to use them too."""
    acronyms = {
        word.lower()
        for turn in context
        if not turn.isupper()
        for word in _WORD.findall(turn)
        if _ACRONYM.fullmatch(word)
    }
    for word in _WORD.findall(source):
        is_shared = word.isupper() and word.lower() in acronyms
        if is_shared or _TECHNICAL.fullmatch(word.lower()) or _PRODUCT.fullmatch(word):
            yield word


def _is_kept(name: str, words: set[str], new: set[str], new_names: set[str]) -> bool:
    if words & {name, f"{name}s", f"{name}es", name.removesuffix("s")}:
        return True
    # Friday may become "fri" and Samuel "Sam", but Theresa is not "the", nor Tom "tomorrow".
    for word in new:
        short, long = sorted((name, word), key=len)
        is_a_name = word in new_names or long.removesuffix("s") in (*WEEKDAYS, *MONTHS)
        if is_a_name and len(short) >= 3 and long.startswith(short):
            return True
    return len(name) >= _SHORTEST_MISSPELT and any(OSA.distance(name, word) <= 1 for word in new)


def _is_short_for_something(name: str) -> bool:
    return not name.istitle() or not name.isalpha()


def _is_spelled_out(term: str, rewrite: str) -> bool:
    """As SSO is by "single sign-on", 2FA by "two-factor authentication" and PS5 by "PS 5"."""
    initials = ("[2t]" if letter == "2" else re.escape(letter) for letter in term)
    between = r"(?:\w*[ -](?:(?:of|and|the|for) ){0,2})?"
    return bool(re.search(rf"\b{between.join(initials)}", rewrite, re.IGNORECASE))
