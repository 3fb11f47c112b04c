"""What every metric is, and the rules that all of them share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ctxrewrite.metrics.cache import ChunkCache
from ctxrewrite.records import Example
from ctxrewrite.signature import Signature


@dataclass(frozen=True, slots=True)
class Score:
    """What a metric gives one row.

    Attributes:
        value: A number, or None if it is unknown.
        flags: Notes for the row's `flags`, among them the reason for a None.
    """

    value: float | None
    flags: tuple[str, ...] = ()


TOO_LONG = Score(None, ("too-long",))


@dataclass(frozen=True, slots=True)
class Pooled:
    """A figure for a whole system that is no mean of its rows' scores, such as corpus BLEU."""

    name: str
    tally: Callable[[Example, float], Sequence[float]]
    """Counts that add up over rows, from a row and its score; none if it lacks the texts."""
    from_totals: Callable[[Sequence[float]], float]


class Metric(ABC):
    """The base class of a metric that has settings or a model. For less, see `metric`.

    Set `name` and `needs`, and write `settings` and `measure`.

    Attributes:
        name: The column that it writes.
        needs: The columns that it cannot do without, as fields of `Example`.
        remedy: What to do about a missing column, if there is more to it than adding one.
        lower_is_better: Its direction, for every comparison.
        when_empty: What an empty rewrite scores.
        parts: The metrics that it is made of, which are output beside it.
        pooled: A built-in metric's figure for a whole system, such as corpus BLEU.
    """

    name: str
    needs: tuple[str, ...]
    remedy: str | None = None
    lower_is_better = False
    when_empty: float | None = 0.0
    parts: tuple["Metric", ...] = ()
    pooled: Pooled | None = None

    @abstractmethod
    def settings(self) -> Mapping[str, object]:
        """Everything that can change a score, for the signature. Loads the metric's models."""

    @abstractmethod
    def measure(self, examples: Sequence[Example], memo: ChunkCache) -> Sequence[Score]:
        """Score examples that have all that the metric needs, and no blank rewrite.

        Args:
            examples: One chunk's, each once.
            memo: Shares work within the chunk. `memo.each_once(key, compute, items)` gives each
                item's result, and calls `compute` on a list of only those that `key` has not seen.

        Returns:
            A `Score` for each example, in order.
        """

    def checkpoints(self) -> Sequence[str]:
        """The Hub ids or folders that it loads itself, for `doctor`. This loads none."""
        return ()

    def score(self, examples: Sequence[Example], memo: ChunkCache) -> list[Score]:
        """A `Score` for each of any `examples`. `memo` is passed on to `measure`.

        One that lacks a cell in `needs` gets None, and a blank rewrite gets `when_empty`.
        """
        settled = [self._settled(example) for example in examples]
        open_ones = [e for e, score in zip(examples, settled, strict=True) if score is None]
        measured = iter(memo.each_once(self.name, lambda new: self.measure(new, memo), open_ones))
        return [score or next(measured) for score in settled]

    def _settled(self, example: Example) -> Score | None:
        for column in self.needs:
            if getattr(example, column) in (None, ()):
                return Score(None, (f"no-{column.replace('_', '-')}",))
        is_empty = example.rewrite is not None and not example.rewrite.strip()
        return Score(self.when_empty, ("empty",)) if is_empty else None


def settings_of_parts(parts: Sequence[Metric]) -> dict[str, Signature]:
    return {part.name: Signature(part.settings()) for part in parts}


def source_of(example: Example) -> str:
    return (example.source or "").strip()


def rewrite_of(example: Example) -> str:
    return (example.rewrite or "").strip()
