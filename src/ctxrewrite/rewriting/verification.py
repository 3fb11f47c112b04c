"""Decide whether a rewrite can be relied on, and say why not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ctxrewrite.metrics.cache import ChunkCache
from ctxrewrite.metrics.ctxquality import CtxQuality
from ctxrewrite.metrics.judging import CachedJudge
from ctxrewrite.metrics.metric import Score, rewrite_of, source_of
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.records import Example
from ctxrewrite.rewriting.exact_checks import exact_faults
from ctxrewrite.rewriting.reasons import Reason, quoted
from ctxrewrite.text.changes import changes
from ctxrewrite.text.overlap import is_near_copy
from ctxrewrite.text.protected import lost_names

FLOORS = {"meaning": 0.5, "fit": 0.05, "fluency": 0.15, "style": 0.5}
STYLE_FLOORS = {
    "non-toxic": 0.7,  # A missed insult costs more than a needless retry.
    "informal": 0.3,  # A dry subject reads as somewhat formal, however casually it is put.
    "formal": 0.4,  # And an everyday one as somewhat casual.
}
CLEARLY_IN_STYLE = 0.85
# Between the floor and this, most of a rewriter's own tries hold an error.
SURE_MEANING = 0.85
# The same two bounds for trust, which is `meaning` times the writer's confidence.
LEAST_TRUST, SURE_TRUST = 0.35, 0.5
_FAILING_FLAGS = ("copy", "echo", "refusal", "too-long")


@dataclass(frozen=True, slots=True)
class Verdict:
    quality: float
    reasons: tuple[Reason, ...]
    """Empty if the rewrite passes."""
    flags: tuple[str, ...] = ()
    is_doubtful: bool = False
    lost_names: tuple[str, ...] = ()


class Verifier:
    def __init__(self, options: ScoreOptions) -> None:
        self._quality, self._judge = CtxQuality(options), CachedJudge(options.models)

    def judge(
        self, examples: Sequence[Example], confidences: Sequence[float], memo: ChunkCache
    ) -> list[Verdict]:
        """`confidences` are the writer's own, which tell of errors that the judge cannot see."""
        metrics = (self._quality, *self._quality.parts)
        columns = {metric.name: metric.score(examples, memo) for metric in metrics}
        return [
            _verdict(
                example,
                {name: column[n] for name, column in columns.items()},
                confidence,
                self._lost_names(example, memo),
            )
            for n, (example, confidence) in enumerate(zip(examples, confidences, strict=True))
        ]

    def _lost_names(self, example: Example, memo: ChunkCache) -> tuple[str, ...]:
        """A capital does not make a name of "Moron", which ought to go."""
        lost = lost_names(source_of(example), rewrite_of(example), example.context)
        read = zip(lost, self._judge.of_texts(lost, memo) if lost else (), strict=True)
        return tuple(word for word, judged in read if not (judged and judged["toxicity"] > 0.5))


def _verdict(
    example: Example, scored: Mapping[str, Score], confidence: float, names: tuple[str, ...]
) -> Verdict:
    scores = {name: score.value for name, score in scored.items() if score.value is not None}
    flags, style = set(scored["ctxquality"].flags), example.target_style or ""
    floors = FLOORS | {"style": STYLE_FLOORS.get(style, FLOORS["style"])}
    is_unchanged = is_near_copy(rewrite_of(example), source_of(example), threshold=1)
    if is_unchanged and style != "formal":  # Capitals alone can make a text formal.
        floors["style"] = CLEARLY_IN_STYLE
    low = [part for part, floor in floors.items() if scores.get(part, 1) < floor]
    if is_unchanged and "style" not in scores:  # A change is then the only sign of a new style.
        flags.add("copy")
    elif "style" not in low:  # A small edit is no fault if it reaches the style.
        flags.discard("copy")
    details = {"meaning": _largest_changes(example), "style": style}
    meaning = scores.get("meaning", 1)
    is_unsure = meaning * confidence < LEAST_TRUST and "meaning" not in low
    reasons = (
        *(Reason(f"low-{part}", details.get(part, "")) for part in low),
        *([Reason("unsure", details["meaning"])] if is_unsure else []),
        *(Reason(flag) for flag in _FAILING_FLAGS if flag in flags),
        *exact_faults(example, names),
    )
    notes = {
        "already-in-style": rewrite_of(example) == source_of(example) and not reasons,
        "no-style-probe": "no-style-probe" in flags,
    }
    return Verdict(
        scores.get("ctxquality", 0) * confidence,
        reasons,
        tuple(note for note, holds in notes.items() if holds),
        is_doubtful=meaning < SURE_MEANING or meaning * confidence < SURE_TRUST,
        lost_names=names,
    )


def _largest_changes(example: Example) -> str:
    """The judge does not say where an error is, and this is the likeliest place."""
    found, told = changes(source_of(example), rewrite_of(example)), []
    for action, verb in (("removed", "drops"), ("added", "adds")):
        if spans := [change.text for change in found if change.action == action]:
            told.append(f"{verb} {quoted([max(spans, key=len)])}")
    return f": it {' and '.join(told)}" if told else ""
