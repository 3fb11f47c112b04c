"""The signature of a metric's scores."""

from collections.abc import Sequence

from ctxrewrite.metrics.metric import Metric
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.metrics.registry import METRICS
from ctxrewrite.signature import Signature
from ctxrewrite.version import __version__


def signature_of(metric: Metric, options: ScoreOptions) -> Signature:
    """That of a user's metric has its direction too, which nothing else would record."""
    better = "lower" if metric.lower_is_better else "higher"
    direction = {} if metric.name in METRICS else {"better": better}
    shared = {"window": options.context_window or "all", "version": __version__}
    return Signature({**direction, **metric.settings(), **shared}, metric.name)


def signatures_of(metrics: Sequence[Metric], options: ScoreOptions) -> dict[str, str]:
    """As they are shown and stored."""
    return {metric.name: str(signature_of(metric, options)) for metric in metrics}
