"""Open a table file of any format."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ctxrewrite.errors import InputError
from ctxrewrite.records import PlacedRow
from ctxrewrite.tables.columns import ColumnMap
from ctxrewrite.tables.delimited import read_delimited
from ctxrewrite.tables.files import InputFile
from ctxrewrite.tables.formats import Format, format_of
from ctxrewrite.tables.jsonl import read_jsonl
from ctxrewrite.tables.shards import shards_in
from ctxrewrite.tables.survey import Survey
from ctxrewrite.tables.table import Table


def read_table(
    path: str | os.PathLike[str],
    *,
    columns: Mapping[str, str] | None = None,
    format: str | None = None,
    encoding: str | None = None,
    extra_columns: Iterable[str] = (),
) -> Table:
    """Open a table. It is read through once, so that a fault of the whole file shows early.

    Args:
        path: JSON Lines, a JSON array, CSV, TSV, Parquet or xlsx, or a folder of shards. `-` is
            standard input.
        columns: Our names mapped to the file's, as in `{"source": "Utterance"}`.
        format: `jsonl`, `csv`, `tsv`, `parquet` or `xlsx`; by default the name's ending tells.
        encoding: Of text that is not UTF-8, UTF-16 or Windows-1252.
        extra_columns: Further names to treat like ours: matched in any letter case, and mappable.

    Returns:
        An iterable of dicts with `columns` and `row_count`, which reads the file on each pass.

    Raises:
        InputError: The file cannot be read, has no rows, or lacks a column that is mapped.
        SettingError: The format, the encoding or a key of `columns` is unknown.
    """
    name, column_map = os.fspath(path), ColumnMap(columns or {}, extra_columns)
    files = [
        (InputFile(each, encoding), format_of(each, format))
        for each in (shards_in(name) if Path(name).is_dir() else [name])
    ]
    name = name if Path(name).is_dir() else files[0][0].name

    def open_raw_rows() -> Iterator[PlacedRow]:
        return (row for file, kind in files for row in raw_rows(file, kind, column_map))

    survey = Survey(open_raw_rows())
    if not survey.row_count:
        raise InputError(f"{name} has no rows; check that it is the right file")
    column_map.check(survey.columns, name)
    return Table(
        name,
        tuple(column_map.apply(PlacedRow(survey.columns, name))),
        survey.row_count,
        lambda: map(column_map.apply, map(survey.settled, open_raw_rows())),
        _arrow_types(*files[0]),
        [Path(name)] if Path(name).is_dir() else [files[0][0].path],
    )


def _arrow_types(file: InputFile, file_format: Format) -> dict[str, Any]:
    if file_format is not Format.PARQUET:
        return {}
    from ctxrewrite.tables.parquet import types_lost_in_json

    return types_lost_in_json(file)


def raw_rows(file: InputFile, file_format: Format, columns: ColumnMap) -> Iterator[PlacedRow]:
    """The rows under the file's own headers. `columns` only helps to find those."""
    # pyarrow and openpyxl are slow to import, so only their own formats pay for them.
    match file_format:
        case Format.JSONL:
            return read_jsonl(file, columns)
        case Format.CSV | Format.TSV:
            return read_delimited(file, "," if file_format is Format.CSV else "\t", columns)
        case Format.PARQUET:
            from ctxrewrite.tables.parquet import read_parquet

            return read_parquet(file)
        case Format.XLSX:
            from ctxrewrite.tables.xlsx import read_xlsx

            return read_xlsx(file, columns)
