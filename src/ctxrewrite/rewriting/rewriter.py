"""The facade for rewriting."""

import asyncio
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property, partial
from itertools import islice
from typing import Any, overload

from ctxrewrite import defaults
from ctxrewrite.deadline import Deadline, current_deadline
from ctxrewrite.errors import DeadlineError, SettingError, require_at_least
from ctxrewrite.llm.backends import Model
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.metrics.rescoring import with_added_columns_marked
from ctxrewrite.models.options import RunOptions
from ctxrewrite.models.pool import Precision
from ctxrewrite.records import (
    Condition,
    Kind,
    PlacedRow,
    Rewrite,
    Row,
    names_in,
    parse_choice,
)
from ctxrewrite.rewriting.decoys import DecoyPool
from ctxrewrite.rewriting.routing import Router, read_examples
from ctxrewrite.rewriting.rows import record_of
from ctxrewrite.rewriting.run import Rewriting
from ctxrewrite.rewriting.search import Search
from ctxrewrite.styles.catalog import Catalog
from ctxrewrite.tables import Rows, Table, as_table

_ROWS_TO_FIND_A_STYLE = 64
_WAITING_CALLS = ThreadPoolExecutor(64, "ctxrewrite-call")

StyleName = str | os.PathLike[str]
Terms = str | Sequence[str]


