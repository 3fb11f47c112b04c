"""A rewriter with the settings of one call, as a text of several passages needs it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ctxrewrite.errors import SettingError
from ctxrewrite.metrics.cache import ChunkCache
from ctxrewrite.records import Condition, Example, Row, Status, parse_choice
from ctxrewrite.rewriting.rewriter import Rewriter, StyleName, Terms
from ctxrewrite.rewriting.run import Rewriting
from ctxrewrite.rewriting.screening import ScreenResult
from ctxrewrite.tables import Rows
from ctxrewrite.text.blocks import Part
from ctxrewrite.text.passages import LONGEST_PASSAGE, Passage

_REWRITABLE = (Part.HEADING, Part.GREETING, Part.SIGNATURE)
_THE_AUTHORS_OWN = (*_REWRITABLE, Part.TABLE, Part.MARKUP)


@dataclass(frozen=True)
class Editor:
    rewriter: Rewriter
    to: StyleName
    keep: Terms = ()
    alternatives: int | None = None
    condition: str = Condition.CONTEXTUAL

    def stream(self, rows: Rows) -> Rewriting:
        return self.rewriter.stream(
            rows,
            to=self.to,
            condition=self.condition,
            keep=self.keep,
            alternatives=self.alternatives,
        )

    @property
    def withholds(self) -> bool:
        return self.rewriter.withhold

    @cached_property
    def terms(self) -> tuple[str, ...]:
        """All that must be kept: by the rewriter, this call or the style."""
        return (*self._run.keep, *self._run.router.style(self._run.style_name).keep)

    @property
    def columns(self) -> Row:
        """What every row of this call says of its style and its model."""
        router, condition = self._run.router, parse_choice(Condition, self.condition, SettingError)
        style = router.style(self._run.style_name)
        named = {"target_style": style.name, "task": style.task, "condition": condition.value}
        return named | router.columns(style, condition)

    def screened(self, found: Sequence[Passage]) -> list[Passage]:
        """Abuse is not `ok` for standing in a heading or a greeting. It counts as prose."""
        own = [each for each in found if each.part in _THE_AUTHORS_OWN]
        examples = [Example(_opening(each), target_style=self._run.style_name) for each in own]
        outcomes = zip(own, self._run.search.screen(examples, ChunkCache()), strict=True)
        harmful = {passage for passage, screened in outcomes if self._is_harmful(passage, screened)}
        return [replace(each, part=Part.PROSE) if each in harmful else each for each in found]

    def _is_harmful(self, passage: Passage, screened: ScreenResult | None) -> bool:
        if screened:
            return screened.status is Status.UNMENDABLE
        is_detox = self._run.search.is_checked and self._run.style_name == "non-toxic"
        return is_detox and passage.part in _REWRITABLE

    @cached_property
    def _run(self) -> Rewriting:
        return self.stream([])


def _opening(passage: Passage) -> str:
    """As much as the judge has room for, less any byte that is not Unicode."""
    return passage.text[:LONGEST_PASSAGE].encode(errors="replace").decode()
