"""Whether a rewrite merely repeats its source or its context."""

from collections.abc import Sequence

from rapidfuzz.distance import Indel, LCSseq

from ctxrewrite.text.words import words

_NEARLY_ALL = 0.9
_MOST = 0.75
_SHORTEST_ECHO_WORDS = 3


def is_near_copy(rewrite: str, source: str, threshold: float = _NEARLY_ALL) -> bool:
    """Letter for letter, whatever the case, spacing and punctuation."""
    ours, theirs = ("".join(words(text)) for text in (rewrite, source))
    return Indel.normalized_similarity(ours, theirs) >= threshold


def is_echo(rewrite: str, source: str, context: Sequence[str]) -> bool:
    """It repeats a piece of the context, or most of a turn, and has little of the source."""
    ours = words(rewrite)
    if len(ours) < _SHORTEST_ECHO_WORDS:
        return bool(ours) and ours != words(source) and ours in map(words, context)
    # Turn by turn: any short text is a subsequence of a long enough context.
    spans = [*map(words, context), words(" ".join(context))[-2 * len(ours) :]]
    borrowed = max(LCSseq.similarity(ours, span) for span in spans)
    # A rewrite that spells out "that" borrows much, yet says it in a sentence of its own.
    is_most_of_a_turn = any(Indel.normalized_similarity(ours, span) >= _MOST for span in spans)
    return (
        borrowed >= (_MOST if is_most_of_a_turn else _NEARLY_ALL) * len(ours)
        and LCSseq.similarity(ours, words(source)) < _MOST * borrowed
    )