@dataclass(frozen=True)
class Rewriter(RunOptions):
    """Rewrites text into a style with a tuned or a prompted model, and checks the result.

    Args:
        model: A Hub id or folder of a model or PEFT adapter, an `Endpoint`, or a back end of your
            own. The default uses a style's own adapter. For a style with none, or with `shots` or
            `examples`, it prompts a general chat model. A model loads on first use.
        candidates: The most to try for one text. 1 checks nothing. By default 5, or 1 for several
            conditions.
        withhold: Give no text at all for a rewrite that is not `ok`.
        keep: Terms, such as product names, that must survive letter for letter.
        alternatives: How many different rewrites that pass to look for.
        tuned: A served model was made by `tune`, and takes its prompt. A folder says so itself.
        shots: Examples in the prompt: by default 4 for a chat model, and 10 for a base model.
        examples: Rows of `source` and `rewrite`, to show in place of the style's own examples.
        temperature: Of the first try. 0 takes the likeliest words.
        seed: For sampling and for random contexts.
        context_window: How many of the latest turns or sentences to use; by default all that fit.
        styles: Folders of your own styles, which rows can then name in `target_style`.
        precision: `fast`, or `exact` for float32.
        device, allow_pickle, on_progress: As for `Scorer`.

    Raises:
        SettingError: A number is out of range, or the precision is unknown.
        InputError: One of `examples` lacks a source or a rewrite.
    """

    model: Model = defaults.MODEL
    _: KW_ONLY
    candidates: int | None = None
    withhold: bool = False
    keep: Terms = ()
    alternatives: int = 1
    tuned: bool = False
    shots: int | None = None
    examples: Rows = field(default=(), repr=False)
    temperature: float = 0.0
    seed: int = 0
    context_window: int | None = None
    styles: Sequence[StyleName] = ()
    precision: str = Precision.FAST

    def __post_init__(self) -> None:
        super().__post_init__()
        require_at_least(0, shots=self.shots, temperature=self.temperature)
        require_at_least(1, candidates=self.candidates, context_window=self.context_window)
        require_at_least(1, alternatives=self.alternatives)
        _ = self._router.options.catalog  # A bad style or example fails now, not mid-run.

    def signature(self, condition: str | Sequence[str] = Condition.CONTEXTUAL) -> str:
        """The model, prompts, checks and sampling, as text. This loads a local model.

        Args:
            condition: Those to run under, since their number sets the default `candidates`.

        Raises:
            SettingError, ModelError: A setting or the model cannot work.
        """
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
        keep: Terms = (),
        alternatives: int | None = None,
    ) -> Rewrite: ...

    @overload
    def rewrite(
        self,
        source: Rows,
        *,
        to: StyleName | None = None,
        condition: str | Sequence[str] = Condition.CONTEXTUAL,
        keep: Terms = (),
        alternatives: int | None = None,
    ) -> list[Row]: ...

    def rewrite(
        self,
        source: str | Rows,
        *,
        to: StyleName | None = None,
        context: str | Sequence[str] = (),
        kind: str = Kind.CONVERSATION,
        condition: str | Sequence[str] = Condition.CONTEXTUAL,
        keep: Terms = (),
        alternatives: int | None = None,
    ) -> Rewrite | list[Row]:
        """Rewrite one text, or rows. A text that is already in the style comes back as it is.

        Args:
            source: A string, or rows with that column: dicts, records, a data frame or a table.
            to: A style's name or folder, or a description such as "like a patient teacher". Rows
                may have a `target_style` instead.
            context: What came before one text: a string, or turns or sentences, oldest first.
            kind: Of one text: `conversation` or `document`.
            condition: `contextual` or `non-contextual`. Rows take several, and `random-context`.
            keep: Adds to the rewriter's own terms.
            alternatives: Overrides the rewriter's own number.

        Returns:
            A `Rewrite` for one text. Otherwise a row for each row and condition, in which one that
            cannot be used has a `fault`. A rewrite that fails raises nothing: see its `status`.

        Raises:
            InputError: A column is absent, or the one text or a style's folder cannot be used.
            SettingError: The style or a condition is unknown, or the arguments do not go together.
            ModelError, EndpointError: A model cannot be loaded, or its server cannot go on.
        """
        stream = partial(
            self.stream, to=to, condition=condition, keep=keep, alternatives=alternatives
        )
        if not isinstance(source, str):
            if context or kind != Kind.CONVERSATION:
                raise SettingError("`context` and `kind` are for one text; give rows those columns")
            return list(stream(source))
        if to is None or len(_conditions(condition)) > 1:
            raise SettingError("one text needs a style in `to`, and takes one condition")
        given = {"context": context, "kind": kind, "source": source}
        (row,) = stream([PlacedRow(given, "the text")])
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
        keep: Terms = (),
        alternatives: int | None = None,
        deadline: float | None = None,
    ) -> Rewrite: ...

    @overload
    async def arewrite(
        self,
        source: Rows,
        *,
        to: StyleName | None = None,
        condition: str | Sequence[str] = Condition.CONTEXTUAL,
        keep: Terms = (),
        alternatives: int | None = None,
        deadline: float | None = None,
    ) -> list[Row]: ...

    async def arewrite(self, source: Any, *, deadline: float | None = None, **given: Any) -> Any:
        """`rewrite`, without blocking. It has the same result and errors, and one more.

        Args:
            source, given: The arguments of `rewrite`.
            deadline: Seconds for the whole call; by default there is no limit.

        Raises:
            DeadlineError: The deadline has passed.
        """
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
        keep: Terms = (),
        alternatives: int | None = None,
    ) -> Rewriting:
        """Rewrite rows as they are read.

        Args:
            rows, to, condition, keep, alternatives: As for `rewrite`.

        Returns:
            An iterable of `rewrite`'s rows, in order. A bad argument or a missing column raises at
            once, and its other errors come as it is iterated over.
        """
        conditions, table = _conditions(condition), with_added_columns_marked(as_table(rows))
        options = self._options.knowing(to)
        style_name = None if to is None else self._options.catalog.resolve(to).name
        if style_name:
            table = table.with_cells(target_style=style_name)
        table.require("source", "rewriting")
        table.require("target_style", "rewriting", "add it, or name one style with --to")
        decoys = None
        if Condition.RANDOM_CONTEXT in conditions:
            table = table.rereadable()
            decoys = DecoyPool(table, self.seed)
        return Rewriting(
            table,
            conditions,
            decoys,
            self._search(options, len(conditions), alternatives),
            replace(self._router, options=options),
            options,
            style_name,
            style_name or _first_style(table, options.catalog),
            (*_terms(self.keep), *_terms(keep)),
            self.context_window,
            self.withhold,
        )

    def _search(self, options: ScoreOptions, conditions: int, alternatives: int | None) -> Search:
        require_at_least(1, alternatives=alternatives)
        # Choosing among candidates would blur the very difference that conditions are run to show.
        candidates = self.candidates or (1 if conditions > 1 else defaults.CANDIDATES)
        wanted = alternatives or self.alternatives
        if wanted > 1 and candidates == 1:
            raise SettingError("alternatives must pass the checks; give --candidates 2 or more")
        return Search(options, candidates, wanted, self.temperature, self.seed)

    @cached_property
    def _options(self) -> ScoreOptions:
        return ScoreOptions(styles=self.styles, **self.run_options)

    @cached_property
    def _router(self) -> Router:
        model = os.fspath(self.model) if isinstance(self.model, str | os.PathLike) else self.model
        return Router(model, self.tuned, self.shots, read_examples(self.examples), self._options)


def _first_style(table: Table, catalog: Catalog) -> str | None:
    """None where the rows can be read only once."""
    for row in islice(table, _ROWS_TO_FIND_A_STYLE) if table.row_count else ():
        if style := catalog.get(str(row.get("target_style") or "").strip().lower()):
            return style.name
    return None


def _terms(given: Terms) -> tuple[str, ...]:
    return tuple(filter(None, [given] if isinstance(given, str) else given))


def _conditions(given: str | Sequence[str]) -> list[Condition]:
    if conditions := [parse_choice(Condition, name, SettingError) for name in names_in(given)]:
        return conditions
    raise SettingError(f"no condition is named; choose from {', '.join(Condition)}")
