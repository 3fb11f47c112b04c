"""The pairs that a model is tuned on: which can be used, their styles, and which are held out."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ctxrewrite.errors import InputError, RowError
from ctxrewrite.models.context import join_context
from ctxrewrite.records import Example, PlacedRow, Row, digest, is_ok
from ctxrewrite.rewriting.tuned_prompt import TunedTemplate
from ctxrewrite.tables import Table

log = logging.getLogger(__name__)

FEWEST_SOURCES = 20
_HELD_OUT_SHARE = 0.1
_MOST_HELD_OUT = 200


@dataclass(frozen=True, slots=True)
class Pair:
    example: Example
    place: str

    @property
    def style_name(self) -> str:
        return str(self.example.target_style)

    @property
    def texts(self) -> tuple[str, str]:
        """The prompt, with as much context as rewriting would show, and its reply."""
        example, template = self.example, TunedTemplate(self.style_name)
        context = join_context(
            example.context,
            lambda text: len(text) <= template.context_characters,
            example.kind.separator,
        )
        prompt = template.prompt(str(example.source), context.text if context else "", example.kind)
        return prompt.text, f" {str(example.rewrite).strip()}"

    @property
    def as_a_test(self) -> Row:
        """A row to rewrite and then score against its reference."""
        example = self.example
        return {
            "context": list(example.context),
            "kind": example.kind.value,
            "source": example.source,
            "target_style": example.target_style,
            "reference": example.rewrite,
        }


@dataclass(frozen=True)
class Pairs:
    """Those of one table. Raises `InputError` if they are too few."""

    table_name: str
    usable: Sequence[Pair]
    faults: Sequence[str]

    def __post_init__(self) -> None:
        if (count := len(self._sources)) < FEWEST_SOURCES:
            raise InputError(
                f"{self.table_name} has {count} usable pairs with different sources"
                + (f" ({self._skipped})" if self.faults else "")
                + f"; tuning needs at least {FEWEST_SOURCES}, or show yours to a prompted model "
                "with `rewrite --examples`"
            )

    @property
    def style_names(self) -> list[str]:
        return sorted({pair.style_name for pair in self.usable})

    def that_fit(self, fits: Callable[[Pair], bool]) -> "Pairs":
        usable, faults = [], [*self.faults]
        for pair in self.usable:
            if fits(pair):
                usable.append(pair)
            else:
                faults.append(f"{pair.place}: it is too long to tune on; split it")
        return Pairs(self.table_name, usable, faults)

    def split(self) -> tuple[list[Pair], list[Pair]]:
        """Those to train on, and those held out. All rewrites of one source go to one side."""
        if self.faults:
            log.warning("In %s, %s.", self.table_name, self._skipped)
        sources = sorted(self._sources, key=digest)
        unseen = set(sources[: min(round(len(sources) * _HELD_OUT_SHARE), _MOST_HELD_OUT)])
        return (
            [pair for pair in self.usable if _source_key(pair) not in unseen],
            [pair for pair in self.usable if _source_key(pair) in unseen],
        )

    @property
    def _sources(self) -> set[str]:
        return set(map(_source_key, self.usable))

    @property
    def _skipped(self) -> str:
        return f"{len(self.faults)} rows are left out, the first at {self.faults[0]}"


def read_pairs(table: Table, default_style: str) -> Pairs:
    """`default_style` is for a table in which no row names one."""
    for column in ("source", "rewrite"):
        table.require(column, "tuning")
    rows = list(table)
    has_styles = any(row.get("target_style") for row in rows)
    usable, faults = [], []
    for row in rows:
        try:
            usable.append(Pair(_example(row, None if has_styles else default_style), row.place))
        except RowError as error:
            faults.append(f"{row.place}: {error}")
    return Pairs(table.name, usable, faults)


def _example(row: PlacedRow, style_name: str | None) -> Example:
    example = Example.from_row(row)
    example = replace(example, target_style=style_name or example.target_style)
    for column in ("source", "rewrite", "target_style"):
        if not (getattr(example, column) or "").strip():
            raise RowError(f"{column!r} is empty")
    if not is_ok(row):
        raise RowError("its rewrite is not `ok`")
    return example


def _source_key(pair: Pair) -> str:
    return " ".join(str(pair.example.source).casefold().split())
