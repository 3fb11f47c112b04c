"""What a rewrite must carry over letter for letter."""

import re
from collections.abc import Iterable

from ctxrewrite.text.markup import literals
from ctxrewrite.text.names import missing_names

VERBATIM = re.compile(
    r"""
    (?<![\w`])(`+).+?\1                             # inline code
    | (?<=\])(?:\([^\s()]*(?:\([^\s()]*\))?[^()]*\)|\[[^\]]*\])  # a Markdown link's target
    | (?:https?://|www\.)[^\s<>]*[^\s<>.,;:!?'")\]] # a link
    | (?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+      # an e-mail address
    | (?<!\w)[@\#][^\W\d]\w*                        # a mention or a tag
    | </?[a-z][^<>]*> | \{\w+\}                     # markup, or a placeholder
    """,
    re.VERBOSE,
)


def lost_verbatim(source: str, rewrite: str) -> list[str]:
    """The source's code, links, addresses, mentions and markup that the rewrite lacks."""
    wanted = [*literals(source), *(match[0] for match in VERBATIM.finditer(source))]
    return missing_spans(wanted, source, rewrite)


def missing_spans(spans: Iterable[str], source: str, rewrite: str) -> list[str]:
    """Those that the source has, and that the rewrite lacks or has run into a longer word."""
    return [
        each
        for each in dict.fromkeys(spans)
        if each in source
        and (each not in rewrite or (_holds(source, each) and not _holds(rewrite, each)))
    ]


def _holds(text: str, span: str) -> bool:
    """`@samuel` does not hold `@sam`, nor does a longer link hold a shorter one."""
    starts_there = r"(?<!\w)" if span[0].isalnum() else ""
    ends_there = r"(?!/?\w)" if span[-1].isalnum() else ""
    return bool(re.search(starts_there + re.escape(span) + ends_there, text))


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


def lost_names(source: str, rewrite: str, context: Iterable[str] = ()) -> list[str]:
    """The names, weekdays, acronyms and product terms that the rewrite lacks, as first written.

    A name is a capitalised word within a sentence. It may be shortened, as Friday to Fri, and an
    acronym may be spelled out. The turns of `context` help to tell an acronym from shouting.
    """
    return missing_names(VERBATIM.sub(" ", source), rewrite, context)
