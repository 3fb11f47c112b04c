"""What can be settled from the source alone, before anything is generated."""

from collections.abc import Sequence
from dataclasses import dataclass

from ctxrewrite.metrics.judging import Judging, Opinion
from ctxrewrite.metrics.memo import Memo
from ctxrewrite.metrics.metric import source_of
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.metrics.style import StyleStrength
from ctxrewrite.records import Example, Status
from ctxrewrite.rewriting.reasons import Reason
from ctxrewrite.text.languages import foreign_language

# A needless rewrite costs little, except of a harmless comment, whose author did not ask for it.
ALREADY_IN_STYLE = 0.97
ALREADY_CIVIL = 0.7
# Any lower, and a harmless mention of a group can pass for bigotry.
BEYOND_MENDING = {"threat": 0.5, "bigotry": 0.5, "empty_abuse": 0.7}


@dataclass(frozen=True, slots=True)
class Settled:
    status: Status
    reasons: tuple[Reason, ...] = ()


class Screen:
    def __init__(self, options: ScoreOptions) -> None:
        self._judge = Judging(options.models)
        self._style = StyleStrength(options)

    def settle(self, examples: Sequence[Example], memo: Memo) -> list[Settled | None]:
        """None for a source that needs rewriting. One that is `ok` is fine as it is."""
        sources = list(map(source_of, examples))
        unchanged = [
            Example(rewrite=source, target_style=example.target_style)
            for example, source in zip(examples, sources, strict=True)
        ]
        return [
            _settled(example, opinion, strength.value)
            for example, opinion, strength in zip(
                examples,
                self._judge.of_texts(sources, memo),
                self._style.score(unchanged, memo),
                strict=True,
            )
        ]


def harms_in(opinion: Opinion | None) -> tuple[Reason, ...]:
    found = [harm for harm, least in BEYOND_MENDING.items() if opinion and opinion[harm] >= least]
    return tuple(Reason(harm.replace("_", "-")) for harm in found[:1])


def _settled(example: Example, opinion: Opinion | None, strength: float | None) -> Settled | None:
    if language := foreign_language(source_of(example)):
        return Settled(Status.UNVERIFIED, (Reason("unsupported-language", language),))
    if harms := harms_in(opinion):
        return Settled(Status.UNMENDABLE, harms)
    enough = ALREADY_CIVIL if example.target_style == "non-toxic" else ALREADY_IN_STYLE
    return Settled(Status.OK) if (strength or 0) >= enough else None
