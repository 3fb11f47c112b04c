"""The output row of a rewrite, before and after its search."""

from dataclasses import fields
from pathlib import PurePath

from ctxrewrite.errors import RowError
from ctxrewrite.metrics.rescoring import earlier_scores
from ctxrewrite.records import Condition, Example, PlacedRow, Rewrite, Row, Status, flags_of
from ctxrewrite.rewriting.search import Job

_ABOUT_AN_EARLIER_REWRITE = (
    *("flags", "fault", "decoy_context", "rewrite_amr"),
    *("reasons", "candidates", "chosen_by"),
)


def blank_row(given: PlacedRow, model: str, condition: Condition) -> PlacedRow:
    stale = (*_ABOUT_AN_EARLIER_REWRITE, *earlier_scores(given)) if "rewrite" in given else ()
    cells = {"id": None} | {name: cell for name, cell in given.items() if name not in stale}
    cells |= {
        "model": model,
        "system": f"{PurePath(model).name}/{condition}",
        "condition": condition.value,
        "rewrite": None,
        "raw_reply": None,
        "status": Status.FAILED.value,
    }
    return PlacedRow(cells, given.place, given.problem)


def finished_row(row: PlacedRow, job: Job, is_verified: bool, withhold: bool) -> Row:
    best = job.best
    status = Status.UNVERIFIED if best.verdict and not best.passes else best.status
    cells: Row = {"status": status.value}
    if status is Status.OK or not withhold:
        cells |= {"rewrite": best.rewrite, "raw_reply": best.reply.text}
    flags = [*job.flags, *best.flags, *(best.verdict.flags if best.verdict else ())]
    is_withheld = withhold and status is not Status.OK and best.rewrite is not None
    cells["flags"] = flags_of(row, flags + ["withheld"] * is_withheld)
    if is_verified:
        reasons = list(best.verdict.reasons) if best.verdict else []
        cells |= {"reasons": reasons, "candidates": len(job.tried), "chosen_by": "ctxquality"}
    if best.reply.fault:
        cells["fault"] = f"{row.place}: {best.reply.fault}"
    return row | cells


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
        "flags": tuple(row["flags"]),
        "reasons": tuple(row.get("reasons", ())),
    }
    return Rewrite(**{field.name: cells[field.name] for field in fields(Rewrite)})
