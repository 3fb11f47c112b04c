"""Whether a rewrite has changed places with the listener."""

import re

_LISTENER = re.compile(r"\b(?:you|your|yours|yourself|u|ur|ya|y'all)\b", re.IGNORECASE)
_SPEAKER = re.compile(r"\b(?:i|im|me|my|mine)\b", re.IGNORECASE)
# Unlike "May I ask" and "I don't think", which only soften what follows.
_ASKS_ABOUT_THE_SPEAKER = re.compile(
    r"\b(?:am|was|do|did|have|had|is|are|were|does|has)(?:n['’]t)? (?:I|my)\b[^.!?]{0,200}\?"
    r"|\b(?:what|when|where|why|how|who|which) \w+ (?:I|my)\b[^.!?]{0,200}\?",
    re.IGNORECASE,
)
# "Can you pass the salt?" may well become "May I have the salt?"
_REQUEST = re.compile(r"\b(?:can|could|will|would) (?:you|u|ya)\b", re.IGNORECASE)
_OWNED = re.compile(r"\b(my|your) (?=(\w+))", re.IGNORECASE)


def swaps_speakers(source: str, rewrite: str) -> bool:
    """`your order` has become `my order`, or a question about "you" is now only about "I"."""
    before, after = (set(_OWNED.findall(text.lower())) for text in (source, rewrite))
    if {thing for _, thing in before - after} & {thing for _, thing in after - before}:
        return True
    is_question = source.endswith("?") and not _REQUEST.search(source)
    return (
        is_question
        and _is_about(source, _LISTENER, and_not=_SPEAKER)
        and _is_about(rewrite, _ASKS_ABOUT_THE_SPEAKER, and_not=_LISTENER)
    )


def _is_about(text: str, person: re.Pattern[str], and_not: re.Pattern[str]) -> bool:
    return bool(person.search(text)) and not and_not.search(text)
