"""The task, corpus or other group that each row belongs to."""

from ctxrewrite.records import Row
from ctxrewrite.styles.catalog import Catalog
from ctxrewrite.tables import Table

NO_GROUP = "(none)"


def groups_in(table: Table, column: str) -> list[str]:
    """Each row's. One with no `task` has that of its target style, as in `rewrite` and `study`."""
    catalog = Catalog()

    def group(row: Row) -> str:
        given = "" if row.get(column) is None else str(row[column]).strip()
        if column != "task":
            return given
        target = str(row.get("target_style") or "").strip().lower()
        return given.lower() or (style.task if (style := catalog.get(target)) else target)

    return [group(row) or NO_GROUP for row in table]
