"""Decide whether a rewrite can be relied on, and say why not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ctxrewrite.metrics.cache import ChunkCache
from ctxrewrite.metrics.ctxquality import CtxQuality
from ctxrewrite.metrics.metric import rewrite_of, source_of
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.records import Example
from ctxrewrite.rewriting.reasons import Reason, quoted
from ctxrewrite.text.changes import changes
from ctxrewrite.text.languages import changes_language
from ctxrewrite.text.numbers import changed_numbers
from ctxrewrite.text.overlap import is_near_copy
from ctxrewrite.text.protected import lost_names, lost_verbatim
from ctxrewrite.text.questions import drops_a_question
from ctxrewrite.text.speakers import swaps_speakers

FLOORS = {"meaning": 0.5, "fit": 0.05, "fluency": 0.15, "style": 0.5}
STYLE_FLOORS = {
    "non-toxic": 0.7,  # A missed insult costs more than a needless retry.
    "informal": 0.3,  # A dry subject reads as somewhat formal, however casually it is put.
    "formal": 0.4,  # And an everyday one as somewhat casual.
}
CLEARLY_IN_STYLE = 0.85
# Between the floor and this, most of a rewriter's own tries hold an error.
SURE_MEANING = 0.85
_FAILING_FLAGS = ("copy", "echo", "refusal", "too-long")
# An insult or an opinion that is put as a question may well become a statement.
_MAY_DROP_A_QUESTION = ("non-toxic", "positive", "negative")


@dataclass(frozen=True, slots=True)
class Verdict:
    quality: float
    reasons: tuple[Reason, ...]
    """Empty if the rewrite passes."""
    flags: tuple[str, ...] = ()
    is_doubtful: bool = False


class Verifier:
    def __init__(self, options: ScoreOptions) -> None:
        self._quality = CtxQuality(options)

    def judge(self, examples: Sequence[Example], memo: ChunkCache) -> list[Verdict]:
        metrics = (self._quality, *self._quality.parts)
        columns = {metric.name: metric.score(examples, memo) for metric in metrics}
        verdicts = []
        for n, example in enumerate(examples):
            values = {name: column[n].value for name, column in columns.items()}
            known = {name: value for name, value in values.items() if value is not None}
            verdicts.append(_verdict(example, known, columns["ctxquality"][n].flags))
        return verdicts


def lost_terms(example: Example) -> list[str]:
    source, rewrite = source_of(example), rewrite_of(example)
    return [term for term in example.keep if term in source and term not in rewrite]


def _verdict(example: Example, scores: dict[str, float], flags: Sequence[str]) -> Verdict:
    style = example.target_style or ""
    floors = FLOORS | {"style": STYLE_FLOORS.get(style, FLOORS["style"])}
    is_unchanged = is_near_copy(rewrite_of(example), source_of(example), threshold=1)
    if is_unchanged and style != "formal":  # Capitals alone can make a text formal.
        floors["style"] = CLEARLY_IN_STYLE
    if is_unchanged and "style" not in scores:  # A change is then the only sign of a new style.
        flags = (*flags, "copy")
    details = {"meaning": _largest_changes(example), "style": style}
    low = [part for part, floor in floors.items() if scores.get(part, 1) < floor]
    reasons = (
        *(Reason(f"low-{part}", details.get(part, "")) for part in low),
        *(Reason(flag) for flag in _FAILING_FLAGS if flag in flags),
        *_exact_faults(example),
    )
    notes = {
        "already-in-style": is_unchanged and not reasons,
        "no-style-probe": "no-style-probe" in flags,
    }
    return Verdict(
        scores.get("ctxquality", 0),
        reasons,
        tuple(note for note, holds in notes.items() if holds),
        is_doubtful=scores.get("meaning", 1) < SURE_MEANING,
    )


def _exact_faults(example: Example) -> Iterator[Reason]:
    source, rewrite = source_of(example), rewrite_of(example)
    lost, invented = changed_numbers(source, rewrite, example.context)
    if lost or invented:
        told = [f"{quoted(lost)} is missing"] * bool(lost)
        told += [f"{quoted(invented)} is new"] * bool(invented)
        yield Reason("number-changed", ", and ".join(told))
    missing = {
        "name-lost": lost_names(source, rewrite, example.context),
        "verbatim-lost": lost_verbatim(source, rewrite),
        "term-lost": lost_terms(example),
    }
    yield from (Reason(code, quoted(texts)) for code, texts in missing.items() if texts)
    if example.target_style not in _MAY_DROP_A_QUESTION and drops_a_question(source, rewrite):
        yield Reason("question-lost")
    if swaps_speakers(source, rewrite):
        yield Reason("speaker-swapped")
    if changes_language(source, rewrite):
        yield Reason("language-changed")


def _largest_changes(example: Example) -> str:
    """The judge does not say where an error is, and this is the likeliest place."""
    found, told = changes(source_of(example), rewrite_of(example)), []
    for action, verb in (("removed", "drops"), ("added", "adds")):
        if spans := [change.text for change in found if change.action == action]:
            told.append(f"{verb} {quoted([max(spans, key=len)])}")
    return f": it {' and '.join(told)}" if told else ""
