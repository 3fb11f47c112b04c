"""What the judge reads: a rewrite beside its context and source, or one text alone."""

from dataclasses import dataclass
from enum import IntEnum

from ctxrewrite.models.tokens import Tokenizer


class Role(IntEnum):
    TEMPLATE = 0
    CONTEXT = 1
    SOURCE = 2
    REWRITE = 3
    ALONE = 4


TURN_SEPARATOR = " | "
_COMPARED = (Role.CONTEXT, Role.SOURCE, Role.REWRITE)
MARKS_FOR_A_ROLE: int = 2 ** len(_COMPARED)


@dataclass(frozen=True, slots=True)
class JudgeInput:
    ids: tuple[int, ...]
    marks: tuple[int, ...]
    """For each token, its role and which of the texts hold it elsewhere.

    A dropped, borrowed or repeated word then shows at once, and no text can pose as another.
    """

    def __len__(self) -> int:
        return len(self.ids)


class JudgeTokenizer:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self.limit = tokenizer.limit
        self._tokenizer = tokenizer
        self._opening, self._closing = tokenizer.encode("").ids

    def length(self, text: str) -> int:
        return len(self._tokenizer.pieces(text))

    def alone(self, text: str) -> JudgeInput:
        return self._joined([(Role.ALONE, text), None])

    def together(self, context: str, source: str, style: str | None, rewrite: str) -> JudgeInput:
        """Laid out as a premise and a hypothesis, as the entailment checkpoint was trained."""
        earlier = [(Role.TEMPLATE, "Earlier:"), (Role.CONTEXT, context)] if context else []
        label = f"Message, {style}:" if style else "Message:"
        message = [(Role.TEMPLATE, label), (Role.SOURCE, source)] if source else []
        return self._joined([*earlier, *message, None, (Role.REWRITE, rewrite), None])

    def _joined(self, parts: list[tuple[Role, str] | None]) -> JudgeInput:
        """None stands for the separator."""
        tokens = [(Role.TEMPLATE, self._opening, "")]
        for part in parts:
            role, text = part or (Role.TEMPLATE, "")
            pieces = self._tokenizer.pieces(text) if part else [(self._closing, "")]
            tokens += [(role, id_, piece.lstrip("▁").lower()) for id_, piece in pieces]
        held = {role: [word for at, _, word in tokens if at is role] for role in _COMPARED}

        def mark(role: Role, word: str) -> int:
            elsewhere = [held[other].count(word) > (other is role) for other in _COMPARED]
            bits = sum(1 << n for n, is_held in enumerate(elsewhere) if is_held)
            return role * MARKS_FOR_A_ROLE + (bits if role in _COMPARED else 0)

        return JudgeInput(
            tuple(id_ for _, id_, _ in tokens), tuple(mark(role, word) for role, _, word in tokens)
        )
