"""Rewrite a table's rows, a chunk at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from ctxrewrite.errors import EndpointError, RowError
from ctxrewrite.llm.backends import portable_name
from ctxrewrite.metrics.cache import ChunkCache
from ctxrewrite.metrics.metric import source_of
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.models.adapters import SHIPPED_JUDGE
from ctxrewrite.records import Condition, Example, PlacedRow, Row, fault_of, flags_of, id_of
from ctxrewrite.rewriting.decoys import DecoyPool
from ctxrewrite.rewriting.routing import Router
from ctxrewrite.rewriting.rows import blank_row, finished_row, screened_row
from ctxrewrite.rewriting.search import Search, SearchState, initial_state
from ctxrewrite.signature import Signature
from ctxrewrite.tables import Table, as_table
from ctxrewrite.tables.stage import Stage
from ctxrewrite.text.sentences import within
from ctxrewrite.version import __version__

_CHUNK_ROWS = 64


@dataclass(frozen=True)
class Rewriting(Stage):
    table: Table
    conditions: Sequence[Condition]
    decoys: DecoyPool | None
    search: Search
    router: Router
    options: ScoreOptions
    style_name: str | None
    """Of every row, if one was named for all."""
    first_style: str | None
    """Whose model the signature names."""
    keep: tuple[str, ...]
    context_window: int | None
    withhold: bool
    activity = "Rewriting"

    @property
    def signature(self) -> str:
        search, prompting = self.search, self.router.signature(self.first_style)
        checks = f"{self.options.precision}+{SHIPPED_JUDGE.revision}"
        fields = {
            **prompting.fields,
            "candidates": search.candidates,
            **({"checks": checks} if search.is_checked else {}),
            "temperature": f"{search.temperature:g}",
            "seed": search.seed,
            "window": self.context_window or "all",
            "version": __version__,
        }
        return str(Signature(fields, prompting.subject))

    @property
    def settings(self) -> Row:
        conditions = [condition.value for condition in self.conditions]
        settings = {"rewriter": self.signature, "conditions": conditions, "withhold": self.withhold}
        if self.keep or self.search.alternatives > 1:
            settings |= {"keep": list(self.keep), "alternatives": self.search.alternatives}
        return settings

    @property
    def chunk_rows(self) -> int:
        return max(_CHUNK_ROWS // len(self.conditions), 1)

    @property
    def rows_for_each(self) -> int:
        return len(self.conditions)

    def portable(self) -> Callable[[], Stage]:
        name, options = portable_name(self.router.model), self.options.portable()
        detached = replace(
            self,
            table=as_table([]),
            search=replace(self.search, options=options),
            router=replace(self.router, model=name, options=options),
            options=options,
        )
        return lambda: detached

    def failure_in(self, rows: Iterable[Row]) -> EndpointError | None:
        """If the back end failed every row that it was given."""
        first = None
        for row in rows:
            if "malformed" not in flags_of(row):
                if not row.get("fault"):
                    return None
                first = first or row["fault"]
        if first is None:
            return None
        return EndpointError(f"every request failed, so nothing was written. {first}")

    def process(self, chunk: Sequence[PlacedRow]) -> Iterator[Row]:
        """Screening comes first, so that a text that needs no rewrite loads no generator."""
        memo, search = ChunkCache(), self.search
        rows = [blank_row(given, each) for given in chunk for each in self.conditions]
        examples = {n: e for n, row in enumerate(rows) if (e := self._example(row))}
        screened = dict(zip(examples, search.screen([*examples.values()], memo), strict=True))
        open_ones = (n for n in examples if not screened[n])
        states = {n: state for n in open_ones if (state := self._state(rows[n], examples[n]))}
        search.run([*states.values()], memo)
        fatal = None
        for n, row in enumerate(rows):
            if outcome := screened.get(n):
                yield screened_row(row, examples[n], outcome, search)
            elif n not in states:
                yield {**row}
            elif states[n].tried[-1].reply.fatal:
                fatal = states[n].tried[-1].reply.fatal
            else:
                yield finished_row(row, states[n], search, self.withhold)
        if fatal:
            raise fatal

    def _example(self, row: PlacedRow) -> Example | None:
        """With the context of the row's condition. None if the row is unusable, and marked so."""
        condition = Condition(row["condition"])
        row.update(self.router.columns(None, condition))
        try:
            example = Example.from_row(row)
            row["id"] = id_of(row, example)
            style = self.router.style(example.target_style)
            row.update(self.router.columns(style, condition), task=style.task)
            if not source_of(example):
                raise RowError("'source' is empty; give the text to rewrite")
            if condition is Condition.NON_CONTEXTUAL:
                example = replace(example, context=())
            elif condition is Condition.RANDOM_CONTEXT and self.decoys:
                example = replace(example, context=self.decoys.draw(example))
                row["decoy_context"] = list(example.context)
        except RowError as error:
            row.update(fault_of(row, error))
            return None
        if condition is Condition.CONTEXTUAL and not example.context:
            row["flags"] = flags_of(row, ["no-context"])
        keep = (*example.keep, *self.keep, *style.keep)
        return replace(within(example, self.context_window), keep=keep)

    def _state(self, row: PlacedRow, example: Example) -> SearchState | None:
        try:
            return initial_state(example, self.router.route(example.target_style))
        except RowError as error:
            row.update(fault_of(row, error))
            return None
