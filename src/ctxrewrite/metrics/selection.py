"""Decide which metrics a table gets."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from ctxrewrite.errors import SettingError, unknown_choice
from ctxrewrite.metrics.metric import Metric
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.metrics.plugins import installed, is_address, own_metric
from ctxrewrite.metrics.registry import METRICS, SETS, members_of
from ctxrewrite.tables import Table

log = logging.getLogger(__name__)

MetricSpec = str | Metric | Callable[..., Any]
"""A metric's or a set's name, `FILE.py:NAME`, `MODULE:NAME`, a function or a `Metric`."""
MetricSpecs = MetricSpec | Sequence[MetricSpec]


def specs_in(given: MetricSpecs) -> list[MetricSpec]:
    """Text may hold several names, with commas between them."""
    if isinstance(given, str):
        return [name.strip() for name in given.split(",") if name.strip()]
    return [s for each in given for s in specs_in(each)] if isinstance(given, Iterable) else [given]


def metrics_named(given: MetricSpecs, options: ScoreOptions) -> list[Metric]:
    """The metrics that are given or in a set that is, each once."""
    found: dict[str, Metric] = {}
    for spec in _distinct(given):
        for metric in _members(spec, options):
            if metric.name in found and metric.name not in METRICS:
                raise SettingError(f"two metrics are named {metric.name!r}; rename one")
            found.setdefault(metric.name, metric)
    if not found:
        raise SettingError("no metric is named; `ctxrewrite metrics` lists them")
    return list(found.values())


def _distinct(given: MetricSpecs) -> list[MetricSpec]:
    specs = [s.lower() if isinstance(s, str) and not is_address(s) else s for s in specs_in(given)]
    return [spec for n, spec in enumerate(specs) if spec not in specs[:n]]


def _members(spec: MetricSpec, options: ScoreOptions) -> list[Metric]:
    if isinstance(spec, str) and not is_address(spec):
        if spec in METRICS or spec in SETS:
            return [METRICS[member](options) for member in members_of(spec, options)]
        if spec not in installed():
            raise SettingError(unknown_choice("metric", spec, [*SETS, *METRICS, *installed()]))
    return [own_metric(spec)]


def with_parts(metrics: Sequence[Metric]) -> list[Metric]:
    """Each metric once, after its parts."""
    return list(
        {each.name: each for metric in metrics for each in (*metric.parts, metric)}.values()
    )


def metrics_for(table: Table, given: MetricSpecs, options: ScoreOptions) -> list[Metric]:
    """A metric asked for by name must have its columns. A set leaves out those that do not."""
    usable: list[Metric] = []
    left_out: defaultdict[str, list[str]] = defaultdict(list)
    for metric in metrics_named(given, options):
        absent = [column for column in metric.needs if table.lacks(column)]
        if not absent:
            usable.append(metric)
        elif metric.name in _distinct(given) or metric.name not in METRICS:
            table.require(absent[0], metric.name, metric.remedy)
        else:
            left_out[absent[0]].append(metric.name)
    if not usable:
        column, unusable = next(iter(left_out.items()))
        table.require(column, unusable[0])
    for column, unusable in left_out.items():
        log.warning("Leaving out %s: there is no %r column.", ", ".join(unusable), column)
    return with_parts(usable)
