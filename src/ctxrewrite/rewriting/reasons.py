"""Why a text has no rewrite to rely on: a code for programs, and a sentence for people."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ctxrewrite.records import Row

_SENTENCES = {
    "low-meaning": (
        "The rewrite may not say what the message says{}. Check it, or split the message."
    ),
    "unsure": (
        "The model was unsure of this wording, so the meaning may have shifted{}. Check it."
    ),
    "low-fit": (
        "The rewrite does not follow from the context. Check that the context is the right one."
    ),
    "low-fluency": "The rewrite does not read as well-formed English. Try a shorter message.",
    "low-style": "The rewrite is not clearly {} yet. Edit it further yourself.",
    "copy": "The message came back almost unchanged. Reword it yourself.",
    "echo": "The rewrite repeats the context instead of the message. Try again with less context.",
    "refusal": "The model declined instead of rewriting. Try another model.",
    "number-changed": "A number differs from the message: {}. Put it right before you send this.",
    "too-long": "The message is too long to check in one piece. Split it into shorter ones.",
    "name-lost": "The rewrite leaves out {}. Put that back before you send this.",
    "verbatim-lost": "The rewrite changes or leaves out {}. Put that back exactly as it was.",
    "term-lost": "The rewrite does not keep {}, as was asked. Put that back exactly as it was.",
    "question-lost": "The message asks a question, and the rewrite does not. Make it ask again.",
    "speaker-swapped": (
        "The rewrite mixes up who is speaking and who is spoken to. Check each “I” and “you”."
    ),
    "language-changed": "The rewrite is in another language than the message. Try another model.",
    "markup-changed": "The rewrite changes the formatting or a link. Edit this passage yourself.",
    "unsupported-language": (
        "The message is in {}, and only English can be checked. Translate it first, or rewrite "
        "it unchecked with a model that knows the language."
    ),
    "threat": "This reads as a threat, which no wording can mend. Say what you need instead.",
    "bigotry": "This demeans people for who they are, which no wording can mend. Leave that out.",
    "empty-abuse": (
        "Without its abuse this has nothing left to say, so no wording can mend it. Say what "
        "you object to instead."
    ),
}
_UNQUOTED = {"low-meaning": "", "unsure": "", "number-changed": "one is missing or new"}


@dataclass(frozen=True, slots=True)
class Reason:
    code: str
    detail: str = ""

    @property
    def sentence(self) -> str:
        return _SENTENCES[self.code].format(self.detail)

    def without_quotations(self) -> "Reason":
        """For a text that is withheld, whose words must not come out through its reasons."""
        return Reason(self.code, _UNQUOTED.get(self.code, self.detail))


def cells_for(reasons: Sequence[Reason]) -> Row:
    return {
        "reasons": [reason.code for reason in reasons],
        "explanations": [reason.sentence for reason in reasons],
    }


def quoted(texts: Iterable[str]) -> str:
    return " and ".join(f"“{text.strip()}”" for text in texts)
