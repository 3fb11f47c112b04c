"""Each system's mean, of the examples that all have scored, and an account of the rest."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from math import isclose

from ctxrewrite.analysis.columns import ScoreColumn


class Pairing:
    """Takes one metric's examples one at a time, in constant memory."""

    def __init__(self, column: ScoreColumn, systems: Sequence[str]) -> None:
        """`systems` are those that have any score for it."""
        self.column, self.systems = column, systems
        self.examples = self.shared = 0
        self._scored = Counter[str]()
        self._own_sums = dict.fromkeys(systems, 0.0)
        self._shared_sums = dict.fromkeys(systems, 0.0)

    def add(self, scores: Mapping[str, float]) -> bool:
        """Whether every system has scored this example."""
        is_shared = bool(scores) and len(scores) == len(self.systems)
        self.examples += 1
        self.shared += is_shared
        for system, score in scores.items():
            self._scored[system] += 1
            self._own_sums[system] += score
            self._shared_sums[system] += score * is_shared
        return is_shared

    @property
    def is_paired(self) -> bool:
        """If no example is shared, each mean is of its own examples, and none is the best."""
        return bool(self.shared) or not self.systems

    def count(self, system: str) -> int:
        return min(self.shared or self._scored[system], self._scored[system])

    @property
    def means(self) -> dict[str, float]:
        sums = self._shared_sums if self.shared else self._own_sums
        return {system: total / self.count(system) for system, total in sums.items()}

    @property
    def best(self) -> list[str]:
        turned = {name: self.column.direction * mean for name, mean in self.means.items()}
        return [
            name for name in turned if self.shared and isclose(turned[name], max(turned.values()))
        ]

    def account(self, systems: Sequence[str]) -> Iterable[str]:
        """Sentences on what is left out, with `{}` for the metric. `systems` are all there are."""
        if not self.systems:
            yield "No row has a score for {}."
            return
        if absent := [system for system in systems if system not in self.systems]:
            yield f"There is no score for {{}} from {', '.join(absent)}."
        if not self.is_paired:
            yield (
                "No example has {} in every system, so the means are not paired: each is of its "
                "own examples, and they are neither ranked nor tested."
            )
        elif self.shared < self.examples:
            lacking = {system: self.examples - self._scored[system] for system in self.systems}
            who = ", ".join(
                f"{system} lacks {count:,}" for system, count in lacking.items() if count
            )
            yield f"Only {self.shared:,} of {self.examples:,} examples count for {{}}: {who}."


def left_out(pairings: Iterable[Pairing], systems: Sequence[str]) -> list[str]:
    """Metrics that lose the same examples share a sentence."""
    metrics: dict[str, list[str]] = {}
    for pairing in pairings:
        for sentence in pairing.account(systems):
            metrics.setdefault(sentence, []).append(pairing.column.name)
    return [sentence.replace("{}", ", ".join(names), 1) for sentence, names in metrics.items()]
