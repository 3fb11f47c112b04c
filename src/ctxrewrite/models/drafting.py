"""Guess a reply's next tokens from its prompt, of which a rewrite is mostly a copy."""

from collections.abc import Sequence

# By how many of the reply's last tokens match: a longer match goes on for longer.
_DRAFT_LENGTHS = (0, 4, 8, 12)
_LONGEST_NEW_PHRASE = 3
_AFTER_A_NEW_WORD = 3


def drafted(prompt: Sequence[int], reply: Sequence[int], room: int) -> Sequence[int]:
    """At most `room` tokens: what followed the reply's last words where the prompt has them."""
    if room <= 0:
        return ()
    length, end = _best_match(prompt, reply)
    if length:
        return prompt[end : end + min(room, _DRAFT_LENGTHS[length])]
    # New words most often take the place of the one that would have come next.
    for new in range(1, min(_LONGEST_NEW_PHRASE + 1, len(reply))):
        length, end = _best_match(prompt, reply[:-new])
        if length:
            return prompt[end + 1 : end + 1 + min(room, _AFTER_A_NEW_WORD)]
    return ()


def _best_match(prompt: Sequence[int], reply: Sequence[int]) -> tuple[int, int]:
    """Its length and end. Of equals the last wins, since the source comes after the context."""
    best, longest = (0, 0), min(len(reply), len(_DRAFT_LENGTHS) - 1)
    for end in range(1, len(prompt)):
        length = 0
        while length < min(end, longest) and prompt[end - 1 - length] == reply[-1 - length]:
            length += 1
        best = max(best, (length, end))
    return best
