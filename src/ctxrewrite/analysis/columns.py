"""Which columns of a table hold scores, and which way each is better."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from ctxrewrite.errors import InputError
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.metrics.plugins import installed, is_address, own_metric
from ctxrewrite.metrics.registry import METRICS, SETS
from ctxrewrite.metrics.selection import MetricSpecs, specs_in
from ctxrewrite.records import MEANS_MISSING, PlacedRow, number_in
from ctxrewrite.signature import Signature
from ctxrewrite.tables import Rows, Table, as_table
from ctxrewrite.tables.columns import COLUMNS, folded
from ctxrewrite.tables.sidecar import recorded_about


@dataclass(frozen=True, slots=True)
class ScoreColumn:
    name: str
    header: str
    """As the table spells it."""
    lower_is_better: bool = False
    signature: str | None = None

    @property
    def direction(self) -> int:
        """1 if higher is better, and -1 if lower is."""
        return -1 if self.lower_is_better else 1

    @property
    def title(self) -> str:
        return f"{self.name} {'↓' if self.lower_is_better else '↑'}"


class ScoreTable:
    """A table, and what can be known of its columns before any is chosen."""

    def __init__(
        self, rows: Rows, lower_is_better: str | Sequence[str] = (), *, streaming: bool = False
    ) -> None:
        """If `streaming`, rows that can be read only once are neither kept nor looked through."""
        self.table: Table = as_table(rows) if streaming else as_table(rows).rereadable()
        self.notes: list[str] = []
        self._signatures: Mapping[str, str] = {
            **recorded_about(self.table).get("signatures", {}),
            **getattr(rows, "signatures", {}),
        }
        self._declared = self.table.columns_named(lower_is_better, "--lower-is-better")
        self._directed = {*self._declared, *self._signatures}
        self._installed = installed()

    def chosen(self, metrics: MetricSpecs, ignored: Sequence[str] = ()) -> list[ScoreColumn]:
        """Those named; else the known metrics; else every column of numbers."""
        if specs := specs_in(metrics):
            columns = list({c.name: c for spec in specs for c in self._named(spec)}.values())
        else:
            candidates = [
                n for n in self.table.columns if folded(n) not in COLUMNS and n not in ignored
            ]
            known = [name for name in candidates if self._is_known(name)]
            others = self._of_numbers([name for name in candidates if name not in known])
            if known and others:
                self.notes.append(
                    f"Left out, as no known metric: {', '.join(others)}. Name any in --metrics."
                )
            columns = list(map(self.column, known or others))
        if guessed := [each.name for each in columns if not self._is_known(each.header)]:
            self.notes.append(
                f"Higher is taken to be better for {', '.join(guessed)}; if not, say so with "
                "--lower-is-better."
            )
        return columns

    def required(self, metrics: MetricSpecs, ignored: Sequence[str] = ()) -> list[ScoreColumn]:
        if columns := self.chosen(metrics, ignored):
            return columns
        raise InputError(
            f"{self.table.name} has no column of scores; run `ctxrewrite score` on it first"
        )

    def column(self, name: str, option: str = "--metrics") -> ScoreColumn:
        header = self.table.column_named(name, option)
        ours, signature = folded(header), self._signatures.get(header)
        if ours in METRICS:
            is_lower = METRICS[ours](ScoreOptions()).lower_is_better
        elif signature is None and ours in self._installed:
            is_lower = own_metric(ours).lower_is_better
        else:
            is_lower = Signature.parse(signature or "").fields.get("better") == "lower"
        shown = ours if ours in METRICS and ours not in self.table.columns else header
        return ScoreColumn(shown, header, is_lower or header in self._declared, signature)

    def has(self, name: str) -> bool:
        return folded(name) in map(folded, self.table.columns)

    def _named(self, spec: object) -> list[ScoreColumn]:
        if isinstance(spec, str) and (self.has(spec) or not is_address(spec)):
            members = () if self.has(spec) else filter(self.has, SETS.get(spec.lower(), ()))
            return list(map(self.column, [*members] or [spec]))
        metric = own_metric(spec)
        found = self.column(metric.name)
        self._directed.add(found.header)
        return [ScoreColumn(found.name, found.header, metric.lower_is_better, found.signature)]

    def _is_known(self, header: str) -> bool:
        is_registered = folded(header) in METRICS or folded(header) in self._installed
        return is_registered or header in self._directed

    def _of_numbers(self, headers: Sequence[str]) -> list[str]:
        """Those that are not mostly text, so that one stray cell does not hide a column."""
        balance = dict.fromkeys(headers, 0)
        if not (headers and self.table.row_count):
            return []
        for row in self.table:
            for header in headers:
                cell = row.get(header)
                balance[header] += (number_in(cell) is not None) - _is_text(cell)
        return [header for header in headers if balance[header] >= 0]


def problem_in(row: PlacedRow, headers: Iterable[str]) -> str | None:
    remedy = "use digits and a decimal point, or leave the cell empty"
    texts = (header for header in headers if _is_text(row.get(header)))
    return row.problem or next((f"{each!r} is not a number; {remedy}" for each in texts), None)


def _is_text(cell: object) -> bool:
    is_missing = cell is None or str(cell).strip().lower() in MEANS_MISSING
    return not is_missing and number_in(cell) is None
