"""Line-aligned text files: line n of every file belongs to example n."""

import os
from collections.abc import Iterator, Mapping, Sequence

from ctxrewrite.errors import InputError
from ctxrewrite.records import PlacedRow, Row
from ctxrewrite.tables.files import InputFile
from ctxrewrite.tables.table import Table

_Path = str | os.PathLike[str]


def read_aligned(
    systems: Mapping[str, _Path],
    *,
    source: _Path | None = None,
    context: _Path | None = None,
    references: Sequence[_Path] = (),
    encoding: str | None = None,
) -> Table:
    """Open text files in which line n belongs to example n. Blank lines keep their place.

    Args:
        systems: Each system's name, and the file of its rewrites.
        source, context: A file each.
        references: A file for each set of references.
        encoding: As for `read_table`.

    Returns:
        A table as from `read_table`, with a row for each line and system. Ids are line numbers.

    Raises:
        InputError: There is no system, a file cannot be read, or their numbers of lines differ.
        SettingError: The encoding is unknown.
    """

    def opened(path: _Path) -> InputFile:
        return InputFile(os.fspath(path), encoding)

    if not systems:
        raise InputError("there is nothing to score; add --system NAME=FILE")
    outputs = {name: opened(path) for name, path in systems.items()}
    given = {"context": context, "source": source}
    shared = {column: opened(path) for column, path in given.items() if path is not None}
    reference_files = [opened(path) for path in references]
    files = [*shared.values(), *reference_files, *outputs.values()]

    def open_rows() -> Iterator[PlacedRow]:
        for number, lines in enumerate(zip(*map(InputFile.lines, files), strict=True), start=1):
            text = {file: line.rstrip("\n") for file, line in zip(files, lines, strict=True)}
            example: Row = {"id": str(number)}
            example |= {column: text[file] for column, file in shared.items()}
            if reference_files:
                example["reference"] = [text[file] for file in reference_files]
            for name, file in outputs.items():
                cells = example | {"system": name, "rewrite": text[file]}
                yield PlacedRow(cells, f"{file.name}, line {number}")

    columns = ("id", *shared, *(["reference"] if references else []), "system", "rewrite")
    row_count = _common_line_count(files) * len(outputs)
    return Table("the input", columns, row_count, open_rows, paths=[file.path for file in files])


def _common_line_count(files: Sequence[InputFile]) -> int:
    counts = {file.name: sum(1 for _ in file.lines()) for file in files}
    if len(set(counts.values())) > 1:
        listed = ", ".join(f"{name} has {count}" for name, count in counts.items())
        raise InputError(
            f"the files differ in their number of lines ({listed}); give each example one line "
            "in every file, a blank one where there is no text"
        )
    return counts[files[0].name]
