"""The facade for rewriting."""

import asyncio
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property, partial
from typing import Any, overload

from ctxrewrite import defaults
from ctxrewrite.deadline import Deadline, current_deadline
from ctxrewrite.errors import DeadlineError, SettingError, require_at_least
from ctxrewrite.llm.generator import Generator
from ctxrewrite.llm.local import LocalGenerator
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.models.pool import Precision
from ctxrewrite.progress import OnProgress, ignore_progress
from ctxrewrite.records import (
    Condition,
    Kind,
    PlacedRow,
    Rewrite,
    Row,
    names_in,
    parse_choice,
)
from ctxrewrite.rewriting.briefs import Briefs
from ctxrewrite.rewriting.decoys import DecoyPool
from ctxrewrite.rewriting.rows import record_of
from ctxrewrite.rewriting.run import Rewriting
from ctxrewrite.rewriting.search import Search
from ctxrewrite.rewriting.verification import Verifier
from ctxrewrite.tables import Rows, as_table

_WAITING_CALLS = ThreadPoolExecutor(64, "ctxrewrite-call")

StyleName = str | os.PathLike[str]


@dataclass(frozen=True)
class Rewriter:
    """Rewrites text into a style by few-shot prompting, and checks the result."""

    model: str | os.PathLike[str] | Generator = defaults.CHAT_MODEL
    """A Hub id or folder to run here, an `Endpoint`, or a back end of your own."""
    _: KW_ONLY
    candidates: int | None = None
    """The most to try for one text. 1 checks nothing, and is the default for several conditions."""
    withhold: bool = False
    """Give no text at all for a rewrite that is not `ok`."""
    shots: int | None = None
    """Examples in the prompt: by default 4 for a chat model, and 10 for a base model."""
    examples: Rows = field(default=(), repr=False)
    """Rows of `source` and `rewrite`, to show in place of the style's own examples."""
    temperature: float = 0.0
    seed: int = 0
    context_window: int | None = None
    styles: Sequence[StyleName] = ()
    """Folders of your own styles, which rows can then name in `target_style`."""
    precision: str = Precision.FAST
    device: str = "auto"
    allow_pickle: bool = False
    on_progress: OnProgress = field(default=ignore_progress, repr=False)

    def __post_init__(self) -> None:
        require_at_least(0, shots=self.shots, temperature=self.temperature)
        require_at_least(1, candidates=self.candidates, context_window=self.context_window)
        _ = self._briefs  # A bad style or example fails now, not mid-run.

    def signature(self, condition: str | Sequence[str] = Condition.CONTEXTUAL) -> str:
        """Everything that can change a rewrite. This loads a local model."""
        return self.stream([], condition=condition).signature

    @overload
    def rewrite(
        self,
        source: str,
        *,
        to: StyleName,
        context: str | Sequence[str] = (),
        kind: str = Kind.CONVERSATION,
        condition: str = Condition.CONTEXTUAL,
    ) -> Rewrite: ...

    @overload
    def rewrite(
        self,
        source: Rows,
        *,
        to: StyleName | None = None,
        condition: str | Sequence[str] = Condition.CONTEXTUAL,
    ) -> list[Row]: ...

    def rewrite(
        self,
        source: str | Rows,
        *,
        to: StyleName | None = None,
        context: str | Sequence[str] = (),
        kind: str = Kind.CONVERSATION,
        condition: str | Sequence[str] = Condition.CONTEXTUAL,
    ) -> Rewrite | list[Row]:
        """Rewrite one text, or rows: dicts, records or a data frame with a `source` column.

        `to` is a style's name or folder, or a description such as "like a patient teacher".
        """
        if not isinstance(source, str):
            if context or kind != Kind.CONVERSATION:
                raise SettingError("`context` and `kind` are for one text; give rows those columns")
            return list(self.stream(source, to=to, condition=condition))
        if to is None or len(_conditions(condition)) > 1:
            raise SettingError("one text needs a style in `to`, and takes one condition")
        given = {"context": context, "kind": kind, "source": source}
        (row,) = self.stream([PlacedRow(given, "the text")], to=to, condition=condition)
        return record_of(row)

    @overload
    async def arewrite(
        self,
        source: str,
        *,
        to: StyleName,
        context: str | Sequence[str] = (),
        kind: str = Kind.CONVERSATION,
        condition: str = Condition.CONTEXTUAL,
        deadline: float | None = None,
    ) -> Rewrite: ...

    @overload
    async def arewrite(
        self,
        source: Rows,
        *,
        to: StyleName | None = None,
        condition: str | Sequence[str] = Condition.CONTEXTUAL,
        deadline: float | None = None,
    ) -> list[Row]: ...

    async def arewrite(self, source: Any, *, deadline: float | None = None, **given: Any) -> Any:
        """`rewrite`, without blocking. Raises `DeadlineError` after `deadline` seconds in all."""
        limit, context = Deadline(deadline), copy_context()
        context.run(current_deadline.set, limit)
        work = _WAITING_CALLS.submit(context.run, partial(self.rewrite, source, **given))
        try:
            return await asyncio.wait_for(asyncio.wrap_future(work), deadline)
        except TimeoutError:
            raise DeadlineError(f"no rewrite came within {deadline} seconds; allow more") from None
        finally:
            limit.expire()  # So that the thread stops too, also when the caller is cancelled.

    def stream(
        self,
        rows: Rows,
        *,
        to: StyleName | None = None,
        condition: str | Sequence[str] = Condition.CONTEXTUAL,
    ) -> Rewriting:
        """A row for each input row and condition, made as it is iterated over, in order."""
        conditions, table = _conditions(condition), as_table(rows)
        options = self._options.knowing(to)
        if to is not None:
            table = table.with_cells(target_style=self._options.catalog.resolve(to).name)
        table.require("source", "rewriting")
        table.require("target_style", "rewriting", "add it, or name one style with --to")
        decoys = None
        if Condition.RANDOM_CONTEXT in conditions:
            table = table.rereadable()
            decoys = DecoyPool(table, self.seed)
        # Choosing among candidates would blur the very difference that conditions are run to show.
        candidates = self.candidates or (1 if len(conditions) > 1 else defaults.CANDIDATES)
        verifier = Verifier(options) if candidates > 1 else None
        search = Search(self._generator, verifier, candidates, self.temperature, self.seed)
        return Rewriting(
            table,
            conditions,
            decoys,
            search,
            self._briefs.among(options.catalog),
            options,
            self.shots,
            self.context_window,
            self.withhold,
        )

    @cached_property
    def _options(self) -> ScoreOptions:
        return ScoreOptions(
            precision=self.precision,
            device=self.device,
            allow_pickle=self.allow_pickle,
            styles=self.styles,
            on_progress=self.on_progress,
        )

    @cached_property
    def _briefs(self) -> Briefs:
        return Briefs(self._options.catalog, self.examples)

    @cached_property
    def _generator(self) -> Generator:
        if isinstance(self.model, str | os.PathLike):
            return LocalGenerator(os.fspath(self.model), self._options.models)
        return self.model


def _conditions(given: str | Sequence[str]) -> list[Condition]:
    if conditions := [parse_choice(Condition, name, SettingError) for name in names_in(given)]:
        return conditions
    raise SettingError(f"no condition is named; choose from {', '.join(Condition)}")
