"""The judgments table: one rater's choice between two systems, on one dimension."""

import logging
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

from ctxrewrite.errors import InputError, RowError
from ctxrewrite.records import MEANS_MISSING, PlacedRow, number_in, parse_choice
from ctxrewrite.tables.identity import notes_on_lookalikes
from ctxrewrite.tables.table import Rows, as_table

log = logging.getLogger(__name__)

NEEDED_COLUMNS = ("id", "system_a", "system_b", "rater", "dimension", "choice")
JUDGMENT_COLUMNS = (*NEEDED_COLUMNS, "task", "seconds", "shown_first", "simulated")


class Dimension(StrEnum):
    NATURALNESS = "naturalness"
    STYLE = "style"
    EVENT = "event"
    INTENT = "intent"
    FIT = "fit"


class Choice(StrEnum):
    """`a` and `b` name systems, never places on a screen."""

    A = "a"
    TIE = "tie"
    B = "b"

    @property
    def preference(self) -> int:
        return 1 - list(Choice).index(self)

    @property
    def opposite(self) -> "Choice":
        return list(Choice)[1 + self.preference]


@dataclass(frozen=True, slots=True)
class Judgment:
    id: str
    system_a: str
    system_b: str
    rater: str
    dimension: Dimension
    choice: Choice | None
    """None for a missing rating."""
    task: str | None = None
    seconds: float | None = None
    shown_first: Choice | None = None
    simulated: bool = False

    @property
    def swapped(self) -> Self:
        return replace(
            self,
            system_a=self.system_b,
            system_b=self.system_a,
            choice=self.choice and self.choice.opposite,
            shown_first=self.shown_first and self.shown_first.opposite,
        )


@dataclass(frozen=True, slots=True)
class Judgments:
    rows: list[Judgment]
    faults: list[str]
    """Why each of the other rows was left out."""


def read_judgments(rows: Rows | Judgments) -> Judgments:
    """Two systems keep the order that they first come in. A rater's first answer stands."""
    if isinstance(rows, Judgments):
        return rows
    table = as_table(rows)
    for column in NEEDED_COLUMNS:
        table.require(column, "a table of judgments")
    kept: dict[tuple[str, ...], Judgment] = {}
    orders: set[tuple[str, str]] = set()
    first_places: dict[str, str] = {}
    faults = []
    for row in table:
        try:
            each = _judgment(row)
            each = each.swapped if (each.system_b, each.system_a) in orders else each
            orders.add((each.system_a, each.system_b))
            key = (each.id, each.system_a, each.system_b, each.rater, each.dimension)
            if key in kept and kept[key].choice:
                raise RowError("this rater has already judged it; delete one of the two rows")
            kept[key] = each
            for system in (each.system_a, each.system_b):
                first_places.setdefault(system, row.place)
        except RowError as error:
            faults.append(f"{row.place}: {error}")
    if not any(each.choice for each in kept.values()):
        raise InputError(faults[0] if faults else f"{table.name} has no choice; collect some first")
    if faults:
        log.warning("%d judgments were left out, the first at %s.", len(faults), faults[0])
    for note in notes_on_lookalikes(first_places):
        log.warning("%s", note)
    tasks = {each.id: each.task for each in reversed(kept.values()) if each.task}
    return Judgments([replace(each, task=tasks.get(each.id)) for each in kept.values()], faults)


def _judgment(row: PlacedRow) -> Judgment:
    if row.problem:
        raise RowError(row.problem)
    cells = {
        name: "" if row.get(name) is None else str(row[name]).strip() for name in JUDGMENT_COLUMNS
    }
    for column in NEEDED_COLUMNS[:-1]:
        if not cells[column]:
            raise RowError(f"{column!r} is empty; fill it in")
    if cells["system_a"] == cells["system_b"]:
        raise RowError("'system_a' and 'system_b' are the same; name two systems")

    def side(column: str) -> Choice | None:
        named = {cells["system_a"]: "a", cells["system_b"]: "b", "a": "a", "b": "b"}
        given = named.get(cells[column], cells[column])
        return None if given.lower() in MEANS_MISSING else parse_choice(Choice, given, RowError)

    return Judgment(
        id=cells["id"],
        system_a=cells["system_a"],
        system_b=cells["system_b"],
        rater=cells["rater"],
        dimension=parse_choice(Dimension, cells["dimension"], RowError),
        choice=side("choice"),
        task=cells["task"].lower() or None,
        seconds=number_in(row.get("seconds")),
        shown_first=side("shown_first"),
        simulated=cells["simulated"].lower() in ("true", "1", "yes"),
    )
