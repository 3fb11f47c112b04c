"""Choose the pairs of rewrites that raters will see."""

import logging
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ctxrewrite.errors import InputError, RowError, SettingError, unknown_choice
from ctxrewrite.metrics.cache import ChunkCache
from ctxrewrite.metrics.metric import rewrite_of, source_of
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.metrics.style import StyleStrength
from ctxrewrite.records import (
    Example,
    PlacedRow,
    Status,
    digest,
    is_ok,
    names_in,
    number_in,
)
from ctxrewrite.stats.sampling import batched, in_turns
from ctxrewrite.styles.catalog import Catalog
from ctxrewrite.tables import Table
from ctxrewrite.tables.columns import plain_spelling
from ctxrewrite.tables.identity import Examples, Systems, subject_of

log = logging.getLogger(__name__)

PICKS = ("strongest", "random")
_THE_PAPERS = ("contextual", "non-contextual")
# The sources of these lie at the low end of `prepare`'s scales.
_HIGH_TARGETS = ("formal", "positive", "polite")

_Read = tuple[Example, PlacedRow]


@dataclass(frozen=True, slots=True)
class Pair:
    id: str
    task: str
    context: Sequence[str]
    source: str
    target_style: str
    rewrite_a: str
    rewrite_b: str


@dataclass(frozen=True, slots=True)
class Candidate:
    pair: Pair
    source_style: str | None
    source_strength: float | None


def _two_systems(
    table: Table, conditions: Mapping[str, object], given: str | Sequence[str]
) -> tuple[str, str]:
    """A condition's name stands for a system, if just one system has it."""

    def named(name: str) -> str:
        alike = [s for s, condition in conditions.items() if name.lower() in (s.lower(), condition)]
        if name in conditions or len(alike) == 1:
            return name if name in conditions else alike[0]
        raise SettingError(f"--systems: {unknown_choice('system', name, conditions)}")

    names = list(map(plain_spelling, given.split(",") if isinstance(given, str) else given))
    if not names_in(given):
        is_the_papers = all([*conditions.values()].count(name) == 1 for name in _THE_PAPERS)
        names = list(_THE_PAPERS if is_the_papers else conditions)
    systems = list(dict.fromkeys(map(named, names)))
    if len(systems) != 2:
        raise SettingError(
            f"a study compares two systems, and {table.name} has "
            f"{', '.join(conditions) or 'none'}; name two with --systems A,B"
        )
    return systems[0], systems[1]


def candidates_in(
    table: Table, wanted: str | Sequence[str], catalog: Catalog, faults: list[str]
) -> tuple[tuple[str, str], list[Candidate]]:
    """The two systems, and their pairs. `faults` gains a message for each unusable row."""
    known, examples = Systems(), Examples()
    given = list(map(known.add, table))
    names, keys = list(map(known.named, given)), examples.keys(list(map(subject_of, table)))
    rows = zip(names, table, strict=True)
    conditions = {name: row.get("condition") for name, row in rows if not row.problem}
    systems = _two_systems(table, conditions, wanted)
    for note in [*examples.notes, *known.notes]:
        log.warning("%s", note)
    found: defaultdict[str, dict[str, _Read]] = defaultdict(dict)
    for row, system, key in zip(table, names, keys, strict=True):
        try:
            example = Example.from_row(row)
            if system in systems and found[key].setdefault(system, (example, row))[0] != example:
                raise RowError("its example and system repeat an earlier row's; give it its own id")
        except RowError as error:
            faults.append(f"{row.place}: {error}")
    candidates, left_out = [], Counter[str]()
    for name, of_id in found.items():
        if reason := _why_unfair([of_id[system] for system in systems if system in of_id]):
            left_out[reason] += 1
        else:
            candidates.append(_candidate(name, [of_id[system] for system in systems], catalog))
    why = "; ".join(f"{count:,} where {reason}" for reason, count in left_out.items())
    if not candidates:
        raise InputError(
            f"{table.name} has no pair of {' and '.join(systems)} ({why or faults[0]}); "
            "rewrite the same examples with each"
        )
    if left_out:
        log.warning("Examples left out: %s.", why)
    return systems, candidates


def _why_unfair(both: Sequence[_Read]) -> str | None:
    """An `unverified` rewrite is still what its system gave, so people may judge it."""
    given = [
        example
        for example, row in both
        if rewrite_of(example) and (is_ok(row) or row.get("status") == Status.UNVERIFIED)
    ]
    if len(given) < 2:
        return "a system has no whole rewrite"
    example, _ = _fuller(both)
    return None if example.source and example.target_style else "source or target style is empty"


def _fuller(both: Sequence[_Read]) -> _Read:
    """Two rows of one example agree on its texts, but one may leave some of them empty."""
    return max(
        both, key=lambda read: [*map(bool, (read[0].source, read[0].target_style, read[0].context))]
    )


def _candidate(name: str, both: Sequence[_Read], catalog: Catalog) -> Candidate:
    example, row = _fuller(both)
    target = str(example.target_style)
    style = catalog.get(target)
    task = str(row.get("task") or (style.task if style else target)).strip().lower()
    rewrites = (rewrite_of(each) for each, _ in both)
    pair = Pair(name, task, example.context, source_of(example), target, *rewrites)
    return Candidate(pair, example.source_style, number_in(row.get("source_strength")))


def picked(
    candidates: Sequence[Candidate], count: int, pick: str, seed: int, options: ScoreOptions
) -> list[Pair]:
    """In equal shares for each task, and within a task for each direction."""
    ranked = sorted(candidates, key=lambda each: digest(seed, each.pair.id))
    if pick == "strongest" and count < len(ranked):
        strengths = dict(
            zip((each.pair.id for each in ranked), _strengths(ranked, options), strict=True)
        )
        ranked.sort(key=lambda each: -strengths[each.pair.id])
    tasks: dict[str, dict[object, list[Pair]]] = {}
    for each in ranked:
        directions = tasks.setdefault(each.pair.task, {})
        directions.setdefault((each.source_style, each.pair.target_style), []).append(each.pair)
    return list(in_turns((in_turns(each.values()) for each in tasks.values()), count))


def _strengths(candidates: Sequence[Candidate], options: ScoreOptions) -> list[float]:
    """How plainly each source is in its own style: by `prepare`'s label, or else by `style`."""
    if all(each.source_strength is not None for each in candidates):
        return list(map(_labelled_strength, candidates))
    log.warning("Some rows have no 'source_strength', so `style` ranks the sources.")
    metric = StyleStrength(options)
    sources = (Example(rewrite=c.pair.source, target_style=c.pair.target_style) for c in candidates)
    scores = (
        score for batch in batched(sources, 256) for score in metric.score(batch, ChunkCache())
    )
    return [0 if score.value is None else 1 - score.value for score in scores]


def _labelled_strength(candidate: Candidate) -> float:
    label = candidate.source_strength or 0
    if candidate.source_style == "neutral":
        return -abs(label - 0.5)
    return -label if candidate.pair.target_style in _HIGH_TARGETS else label
