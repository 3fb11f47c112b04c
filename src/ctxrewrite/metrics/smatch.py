"""Smatch (Cai and Knight 2013): the F1 of two AMR graphs' triples."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal

from ctxrewrite.metrics.cache import ChunkCache
from ctxrewrite.metrics.metric import TOO_LONG, Metric, Score
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.records import Example

if TYPE_CHECKING:
    from ctxrewrite.models.amr_parser import AmrParser

_TARGETS = {"": ("source",), "_ctx": ("context", "source"), "_ref": ("reference",)}


class Smatch(Metric):
    """Graphs come from the `*_amr` columns, or from a parser where one is given and they lack."""

    def __init__(self, options: ScoreOptions, form: Literal["", "_ctx", "_ref"]) -> None:
        self.name = f"smatch{form}"
        self._options = options
        self._columns = ("rewrite", *_TARGETS[form])
        self.needs = self._columns
        if not options.amr_model:
            self.needs = tuple(f"{column}_amr" for column in self._columns)
            self.remedy = "add PENMAN graphs in it, or give a parser with --amr-model"

    def settings(self) -> Mapping[str, object]:
        return {"search": "exact", "parser": self._parser.checkpoint if self._parser else "none"}

    def checkpoints(self) -> Sequence[str]:
        return [self._options.amr_model] if self._options.amr_model else []

    def measure(self, examples: Sequence[Example], memo: ChunkCache) -> list[Score]:
        parsed = self._parsed(examples, memo)
        scores = []
        for example in examples:
            graphs: list[Sequence[str | None]] = [
                [*_cells(example, f"{column}_amr")] or [*map(parsed.get, _cells(example, column))]
                for column in self._columns
            ]
            scores.append(self._score(graphs[0], [each for side in graphs[1:] for each in side]))
        return scores

    def _score(self, rewrite: Sequence[str | None], others: Sequence[str | None]) -> Score:
        ours, theirs = (
            [graph for graph in side if graph is not None] for side in (rewrite, others)
        )
        if len(ours) + len(theirs) < len(rewrite) + len(others):
            return TOO_LONG
        if "reference" not in self._columns:
            return _f1(ours, theirs)
        scores = [_f1(ours, [reference]) for reference in theirs]
        return max(scores, key=lambda score: 2 if score.value is None else score.value)

    def _parsed(self, examples: Sequence[Example], memo: ChunkCache) -> dict[str, str]:
        if (parser := self._parser) is None:
            return {}
        texts = [
            text
            for example in examples
            for column in self._columns
            if not _cells(example, f"{column}_amr")
            for text in _cells(example, column)
            if parser.fits(text)
        ]
        return dict(zip(texts, memo.each_once(parser, parser.parse, texts), strict=True))

    @property
    def _parser(self) -> "AmrParser | None":
        folder = self._options.amr_model
        return self._options.models.amr_parser(folder) if folder else None


def _cells(example: Example, column: str) -> Sequence[str]:
    cell: str | tuple[str, ...] | None = getattr(example, column)
    return [cell] if isinstance(cell, str) else cell or ()


def _f1(rewrite: Sequence[str], target: Sequence[str]) -> Score:
    from ctxrewrite.amr.graphs import BadGraphError, read_graph
    from ctxrewrite.amr.matching import most_shared_triples

    try:
        ours, theirs = read_graph(rewrite), read_graph(target)
    except BadGraphError:
        return Score(None, ("bad-graph",))
    shared = most_shared_triples(ours, theirs)
    if shared is None:
        return Score(None, ("graph-too-large",))
    return Score(2 * shared / (len(ours) + len(theirs)))
