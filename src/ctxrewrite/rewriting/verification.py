"""Decide whether a rewrite can be relied on, and say why not."""

from collections.abc import Sequence
from dataclasses import dataclass

from ctxrewrite.metrics.ctxquality import CtxQuality
from ctxrewrite.metrics.memo import Memo
from ctxrewrite.metrics.metric import rewrite_of, source_of
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.records import Example
from ctxrewrite.text.overlap import is_near_copy
from ctxrewrite.text.protected import lost_names, lost_verbatim
from ctxrewrite.text.questions import drops_a_question
from ctxrewrite.text.speakers import swaps_speakers

FLOORS = {"meaning": 0.5, "fit": 0.05, "fluency": 0.15, "style": 0.5}
STYLE_FLOORS = {
    "non-toxic": 0.7,  # A missed insult costs more than a needless retry.
    "informal": 0.15,  # The probe reads a dry subject as formal, however casually it is put.
}
CLEARLY_IN_STYLE = 0.85
_FAILING_FLAGS = ("copy", "echo", "refusal", "number-changed", "too-long")


@dataclass(frozen=True, slots=True)
class Verdict:
    quality: float
    reasons: tuple[str, ...]
    """Empty if the rewrite passes."""
    flags: tuple[str, ...] = ()


class Verifier:
    def __init__(self, options: ScoreOptions) -> None:
        self._quality = CtxQuality(options)

    def judge(self, examples: Sequence[Example], memo: Memo) -> list[Verdict]:
        metrics = (self._quality, *self._quality.parts)
        columns = {metric.name: metric.score(examples, memo) for metric in metrics}
        verdicts = []
        for n, example in enumerate(examples):
            values = {name: column[n].value for name, column in columns.items()}
            known = {name: value for name, value in values.items() if value is not None}
            verdicts.append(_verdict(example, known, columns["ctxquality"][n].flags))
        return verdicts


def _verdict(example: Example, scores: dict[str, float], flags: Sequence[str]) -> Verdict:
    rewrite, source = rewrite_of(example), source_of(example)
    floors = FLOORS | {"style": STYLE_FLOORS.get(example.target_style or "", FLOORS["style"])}
    is_unchanged = is_near_copy(rewrite, source, threshold=1)
    if is_unchanged and example.target_style != "formal":  # Capitals alone can make a text formal.
        floors["style"] = CLEARLY_IN_STYLE
    checks = {
        **{f"low-{part}": scores.get(part, 1) < floor for part, floor in floors.items()},
        **{flag: flag in flags for flag in _FAILING_FLAGS},
        "name-lost": bool(lost_names(source, rewrite, example.context)),
        "verbatim-lost": bool(lost_verbatim(source, rewrite)),
        "question-lost": _drops_a_question(example),
        "speaker-swapped": swaps_speakers(source, rewrite),
    }
    if "style" not in scores:  # With no probe, a change is the only sign of a new style.
        checks["copy"] = is_unchanged
    reasons = tuple(reason for reason, applies in checks.items() if applies)
    notes = {
        "already-in-style": is_unchanged and not reasons,
        "no-style-probe": "no-style-probe" in flags,
    }
    return Verdict(
        scores.get("ctxquality", 0), reasons, tuple(n for n, holds in notes.items() if holds)
    )


def _drops_a_question(example: Example) -> bool:
    """An insult or an opinion put as a question may well become a statement."""
    is_rhetorical = example.target_style in ("non-toxic", "positive", "negative")
    return not is_rhetorical and drops_a_question(source_of(example), rewrite_of(example))
