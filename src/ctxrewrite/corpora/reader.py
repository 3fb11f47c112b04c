"""One pass over a corpus: its files, and the records in them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ctxrewrite.corpora.turns import Skips, Thread
from ctxrewrite.errors import InputError
from ctxrewrite.records import Kind, PlacedRow
from ctxrewrite.tables.columns import ColumnMap, folded
from ctxrewrite.tables.compression import plain_name
from ctxrewrite.tables.files import InputFile
from ctxrewrite.tables.formats import ENDINGS, Format, format_of
from ctxrewrite.tables.reading import raw_rows

TABLE_FILES = r".*\.(jsonl?|csv|tsv|parquet)"


@dataclass(frozen=True)
class CorpusReader:
    files: Iterator[InputFile]
    skips: Skips
    context_size: int
    columns: Mapping[str, str] = field(default_factory=dict)
    """The user's names for a format's columns."""
    subreddits: Sequence[str] = ()

    def records(self, file: InputFile, **needed: Sequence[str]) -> Iterator[PlacedRow]:
        """Rows with lower-case headers, and each of `needed` taken from the first name it has.

        A row that cannot be read, or that lacks one of those, is counted and left out.
        """
        spellings = {
            ours: [folded(self.columns[ours])] if ours in self.columns else names
            for ours, names in needed.items()
        }
        known = ColumnMap({}, [name for names in spellings.values() for name in names])
        for raw in self._readable_rows(file, known):
            cells = {folded(header): cell for header, cell in raw.items()}
            found = {
                ours: next((name for name in names if name in cells), None)
                for ours, names in spellings.items()
            }
            if raw.problem:
                self.skips.fault(f"{raw.place}: {raw.problem}")
            elif lacking := [ours for ours, name in found.items() if name is None]:
                lack = (
                    f"{raw.place} has no {spellings[lacking[0]][0]!r} (it has {', '.join(raw)}); "
                    f"check --format, or name yours with --column {lacking[0]}=NAME"
                )
                self.skips.fault(lack)
            else:
                others = {name: cell for name, cell in cells.items() if name not in found.values()}
                yield PlacedRow(others | {o: cells[n] for o, n in found.items() if n}, raw.place)

    def _readable_rows(self, file: InputFile, known: ColumnMap) -> Iterator[PlacedRow]:
        """A stray or damaged file is counted, and the corpus's other files go on."""
        try:
            kind = format_of(file.name, None) if is_table(file) else Format.JSONL
            yield from raw_rows(file, kind, known)
        except InputError as error:
            self.skips.fault(str(error))

    def text(self, cell: object, place: str) -> str:
        """A cell that is no text is counted, and stands as a deleted turn."""
        try:
            if isinstance(cell, str | int | float | None):
                return ("" if cell is None else str(cell)).encode().decode()
        except UnicodeError:
            pass
        self.skips.fault(f"{place}: a cell is not valid text; mend it, or name the --encoding")
        return ""

    def whole_text(self, file: InputFile) -> str:
        """One bad file among thousands is counted, like a bad row."""
        try:
            return file.read_text()
        except InputError as error:
            self.skips.fault(str(error))
            return ""


@dataclass(frozen=True, slots=True)
class CorpusFormat:
    read: Callable[[CorpusReader], Iterator[Thread]]
    kind: Kind
    files: str
    """A pattern for the lower-case names of its files in a folder or archive."""
    columns: tuple[str, ...] = ("text",)
    """What `--column` can rename."""


def is_table(file: InputFile) -> bool:
    return plain_name(file.name).suffix in ENDINGS
