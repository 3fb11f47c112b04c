"""The numbers behind the page's heat maps and charts, from 0 to 1."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ctxrewrite.analysis.comparison import Comparison
from ctxrewrite.analysis.scores import ScoredRow
from ctxrewrite.metrics.registry import METRICS
from ctxrewrite.stats.sampling import batched

METRICS_ACROSS = 5
"""As many as fit across a sheet of A4."""
_BINS = 24
_READS_CONTEXT = ("coherence", "nsp", "nsp_margin", "ctxsimfit")
_OURS = ("ctxquality", "meaning", "fit", "fluency")
_TITLES = (
    "ctxquality and its parts",
    "Metrics that read the context",
    "Metrics that do not read the context",
    "Other metrics",
)


@dataclass(frozen=True, slots=True)
class Distribution:
    metric: str
    low: float
    high: float
    heights: dict[str, list[float]]


def heat_maps(comparisons: Iterable[Comparison]) -> Iterator[tuple[str, Sequence[Comparison]]]:
    """ctxquality, the paper's Table 4, its Table 3, and the user's own."""
    maps: dict[str, list[Comparison]] = {title: [] for title in _TITLES}
    ours, contextual, plain, others = maps.values()
    for each in comparisons:
        name = each.column.name
        if name in _OURS or name not in METRICS:
            (ours if name in _OURS else others).append(each)
        else:
            (contextual if name.endswith("_ctx") or name in _READS_CONTEXT else plain).append(each)
    for title, members in maps.items():
        for n, across in enumerate(batched(members, METRICS_ACROSS)):
            yield title + ", continued" * (n > 0), across


def heat(comparison: Comparison, system: str) -> float:
    """1 for the best system, and 0 for the worst or where they cannot be ranked."""
    if system not in comparison.means or not comparison.pairing.is_paired:
        return 0.0
    leads = [comparison.lead(system, other) for other in comparison.means]
    spread = max(leads) - min(leads)
    return max(leads) / spread if spread else 0.0


def distribution(systems: dict[str, list[ScoredRow]], metric: str) -> Distribution:
    """The outer bars take in the last 2% at each end, or one odd perplexity would hide the rest."""
    values = {
        system: [row.scores[metric] for row in rows if metric in row.scores]
        for system, rows in systems.items()
    }
    low, high = np.quantile(np.concatenate(list(values.values())), [0.02, 0.98])
    edges = np.linspace(low, max(high, low + 1e-6 * max(abs(low), 1)), _BINS + 1)
    shares = {
        system: np.histogram(np.clip(each, low, high), edges)[0] / len(each)
        for system, each in values.items()
        if each
    }
    tallest = max(each.max() for each in shares.values())
    heights = {system: (each / tallest).tolist() for system, each in shares.items()}
    return Distribution(metric, float(low), float(high), heights)
