"""Choose the model and the prompt for a row's style."""

import math
from dataclasses import dataclass
from pathlib import PurePath
from typing import Protocol

from ctxrewrite import defaults
from ctxrewrite.errors import InputError, RowError
from ctxrewrite.llm.backends import generator_for
from ctxrewrite.llm.generator import Generator, Prompt, Reply
from ctxrewrite.llm.local import LocalGenerator
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.models.adapters import SHIPPED_REWRITER, Adapter
from ctxrewrite.records import Condition, Example, Kind, Row, Status, digest
from ctxrewrite.rewriting.prompts import FewShotTemplate
from ctxrewrite.rewriting.tuned_prompt import TunedTemplate
from ctxrewrite.signature import Signature
from ctxrewrite.styles.style import Demonstration, Style
from ctxrewrite.tables import Rows, as_table

_WEIGHT_OF_DOUBT = 0.5

OwnExamples = tuple[tuple[str | None, Demonstration], ...]
"""Each with the style that it is for, or None for any."""


class Template(Protocol):
    @property
    def context_characters(self) -> float:
        """The most context that it can make use of."""

    def prompt(self, source: str, context: str, kind: Kind, keep: tuple[str, ...] = ()) -> Prompt:
        """`keep` is what must survive letter for letter. A tuned prompt has no place for it."""

    def read(self, reply: Reply, source: str) -> tuple[str | None, Status]:
        """The rewrite, or None if the reply holds none, and the row's status."""


@dataclass(frozen=True, slots=True)
class Route:
    generator: Generator
    template: Template

    def confidence_in(self, reply: Reply) -> float:
        """From 0 to 1: how sure the default model was of its words, which tells of its errors.

        Another model's probabilities have another scale, so its replies count as sure. A long
        reply has more places to err, but its root keeps length alone from failing it.
        """
        logs = reply.log_probabilities
        if self.generator.name != defaults.MODEL or not logs:
            return 1.0
        return math.exp(_WEIGHT_OF_DOUBT * sum(logs) / math.sqrt(len(logs)))


@dataclass(frozen=True)
class Router:
    model: str | Generator
    tuned: bool
    shots: int | None
    examples: OwnExamples
    options: ScoreOptions

    def style(self, name: str | None) -> Style:
        if name is None:
            raise RowError("'target_style' is empty; fill it in, or name one style with --to")
        if (style := self.options.catalog.get(name)) is None:
            raise RowError(self.options.catalog.unknown(name))
        return style

    def model_for(self, style: Style | None) -> str | Generator:
        """The default is a style's own adapter where it has one, and else a prompted model."""
        if self.model != defaults.MODEL:
            return self.model
        if self._asks_for_examples or (style and not style.adapter):
            return defaults.CHAT_MODEL
        if style and style.adapter != SHIPPED_REWRITER.folder:
            return str(style.adapter)
        return defaults.MODEL

    def columns(self, style: Style | None, condition: Condition) -> Row:
        """What names a row's model and system. This loads nothing."""
        model = self.model_for(style)
        name = model if isinstance(model, str) else model.name
        return {"model": name, "system": f"{PurePath(name).name}/{condition}"}

    def route(self, style_name: str | None) -> Route:
        """A user's examples for a style, or for any style, take the place of its own."""
        style = self.style(style_name)
        generator = generator_for(self.model_for(style), self.options.models)
        is_marked = isinstance(generator, LocalGenerator) and generator.is_tuned
        if self.tuned or (is_marked and not self._asks_for_examples):
            return Route(generator, TunedTemplate(style.name))
        own = tuple(each for target, each in self.examples if target in (None, style.name))
        shown = (own or style.examples)[: self._shots(generator)]
        return Route(generator, FewShotTemplate(style, shown))

    def signature(self, style_name: str | None) -> Signature:
        """This loads the local model of one style. Other styles' adapters count by their hash."""
        route, catalog = self.route(style_name or "formal"), self.options.catalog
        styles = [(each.description, each.guidance, each.examples, each.keep) for each in catalog]
        folders = dict.fromkeys(each.adapter for each in catalog if each.adapter)
        adapters = [Adapter(folder).revision for folder in folders if self.model == defaults.MODEL]
        revision = digest(repr(styles), repr(self.examples), adapters).hex()[:8]
        is_tuned = isinstance(route.template, TunedTemplate)
        shots = "tuned" if is_tuned else self._shots(route.generator)
        return Signature({"shots": shots, "prompts": revision}, route.generator.signature)

    @property
    def _asks_for_examples(self) -> bool:
        return self.shots is not None or bool(self.examples)

    def _shots(self, generator: Generator) -> int:
        usual = defaults.CHAT_SHOTS if generator.is_chat else defaults.COMPLETION_SHOTS
        return usual if self.shots is None else self.shots


def read_examples(rows: Rows) -> OwnExamples:
    table, found = as_table(rows), []
    for column in ("source", "rewrite"):
        table.require(column, "a table of examples")
    for row in table:
        try:
            example = Example.from_row(row)
            if not (example.source and example.rewrite):
                raise RowError("an example needs both a source and a rewrite; fill it in")
        except RowError as error:
            raise InputError(f"{row.place}: {error}") from None
        shown = Demonstration(example.source, example.rewrite, example.context, kind=example.kind)
        found.append((example.target_style, shown))
    return tuple(found)
