"""Turn a corpus's windows into examples: all of them, or a sample that spans a style's scale."""

import logging
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from itertools import chain

from ctxrewrite import defaults
from ctxrewrite.corpora.corpus import Corpus, Window
from ctxrewrite.corpora.labelling import ColumnLabeller, Labeller, ModelLabeller
from ctxrewrite.corpora.scales import Scale, scale_for, stratum_of
from ctxrewrite.corpora.turns import Skips
from ctxrewrite.errors import InputError, SettingError, require_at_least
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.models.options import RunOptions
from ctxrewrite.models.pool import Precision
from ctxrewrite.progress import Progress
from ctxrewrite.records import Row, digest
from ctxrewrite.signature import Signature
from ctxrewrite.stats.sampling import Reservoir, batched, in_turns
from ctxrewrite.tables.columns import COLUMNS
from ctxrewrite.version import __version__

log = logging.getLogger(__name__)

_BATCH = 128
# For each example asked for: windows labelled to even out the strata, and at the very most.
_USUAL_LABELS = 5
_MOST_LABELS = 50

_Labelled = tuple[Window, float]


@dataclass(frozen=True)
class Preparer(RunOptions):
    """Makes examples from corpora. With neither `task` nor `sample`, every window is one.

    Args:
        task: `formality`, `sentiment`, `toxicity` or `politeness`. It labels context and source,
            and gives each example a target style.
        sample, seed: How many examples to draw, and by which seed. They span a task's scale.
        name: For the `corpus` column; by default the format's.
        min_words, max_words: Of a source. With a task or a sample, by default 4 and 60.
        max_context_words: Of a whole context.
        score_column: The corpus's own style scores, in place of a model's.
        context_score_column: Those of the context; by default `score_column` of the turn before.
        score_range: The scores that stand for strengths 0 and 1.
        style_models: Classifiers that label in place of the judge, as for `Scorer`.
        precision, device, allow_pickle, on_progress: As for `Scorer`.

    Raises:
        SettingError: The task is unknown, or a setting cannot work.
    """

    task: str | None = None
    _: KW_ONLY
    sample: int | None = None
    seed: int = 0
    name: str | None = None
    min_words: int | None = None
    max_words: int | None = None
    max_context_words: int | None = None
    score_column: str | None = None
    context_score_column: str | None = None
    score_range: tuple[float, float] = (0, 1)
    style_models: str | Sequence[str] = ()
    precision: str = Precision.EXACT

    def __post_init__(self) -> None:
        super().__post_init__()
        require_at_least(
            1,
            sample=self.sample,
            max_words=self.max_words,
            max_context_words=self.max_context_words,
        )
        if self.score_range[0] == self.score_range[1]:
            raise SettingError("the ends of --score-range are equal; give the lowest and highest")
        if self.context_score_column and not self.score_column:
            raise SettingError("--context-score-column goes with --score-column; name that too")
        if self.task:
            _ = self._scale, self._labeller  # A wrong name fails now, not after the reading.
        elif self.score_column or self.style_models:
            raise SettingError("labels are for a task; name one with --task")

    @property
    def signature(self) -> str:
        """The settings, other than those of a corpus. This loads any style model."""
        fields = {
            "task": self.task or "none",
            "sample": self.sample or "all",
            "seed": self.seed,
            "words": "{}..{}".format(*self._word_bounds),
            "context-words": self.max_context_words or "any",
            **({"labels": self._labeller.signature} if self.task else {}),
            "version": __version__,
        }
        return str(Signature(fields))

    def prepare(self, corpora: Corpus | Sequence[Corpus]) -> list[Row]:
        """Make the examples.

        Args:
            corpora: One `Corpus`, or several as one pool, which a sample draws from equally.

        Returns:
            Rows of `id`, `corpus`, `kind`, `context` and `source`, and with a task their styles.

        Raises:
            InputError: A corpus cannot be read, lacks a score column, or none gives an example.
            SettingError: A score is outside `score_range`, or no classifier knows the style.
            ModelError: The model that labels cannot be loaded.
        """
        return list(self.stream(corpora))

    def stream(
        self, corpora: Corpus | Sequence[Corpus], skips: Skips | None = None
    ) -> Iterator[Row]:
        """Yield the rows of `prepare` one by one. Its errors come as they are iterated over.

        Args:
            corpora: As for `prepare`.
            skips: Is filled in with what is left out, and why.
        """
        corpora = [corpora] if isinstance(corpora, Corpus) else corpora
        skips, count = skips or Skips(), 0
        for row in self._rows([self._windows(corpus, skips) for corpus in corpora], skips):
            count += 1
            yield row
        if not count:
            raise _nothing_in(corpora, skips)
        if self.sample and count < self.sample:
            log.warning("Only %d of the %d examples asked for were found.", count, self.sample)

    def _rows(self, corpora: Sequence[Iterator[Window]], skips: Skips) -> Iterator[Row]:
        """A sample takes from each corpus in turn, so that a large one crowds out no small one."""
        everything, count = chain.from_iterable(corpora), self.sample
        if not self.task:
            drawn = (self._drawn(each, count) for each in corpora) if count else [everything]
            yield from map(self._row, in_turns(drawn, count))
            return
        if count:
            labelled = in_turns((self._stratified(each, count, skips) for each in corpora), count)
        else:
            labelled = self._labelled(everything, skips)
        for batch in batched(labelled, _BATCH):
            contexts = self._labeller.of_contexts([window for window, _ in batch])
            for (window, strength), of_context in zip(batch, contexts, strict=True):
                yield self._row(window, self._labels(window, strength, of_context))

    def _windows(self, corpus: Corpus, skips: Skips) -> Iterator[Window]:
        (fewest, most), longest = self._word_bounds, self.max_context_words
        for window in corpus.windows(skips):
            if window.number % 1000 == 0:
                self.on_progress(Progress(f"Reading {corpus.name}", window.number, None))
            words = len(window.source.text.split())
            if not fewest <= words <= most:
                skips.add(f"under {fewest} words" if words < fewest else f"over {most} words")
            elif longest and sum(len(turn.text.split()) for turn in window.context) > longest:
                skips.add(f"a context of over {longest} words")
            else:
                yield window

    def _drawn(self, windows: Iterable[Window], count: int) -> Iterable[Window]:
        drawn = Reservoir[Window](count)
        for window in windows:
            drawn.add(self._key(window), window)
        return drawn

    def _labelled(self, windows: Iterable[Window], skips: Skips) -> Iterator[_Labelled]:
        for batch in batched(windows, _BATCH):
            for window, strength in zip(batch, self._labeller.of_sources(batch), strict=True):
                if strength is None and (fault := self._labeller.fault_in(window.source)):
                    skips.fault(fault)
                elif strength is None:
                    skips.add("it has no style score")
                elif (stratum := stratum_of(strength)) not in self._scale.strata:
                    skips.add(f"already {self._scale.style_in(stratum)}")
                else:
                    yield window, strength

    def _stratified(
        self, windows: Iterable[Window], count: int, skips: Skips
    ) -> Iterator[_Labelled]:
        """A model stops labelling once every stratum has its share, or it has tried enough."""
        strata: dict[int, Reservoir[_Labelled]] = {n: Reservoir(count) for n in self._scale.strata}
        pool = windows if self.score_column else self._drawn(windows, count * _MOST_LABELS)
        tried = 0
        for batch in batched(pool, _BATCH):
            for window, strength in self._labelled(batch, skips):
                strata[stratum_of(strength)].add(self._key(window), (window, strength))
            tried += len(batch)
            self.on_progress(Progress("Labelling", tried, None))
            sizes = list(map(len, strata.values()))
            is_even = min(sizes) * len(sizes) >= count
            is_enough = sum(sizes) >= count and tried >= count * _USUAL_LABELS
            if not self.score_column and (is_even or is_enough):
                break
        return in_turns(strata.values(), count)

    def _row(self, window: Window, labels: Row | None = None) -> Row:
        context, source = [turn.text for turn in window.context], window.source.text
        own = {f"original_{n}" if n in COLUMNS else n: c for n, c in window.source.cells.items()}
        row = {
            "id": digest(window.number, context, source).hex(),
            "corpus": self.name or window.corpus,
            "kind": window.kind.value,
            "context": context,
            "source": source,
            **(labels or {}),
        }
        return row | {name: cell for name, cell in own.items() if name not in row}

    def _labels(self, window: Window, strength: float, of_context: float | None) -> Row:
        scale = self._scale
        style = scale.style_in(stratum_of(strength))
        targets = scale.targets[style]
        return {
            "task": scale.task,
            "source_style": style,
            "target_style": targets[self._key(window)[-1] % len(targets)],
            "source_strength": strength,
            "context_style": None if of_context is None else scale.style_in(stratum_of(of_context)),
            "context_strength": of_context,
        }

    def _key(self, window: Window) -> bytes:
        return digest(self.seed, [turn.text for turn in window.context], window.source.text)

    @property
    def _word_bounds(self) -> tuple[float, float]:
        fewest, most = defaults.SOURCE_WORDS if self.task or self.sample else (0, math.inf)
        return fewest if self.min_words is None else self.min_words, self.max_words or most

    @cached_property
    def _scale(self) -> Scale:
        return scale_for(self.task or "")

    @cached_property
    def _labeller(self) -> Labeller:
        if self.score_column:
            return ColumnLabeller(self.score_column, self.context_score_column, self.score_range)
        options = ScoreOptions(style_models=self.style_models, **self.run_options)
        return ModelLabeller(self._scale, options)


def _nothing_in(corpora: Sequence[Corpus], skips: Skips) -> InputError:
    if skips.first_faults:
        return InputError(skips.first_faults[0])
    paths = ", ".join(path for corpus in corpora for path in corpus.paths)
    why = "; ".join(f"{reason}: {count:,}" for reason, count in skips.reasons.most_common())
    return InputError(
        f"{paths} gave no example ({why or 'it is empty'}); check --format and filters"
    )
