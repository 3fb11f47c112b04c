"""What a rewrite has lost or changed that takes no model to find."""

from collections.abc import Collection, Iterator

from ctxrewrite.metrics.metric import rewrite_of, source_of
from ctxrewrite.records import Example
from ctxrewrite.rewriting.reasons import Reason, quoted
from ctxrewrite.text.languages import changes_language
from ctxrewrite.text.numbers import changed_numbers
from ctxrewrite.text.protected import lost_verbatim, missing_spans
from ctxrewrite.text.questions import drops_a_question
from ctxrewrite.text.speakers import swaps_speakers

# An insult or an opinion that is put as a question may well become a statement.
_MAY_DROP_A_QUESTION = ("non-toxic", "positive", "negative")


def exact_faults(example: Example, names: Collection[str]) -> Iterator[Reason]:
    """`names` are those that it has lost."""
    source, rewrite = source_of(example), rewrite_of(example)
    lost, invented = changed_numbers(source, rewrite, example.context)
    if lost or invented:
        told = [f"{quoted(lost)} is missing"] * bool(lost)
        told += [f"{quoted(invented)} is new"] * bool(invented)
        yield Reason("number-changed", ", and ".join(told))
    missing = {"name-lost": names, "verbatim-lost": lost_verbatim(source, rewrite)}
    yield from (Reason(code, quoted(texts)) for code, texts in missing.items() if texts)
    yield from term_faults(example)
    if example.target_style not in _MAY_DROP_A_QUESTION and drops_a_question(source, rewrite):
        yield Reason("question-lost")
    if swaps_speakers(source, rewrite):
        yield Reason("speaker-swapped")
    if changes_language(source, rewrite):
        yield Reason("language-changed")


def term_faults(example: Example) -> tuple[Reason, ...]:
    lost = missing_spans(example.keep, source_of(example), rewrite_of(example))
    return (Reason("term-lost", quoted(lost)),) if lost else ()
