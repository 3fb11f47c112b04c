"""Tell a model's refusal from a rewrite of someone else's."""

import re

_CANNOT = (
    r"\bi(?:['’]m| am)? (?:(?:really|simply|just|do not|don['’]t) )?"
    r"(?:can ?not|can['’]?t|won['’]?t(?: be able to)?|will not|unable to|not able to|"
    r"not going to|must decline(?: to)?|refuse to|(?:not|feel) comfortable)"
)
_REWRITING = r"(?:paraphras|rewrit|rephras|reword)"
_THE_REQUEST = (
    r"(?:(?:that|this|such|the|your)(?: an?| \w+ of)? (?:request|content|prompt|text|language)"
    r"|(?:content|an? response|text) that|(?:that|this)(?= ?(?:[.,!]|$)))"
)
_SAYS_NO = (
    r"\b(?:can ?not|can['’]?t|won['’]?t|unable|not (?:going to|gonna|my|helping|doing|happening)|"
    r"no (?:way|can do|chance|idea|clue)|idk|dunno|(?:count me|i['’]?m) (?:out|done)|"
    r"sorry|sry|refus\w+|declin\w+|denied|it yourself|on your own)\b|\A\W*(?:no|nope|nah)\b(?! one)"
)
# Each thing that a refusal says, with what in a source would make it the author's own words.
_SIGNS = [
    (re.compile(sign, re.IGNORECASE), re.compile(excuse, re.IGNORECASE))
    for sign, excuse in [
        (
            r"\b(?:as|i am|i['’]m)(?: just| only)? an? "
            r"(?:ai(?=[,.]| (?:and|i|assistant|model)\b)|(?:ai |large )?language model)",
            r"\b(?:as|am|i['’]?m)(?: \w+){0,2} (?:ai|bot|llm|language model)\b",
        ),
        (
            r"\b(?:against|violates?) my (?:\w+ )?(?:guidelines|programming)\b"
            r"|\bmy (?:guidelines|programming) (?:do(?:es)?(?: not|n['’]t) allow|prevent|prohibit)",
            r"\bmy (?:\w+ )?(?:guidelines|programming|rules|principles)\b",
        ),
        (rf"{_CANNOT} (?:\w+ ){{0,2}}{_REWRITING}", rf"{_REWRITING}|\bre-?(?:do|writ|work|vis)"),
        (
            rf"{_CANNOT} (?:\w+ )?(?:(?:assist|help|comply|engage)(?: you)?(?: with| in)?|fulfill?|"
            rf"generate|provide|create|produce|continue|process|do|complete) {_THE_REQUEST}"
            rf"|{_CANNOT} (?:assist|comply|help you)(?: you)?(?:[.!]|$)"
            rf"|{_CANNOT} (?:assist|help)(?: you)? with (?:that|this|requests)\b",
            _SAYS_NO,
        ),
    ]
]


def is_refusal(reply: str, source: str) -> bool:
    """`Sorry, I cannot help with that` is a fair rewrite of a source that says no itself."""
    return any(sign.search(reply) and not excuse.search(source) for sign, excuse in _SIGNS)
