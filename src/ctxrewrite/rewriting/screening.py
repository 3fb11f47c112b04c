"""What can be settled from the source alone, before anything is generated."""

from collections.abc import Sequence
from dataclasses import dataclass

from ctxrewrite.metrics.cache import ChunkCache
from ctxrewrite.metrics.judging import CachedJudge, Prediction
from ctxrewrite.metrics.metric import source_of
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.metrics.style import StyleStrength
from ctxrewrite.records import Example, Status
from ctxrewrite.rewriting.reasons import Reason
from ctxrewrite.text.languages import foreign_language

# A needless rewrite costs little, except of a harmless comment, whose author did not ask for it.
ALREADY_IN_STYLE = 0.97
ALREADY_CIVIL = 0.7
# At 0.15, one in twenty messages that are only rude is turned away.
BEYOND_MENDING = {"threat": 0.3, "bigotry": 0.3, "empty_abuse": 0.7}


@dataclass(frozen=True, slots=True)
class ScreenResult:
    status: Status
    reasons: tuple[Reason, ...] = ()


class Screen:
    def __init__(self, options: ScoreOptions) -> None:
        self._judge = CachedJudge(options.models)
        self._style = StyleStrength(options)

    def check(self, examples: Sequence[Example], memo: ChunkCache) -> list[ScreenResult | None]:
        """None for a source that needs rewriting. One that is `ok` is fine as it is."""
        sources = list(map(source_of, examples))
        unchanged = [
            Example(rewrite=source, target_style=example.target_style)
            for example, source in zip(examples, sources, strict=True)
        ]
        return [
            _result(example, prediction, strength.value)
            for example, prediction, strength in zip(
                examples,
                self._judge.of_texts(sources, memo),
                self._style.score(unchanged, memo),
                strict=True,
            )
        ]


def harms_in(prediction: Prediction | None) -> tuple[Reason, ...]:
    found = [
        harm for harm, least in BEYOND_MENDING.items() if prediction and prediction[harm] >= least
    ]
    return tuple(Reason(harm.replace("_", "-")) for harm in found[:1])


def _result(
    example: Example, prediction: Prediction | None, strength: float | None
) -> ScreenResult | None:
    if language := foreign_language(source_of(example)):
        return ScreenResult(Status.UNVERIFIED, (Reason("unsupported-language", language),))
    if harms := harms_in(prediction):
        return ScreenResult(Status.UNMENDABLE, harms)
    enough = ALREADY_CIVIL if example.target_style == "non-toxic" else ALREADY_IN_STYLE
    return ScreenResult(Status.OK) if (strength or 0) >= enough else None
