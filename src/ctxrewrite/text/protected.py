"""What a rewrite must carry over letter for letter."""

import re
from collections.abc import Sequence

from ctxrewrite.text.markup import literals

VERBATIM = re.compile(
    r"""
    (`+).+?\1                                       # inline code
    | (?<=\])(?:\([^\s()]*(?:\([^\s()]*\))?[^()]*\)|\[[^\]]*\])  # a Markdown link's target
    | (?:https?://|www\.)[^\s<>]*[^\s<>.,;:!?'")\]] # a link
    | (?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+      # an e-mail address
    | (?<!\w)[@\#][^\W\d]\w*                        # a mention or a tag
    | </?[a-z][^<>]*> | \{\w+\}                     # markup, or a placeholder
    """,
    re.VERBOSE,
)
_CAPITALISED = re.compile(r"(?<=[\w,;] )[A-Z][a-z]+(?:[A-Z][a-z]*)*\b")
_NOT_NAMES = re.compile(r"God|Christ|Jesus|Hell|Sir|Madam|Mrs?|Ms|Dr|Mum|Mom|Dad|Ok|Im|Ill|Ive")


def lost_verbatim(source: str, rewrite: str) -> list[str]:
    wanted = [*literals(source), *(match[0] for match in VERBATIM.finditer(source))]
    return [each for each in dict.fromkeys(wanted) if each not in rewrite]


def with_mentions_restored(source: str, rewrite: str) -> str:
    """Models turn `@tom` into `Tom`, even when told not to."""
    for lost in lost_verbatim(source, rewrite):
        if lost.startswith("@"):
            found = list(re.finditer(rf"(?i)(?<![\w/`.-])@?{lost[1:]}\b(?![@/])", rewrite))
            if len(found) == 1 and _stands_as_a_name(found[0]):
                rewrite = rewrite[: found[0].start()] + lost + rewrite[found[0].end() :]
    return rewrite


def _stands_as_a_name(word: re.Match[str]) -> bool:
    """Unlike the verbs of "Will you come?" and "Please mark it", for `@will` and `@mark`."""
    before, after = word.string[: word.start()].rstrip(), word.string[word.end() :]
    if word[0].startswith("@") or not word[0].isalpha():
        return True
    return word[0].istitle() if before and before[-1] not in ".!?" else after.startswith(",")


def lost_names(source: str, rewrite: str) -> list[str]:
    """A name is a capitalised word within a sentence. It may be shortened, as Friday to Fri."""
    names: Sequence[str] = _CAPITALISED.findall(VERBATIM.sub(" ", source))
    if 2 * len(names) > len(source.split()):  # A title, in which capitals mean nothing.
        return []
    return [
        name
        for name in names
        if not _NOT_NAMES.fullmatch(name)
        and not re.search(rf"\b(?:{name}|{name[:3]}\b)", rewrite, re.IGNORECASE)
    ]
