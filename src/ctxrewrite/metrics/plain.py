"""Metrics as plain functions of strings, or of lists of them."""

from collections.abc import Iterable, Sequence
from typing import Any, overload

from ctxrewrite.errors import InputError, RowError, SettingError
from ctxrewrite.metrics.metric import Metric
from ctxrewrite.metrics.scorer import Scorer
from ctxrewrite.metrics.selection import MetricSpec
from ctxrewrite.tables import as_table

Texts = str | Iterable[Any]
"""For one rewrite, its own text or turns. For many, one string for all or an item for each."""


@overload
def measure(metric: MetricSpec, rewrite: str, **given: Any) -> float | None: ...
@overload
def measure(metric: MetricSpec, rewrite: Iterable[str], **given: Any) -> list[float | None]: ...
def measure(
    metric: MetricSpec,
    rewrite: Texts,
    *,
    source: Texts | None = None,
    context: Texts | None = None,
    reference: Texts | None = None,
    kind: Texts | None = None,
    to: Texts | None = None,
    **options: Any,
) -> float | list[float | None] | None:
    """One metric's score for a rewrite, or its scores for a list of them.

    Args:
        metric: A name, or your own metric.
        rewrite: A string, or any list of them, such as a data frame's column.
        source: What was rewritten. With a list of rewrites, this and the next four are each one
            string for all, or a list with an item for each rewrite.
        context: What came before, as a string or a list of turns.
        reference: A string or a list of them, for the `_ref` metrics.
        kind: `conversation` or `document`.
        to: The target style.
        options: Any of `Scorer`'s. Models stay loaded from call to call.

    Returns:
        A number or a list. A score is None where it is unknown; `Scorer` gives the reason.

    Raises:
        InputError: The lists differ in length, or a text is absent or cannot be used.
        SettingError: The metric is unknown or is a set, or an option cannot work.
        ModelError, EndpointError: A model cannot be loaded, or `rubric`'s server cannot go on.
    """
    scorer = Scorer([metric], **options)
    name = only_metric(scorer).name
    is_one = isinstance(rewrite, str)
    rewrites = [rewrite] if is_one else list(rewrite)
    given = {"source": source, "context": context, "reference": reference, "kind": kind}
    columns: dict[str, Sequence[Any]] = {"rewrite": rewrites}
    for column, cells in (given | {"target_style": None if isinstance(to, str) else to}).items():
        if cells is not None:
            is_shared = is_one or isinstance(cells, str)
            columns[column] = [cells] * len(rewrites) if is_shared else list(cells)
            if (count := len(columns[column])) != len(rewrites):
                raise InputError(
                    f"{column} has {count} items for {len(rewrites)} rewrites; give one for each"
                )
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    scored = scorer.score(as_table(rows), to=to if isinstance(to, str) else None)
    if faults := [row["fault"] for row in scored if row.get("fault")]:
        raise RowError(faults[0])
    scores: list[float | None] = [row[name] for row in scored]
    return scores[0] if is_one else scores


@overload
def ctxsimfit(rewrite: str, source: Texts, context: Texts, **options: Any) -> float | None: ...
@overload
def ctxsimfit(
    rewrite: Iterable[str], source: Texts, context: Texts, **options: Any
) -> list[float | None]: ...
def ctxsimfit(
    rewrite: Texts, source: Texts, context: Texts, **options: Any
) -> float | list[float | None] | None:
    """CtxSimFit as published, from 0 to 1. Its result and errors are `measure`'s.

    Args:
        rewrite, source, context: As for `measure`: for one rewrite, or for a list.
        options: Any other of `measure`'s, such as `alpha`.
    """
    return measure("ctxsimfit", rewrite, source=source, context=context, **options)


@overload
def ctxquality(
    rewrite: str, source: Texts, context: Texts | None = None, **options: Any
) -> float | None: ...
@overload
def ctxquality(
    rewrite: Iterable[str], source: Texts, context: Texts | None = None, **options: Any
) -> list[float | None]: ...
def ctxquality(
    rewrite: Texts, source: Texts, context: Texts | None = None, **options: Any
) -> float | list[float | None] | None:
    """How good a rewrite is in its context, from 0 to 1. Its result and errors are `measure`'s.

    Args:
        rewrite, source, context: As for `measure`: for one rewrite, or for a list.
        options: Any other of `measure`'s. Pass `to` for the style to count too.
    """
    return measure("ctxquality", rewrite, source=source, context=context, **options)


def only_metric(scorer: Scorer) -> Metric:
    first, *others = scorer.chosen()
    if others:
        raise SettingError(f"that names {len(others) + 1} metrics; name one, or use a Scorer")
    return first
