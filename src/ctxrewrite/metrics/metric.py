"""What every metric is, and the rules that all of them share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ctxrewrite.metrics.cache import ChunkCache
from ctxrewrite.records import Example
from ctxrewrite.signature import Signature


@dataclass(frozen=True, slots=True)
class Score:
    """A number, or None with the reason among the flags."""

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
    """Subclass it for a metric that has settings or a model: set `name` and `needs`, and write
    `settings` and `measure`. For less, see `metric`.
    """

    name: str
    needs: tuple[str, ...]
    """The columns that it cannot do without."""
    remedy: str | None = None
    """What to do about a missing column, if there is more to it than adding one."""
    lower_is_better = False
    when_empty: float | None = 0.0
    """What an empty rewrite scores."""
    parts: tuple["Metric", ...] = ()
    """The metrics that it is made of, which are output beside it."""
    pooled: Pooled | None = None

    @abstractmethod
    def settings(self) -> Mapping[str, object]:
        """Everything that can change a score, for the signature. Loads the metric's models."""

    @abstractmethod
    def measure(self, examples: Sequence[Example], memo: ChunkCache) -> Sequence[Score]:
        """Score examples that have a rewrite and all that the metric needs."""

    def checkpoints(self) -> Sequence[str]:
        """The Hub ids or folders that it loads itself, for `doctor`. This loads none."""
        return ()

    def score(self, examples: Sequence[Example], memo: ChunkCache) -> list[Score]:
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
