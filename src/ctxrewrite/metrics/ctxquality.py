"""One score for a rewrite in context, which failing any one part pulls down."""

import math
from collections.abc import Mapping, Sequence

from ctxrewrite.metrics.cache import ChunkCache
from ctxrewrite.metrics.fit import Fit
from ctxrewrite.metrics.fluency import Fluency
from ctxrewrite.metrics.meaning import Meaning
from ctxrewrite.metrics.metric import (
    TOO_LONG,
    Metric,
    Score,
    rewrite_of,
    settings_of_parts,
    source_of,
)
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.metrics.style import StyleStrength
from ctxrewrite.records import Example
from ctxrewrite.text.overlap import is_echo, is_near_copy
from ctxrewrite.text.refusals import is_refusal

POWERS = {"meaning": 1.0, "fit": 1.0, "fluency": 0.3, "style": 0.5}
# Most styles are a matter of degree, but a detox that leaves the insult in has failed outright.
DETOX_POWERS = POWERS | {"style": 1.0}
PENALTIES = {"copy": 0.5, "echo": 0.25, "refusal": 0.1}


class CtxQuality(Metric):
    name = "ctxquality"
    needs = ("rewrite", "source")

    def __init__(self, options: ScoreOptions) -> None:
        self.parts = (Meaning(options), Fit(options), Fluency(options), StyleStrength(options))

    def settings(self) -> Mapping[str, object]:
        return settings_of_parts(self.parts)

    def measure(self, examples: Sequence[Example], memo: ChunkCache) -> list[Score]:
        columns = {part.name: part.score(examples, memo) for part in self.parts}
        return [
            _joined(example, {name: column[n] for name, column in columns.items()})
            for n, example in enumerate(examples)
        ]


def _joined(example: Example, parts: Mapping[str, Score]) -> Score:
    if TOO_LONG in parts.values():
        return TOO_LONG
    values = {name: part.value for name, part in parts.items() if part.value is not None}
    powers = DETOX_POWERS if example.target_style == "non-toxic" else POWERS
    quality = math.prod(value ** powers[name] for name, value in values.items())
    failures = _failures(example, values.get("style"))
    for failure in failures:
        quality *= PENALTIES[failure]
    return Score(quality, (*(flag for part in parts.values() for flag in part.flags), *failures))


def _failures(example: Example, style: float | None) -> list[str]:
    rewrite, source = rewrite_of(example), source_of(example)
    found = {
        "copy": style is not None and style < 0.5 and is_near_copy(rewrite, source),
        "echo": bool(example.context) and is_echo(rewrite, source, example.context),
        "refusal": is_refusal(rewrite, source),
    }
    return [failure for failure, is_found in found.items() if is_found]
