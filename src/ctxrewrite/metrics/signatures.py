"""A signature states all that can change a metric's scores."""

from collections.abc import Sequence

from ctxrewrite.metrics.metric import Metric, describe
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.metrics.registry import METRICS
from ctxrewrite.version import __version__


def signatures_of(metrics: Sequence[Metric], options: ScoreOptions) -> dict[str, str]:
    """That of a user's metric has its direction too, which nothing else would record."""
    shared = {"window": options.context_window or "all", "version": __version__}

    def signature(metric: Metric) -> str:
        better = "lower" if metric.lower_is_better else "higher"
        direction = {} if metric.name in METRICS else {"better": better}
        return f"{metric.name}|{describe({**direction, **metric.settings(), **shared})}"

    return {metric.name: signature(metric) for metric in metrics}


def says_lower_is_better(signature: str) -> bool:
    return signature.split("|")[1:2] == ["better:lower"]
