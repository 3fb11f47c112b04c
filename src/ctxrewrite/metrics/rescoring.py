"""Tell what an earlier scoring left in a row from what is the user's own."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from ctxrewrite.metrics.registry import METRICS
from ctxrewrite.metrics.style import HARMS
from ctxrewrite.records import Example, PlacedRow, Row, flags_of, number_in
from ctxrewrite.tables import Table
from ctxrewrite.tables.sidecar import recorded_about

_FINDINGS = (
    *("empty", "empty-source", "too-long", "no-style-probe", "bad-graph", "graph-too-large"),
    *("copy", "echo", "refusal", "number-changed", *HARMS),
    *(f"rubric-{why}" for why in ("unreadable", "cut-off", "refused", "filtered", "failed")),
)


def with_added_columns_marked(table: Table) -> Table:
    """A file's record names the scores that we wrote. Any others were added by its user."""
    named = [name for name in table.columns if name in METRICS]
    recorded = recorded_about(table) if named else {}
    added = [name for name in named if recorded and name not in recorded.get("signatures", ())]

    def open_rows() -> Iterator[PlacedRow]:
        for row in table:
            own = [_own(name) for name in _like_scores(row) if name in added]
            yield PlacedRow(row | {"flags": flags_of(row, own)}, row.place, row.problem)

    return replace(table, open_rows=open_rows) if added else table


def earlier_scores(row: Row) -> list[str]:
    """The columns that scoring filled in. It always leaves `flags` beside them."""
    flags = flags_of(row)
    return [name for name in _like_scores(row) if "flags" in row and _own(name) not in flags]


def own_column_flags(row: Row) -> list[str]:
    """Once a row has `flags`, only these tell a user's numbers under a metric's name from ours."""
    earlier = earlier_scores(row)
    return [_own(name) for name in _like_scores(row) if name not in earlier]


def with_own_columns_kept(row: PlacedRow, metrics: Collection[str]) -> PlacedRow:
    """A cell of the user's that `metrics` would overwrite moves to `original_NAME`."""
    own = own_column_flags(row)
    cells = {
        f"original_{name}": row[name]
        for name in metrics
        if _is_text(row.get(name)) or (_own(name) in own and row[name] not in (None, ""))
    }
    overwritten = set(map(_own, metrics))
    if (flags := [each for each in flags_of(row, own) if each not in overwritten]) != flags_of(row):
        cells["flags"] = flags
    return PlacedRow(row | cells, row.place, row.problem)


def cleared(row: PlacedRow, example: Example, metrics: Collection[str]) -> PlacedRow:
    """A usable row, without the fault and flags that scoring it by `metrics` will outdate."""
    cells = dict(row)
    of_functions = {flag for name in metrics for flag in (f"{name}-failed", f"no-{name}")}
    flags = [flag for flag in flags_of(row) if flag not in of_functions]
    earlier = earlier_scores(row)
    # With no rewrite, the fault is still why there is none.
    if example.rewrite is not None and ("malformed" in flags or row.get("status") == "ok"):
        flags = [flag for flag in flags if flag != "malformed"]
        cells.pop("fault", None)
    # A score that passes through keeps the flags that may explain it.
    if earlier and all(name in metrics for name in earlier):
        flags = [flag for flag in flags if not _is_outdated(flag, example)]
    return PlacedRow(cells | ({"flags": flags} if "flags" in row else {}), row.place)


def _is_outdated(flag: str, example: Example) -> bool:
    lacked = flag.removeprefix("no-").replace("-", "_") if flag.startswith("no-") else ""
    return flag in _FINDINGS or getattr(example, lacked, None) not in (None, ())


def _like_scores(row: Row) -> list[str]:
    return [name for name in row if name in METRICS and not _is_text(row[name])]


def _own(column: str) -> str:
    return f"own-{column}"


def _is_text(cell: object) -> bool:
    return cell not in (None, "") and number_in(cell) is None
