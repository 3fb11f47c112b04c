"""Read what a style is to be learnt from: labelled texts, or pairs."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, pstdev

from scipy.special import expit

from ctxrewrite.errors import InputError, RowError, SettingError, unknown_choice
from ctxrewrite.probes.fitting import Sample
from ctxrewrite.records import Example, PlacedRow, number_in
from ctxrewrite.styles.style import Demonstration
from ctxrewrite.tables import Table
from ctxrewrite.tables.columns import plain_spelling

log = logging.getLogger(__name__)

_MEANS_YES = ("1", "true", "yes")
_MOST_LABELS = 20


@dataclass(frozen=True, slots=True)
class TrainingSet:
    samples: list[Sample]
    labels: tuple[str, ...]
    target: str
    """The label that is the style."""
    pairs: Sequence[Demonstration] = ()


def read_training_set(table: Table, name: str, target: str | None) -> TrainingSet:
    if table.lacks("label") and not table.lacks("source"):
        table.require("rewrite", "fitting a style from pairs")
        return _from_pairs(_usable(table, "source", "rewrite"), name)
    for column in ("text", "label"):
        table.require(column, "fitting a style", "give text and label, or source and rewrite")
    rows = _usable(table, "text", "label")
    texts = [str(row["text"]) for row in rows]
    given = [_as_label(row["label"]) for row in rows]
    numbers = [number for row in rows if (number := number_in(row["label"])) is not None]
    is_a_scale = target is None and _as_label(name) not in given and len(set(numbers)) > 2
    if is_a_scale and (stray := next((r for r in rows if number_in(r["label"]) is None), None)):
        raise InputError(
            f"{stray.place}: the label {stray['label']!r} is not a number, as others are; "
            "mend it, or name the style's label with --label"
        )
    if target is None and len(numbers) == len(given):
        if len(set(numbers)) > 2:
            return TrainingSet(on_a_scale(texts, numbers), ("other", name), name)
        target = given[numbers.index(max(numbers))] if given else None

    labels = tuple(sorted(set(given)))
    if not 2 <= len(labels) <= _MOST_LABELS:
        raise InputError(
            f"{table.name} has {len(labels)} different labels; give 2 to {_MOST_LABELS} names "
            "(texts in the style and texts that are not), or numbers alone"
        )
    wanted = [_as_label(target)] if target else [_as_label(name), *_MEANS_YES]
    found = next((label for label in wanted if label in labels), None)
    if found is None:
        raise SettingError(f"{unknown_choice('label', wanted[0], labels)}, with --label")
    return TrainingSet(in_classes(texts, given, labels), labels, found)


def _as_label(given: object) -> str:
    return plain_spelling(str(given)).lower()


def in_classes(texts: Sequence[str], given: Sequence[str], labels: Sequence[str]) -> list[Sample]:
    return [
        Sample(text, tuple(float(label == each) for each in labels), group=text)
        for text, label in zip(texts, given, strict=True)
    ]


def on_a_scale(texts: Sequence[str], numbers: Sequence[float]) -> list[Sample]:
    """The style begins at 0 on a scale that has both signs, and otherwise at the mean."""
    middle, spread = 0 if min(numbers) < 0 < max(numbers) else fmean(numbers), pstdev(numbers)
    shares = [float(expit((number - middle) / spread)) for number in numbers]
    return [Sample(text, (1 - s, s), group=text) for text, s in zip(texts, shares, strict=True)]


def in_pairs(pairs: Sequence[tuple[str, str]]) -> list[Sample]:
    """The second text of each pair is in the style."""
    return [
        Sample(text, shares, group=pair[0])
        for pair in pairs
        for text, shares in zip(pair, [(1.0, 0.0), (0.0, 1.0)], strict=True)
    ]


def _from_pairs(rows: Sequence[PlacedRow], name: str) -> TrainingSet:
    pairs = [
        Demonstration(str(e.source), str(e.rewrite), e.context, kind=e.kind)
        for e in map(Example.from_row, rows)
    ]
    return TrainingSet(
        in_pairs([(p.source, p.rewrite) for p in pairs]), ("other", name), name, pairs
    )


def _usable(table: Table, *columns: str) -> list[PlacedRow]:
    usable, faults = [], []
    for row in table:
        try:
            Example.from_row(PlacedRow(row | {"source": row.get(columns[0])}, "", row.problem))
            for column in columns:
                if row.get(column) is None or not str(row[column]).strip():
                    raise RowError(f"{column!r} is empty")
            usable.append(row)
        except RowError as error:
            faults.append(f"{row.place}: {error}")
    if faults:
        log.warning("Skipping %d unusable rows, the first at %s.", len(faults), faults[0])
    return usable
