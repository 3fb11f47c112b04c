"""The output row of a rewrite, before and after its search."""

from collections.abc import Sequence
from dataclasses import fields

from ctxrewrite.errors import RowError
from ctxrewrite.metrics.rescoring import earlier_scores, own_column_flags
from ctxrewrite.records import Condition, Example, PlacedRow, Rewrite, Row, Status, flags_of
from ctxrewrite.rewriting.reasons import Reason, cells_for
from ctxrewrite.rewriting.screening import ScreenResult
from ctxrewrite.rewriting.search import Search, SearchState

_ABOUT_AN_EARLIER_REWRITE = (
    *("flags", "fault", "decoy_context", "rewrite_amr"),
    *("reasons", "explanations", "alternatives", "candidates", "chosen_by"),
)


def blank_row(given: PlacedRow, condition: Condition) -> PlacedRow:
    stale = (*_ABOUT_AN_EARLIER_REWRITE, *earlier_scores(given)) if "rewrite" in given else ()
    cells = {"id": None} | {name: cell for name, cell in given.items() if name not in stale}
    cells |= {
        "model": None,
        "system": None,
        "condition": condition.value,
        "rewrite": None,
        "raw_reply": None,
        "status": Status.FAILED.value,
    }
    if own := own_column_flags(given):
        cells["flags"] = flags_of(cells, own)
    return PlacedRow(cells, given.place, given.problem)


def screened_row(row: PlacedRow, example: Example, screened: ScreenResult, search: Search) -> Row:
    """A text that is fine comes back letter for letter, and any other with no rewrite."""
    kept = [str(example.source)] if screened.status is Status.OK else []
    cells: Row = {
        "rewrite": kept[0] if kept else None,
        "status": screened.status.value,
        "flags": flags_of(row, ["already-in-style"] if kept else []),
    }
    return row | cells | _of_the_checks(screened.reasons, 0, kept, search)


def finished_row(row: PlacedRow, state: SearchState, search: Search, withhold: bool) -> Row:
    best = state.ranked[0]
    status = Status.UNVERIFIED if best.verdict and not best.passes else best.status
    cells: Row = {"status": status.value}
    if status is Status.OK or not withhold:
        cells |= {"rewrite": best.rewrite, "raw_reply": best.reply.text}
    flags = [*best.flags, *(best.verdict.flags if best.verdict else ())]
    is_withheld = withhold and status is not Status.OK and best.rewrite is not None
    cells["flags"] = flags_of(row, flags + ["withheld"] * is_withheld)
    reasons = best.verdict.reasons if best.verdict else ()
    if withhold:
        reasons = tuple(reason.without_quotations() for reason in reasons)
    if search.is_checked:
        cells |= _of_the_checks(reasons, len(state.tried), state.passing, search)
    elif reasons:
        cells |= cells_for(reasons)
    if best.reply.fault:
        cells["fault"] = f"{row.place}: {best.reply.fault}"
    return row | cells


def _of_the_checks(
    reasons: Sequence[Reason], candidates: int, passing: list[str], search: Search
) -> Row:
    cells = cells_for(reasons) | {"candidates": candidates, "chosen_by": "ctxquality"}
    return cells | ({"alternatives": passing} if search.alternatives > 1 else {})


def record_of(row: Row) -> Rewrite:
    if "malformed" in row["flags"]:
        raise RowError(row["fault"])
    example = Example.from_row(row)
    cells: Row = {"candidates": 1, "chosen_by": None, "fault": None} | row
    cells |= {
        "context": example.context,
        "kind": example.kind,
        "condition": Condition(row["condition"]),
        "status": Status(row["status"]),
        **{n: tuple(row.get(n, ())) for n in ("flags", "reasons", "explanations", "alternatives")},
    }
    return Rewrite(**{field.name: cells[field.name] for field in fields(Rewrite)})
