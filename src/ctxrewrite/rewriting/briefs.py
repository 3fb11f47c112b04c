"""Find the style that a row names, and the examples to show for it."""

from copy import copy

from ctxrewrite.errors import InputError, RowError
from ctxrewrite.records import Example, digest
from ctxrewrite.rewriting.prompts import Brief
from ctxrewrite.styles.catalog import Catalog
from ctxrewrite.styles.style import Demonstration
from ctxrewrite.tables import Rows, as_table


class Briefs:
    def __init__(self, catalog: Catalog, own_examples: Rows) -> None:
        self._catalog = catalog
        self._own = _read_examples(own_examples)

    def among(self, catalog: Catalog) -> "Briefs":
        """The same examples of the user's, with other styles."""
        other = copy(self)
        other._catalog = catalog
        return other

    @property
    def revision(self) -> str:
        """A hash of all that the styles and examples can put into a prompt."""
        styles = [(style.description, style.guidance, style.examples) for style in self._catalog]
        return digest(repr(styles), repr(self._own)).hex()[:8]

    def brief(self, style_name: str | None, shots: int) -> Brief:
        """A user's examples for a style, or for any style, take the place of its own."""
        if style_name is None:
            raise RowError("'target_style' is empty; fill it in, or name one style with --to")
        if (style := self._catalog.get(style_name)) is None:
            raise RowError(self._catalog.unknown(style_name))
        own = tuple(example for target, example in self._own if target in (None, style.name))
        return Brief(style, (own or style.examples)[:shots])


def _read_examples(rows: Rows) -> list[tuple[str | None, Demonstration]]:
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
    return found
