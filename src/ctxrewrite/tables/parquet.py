"""Parquet."""

import base64
from collections.abc import Iterator, Mapping, Sequence
from datetime import time
from itertools import count, islice
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from ctxrewrite.errors import InputError, first_line
from ctxrewrite.records import PlacedRow, Row
from ctxrewrite.tables.files import InputFile
from ctxrewrite.tables.jsonl import to_json

_BATCH_ROWS = 4096
_DOES_NOT_FIT = (pa.ArrowException, OverflowError, ValueError, TypeError, KeyError)


def read_parquet(file: InputFile) -> Iterator[PlacedRow]:
    numbers = count(1)
    try:
        with pq.ParquetFile(file.path) as parquet:
            for batch in parquet.iter_batches(_BATCH_ROWS):
                for cells in batch.to_pylist():
                    present = {name: None if cell != cell else cell for name, cell in cells.items()}
                    yield PlacedRow(present, f"{file.name}, row {next(numbers)}")
    except (pa.ArrowException, OSError) as error:
        raise InputError(
            f"{file.name} is not readable as Parquet ({first_line(error)}); export it again"
        ) from None


def types_lost_in_json(file: InputFile) -> dict[str, Any]:
    """The columns, such as dates and bytes, that `column_types` must be told about to restore."""
    return {
        field.name: field.type
        for field in pq.read_schema(file.path)
        if _is_lost_in_json(field.type)
    }


def column_types(
    rows: Iterator[Row], columns: Sequence[str], known_types: Mapping[str, Any]
) -> dict[str, Any]:
    """A pass of its own, since any row may change a column's type. None stands for text."""
    types: dict[str, Any] = dict.fromkeys(columns, pa.null())
    for batch in _batches(rows, columns):
        types = {name: _widened(types[name], batch[name], known_types.get(name)) for name in types}
    return types


def write_parquet(rows: Iterator[Row], types: Mapping[str, Any], out: IO[bytes]) -> None:
    schema = pa.schema({name: kind or pa.string() for name, kind in types.items()})
    with pq.ParquetWriter(out, schema) as writer:
        for batch in _batches(rows, list(types)):
            arrays = [_array(batch[name], kind) for name, kind in types.items()]
            writer.write_batch(pa.record_batch(arrays, schema=schema))


def _batches(rows: Iterator[Row], columns: Sequence[str]) -> Iterator[dict[str, list[Any]]]:
    while batch := list(islice(rows, _BATCH_ROWS)):
        yield {name: [row.get(name) for row in batch] for name in columns}


def _widened(so_far: Any, cells: list[Any], known: Any) -> Any:
    """A type for the earlier cells and these, or None if only text can hold them all."""
    shapes = {type(cell) for cell in cells if cell is not None}
    # Arrow would take a string among lists for a list of its characters.
    if so_far is None or (len(shapes) > 1 and shapes != {int, float}):
        return None
    try:
        found = (_restored(cells, known) if known else pa.array(cells)).type
        both = [pa.schema({"cell": kind}) for kind in (so_far, found)]
        widened = pa.unify_schemas(both, promote_options="permissive").field("cell").type
    except _DOES_NOT_FIT:
        return None
    return None if "struct<>" in str(widened) else widened  # Parquet has no empty struct.


def _array(cells: list[Any], kind: Any) -> Any:
    if kind is None:
        return pa.array([None if cell is None else _as_text(cell) for cell in cells], pa.string())
    return _restored(cells, kind) if _is_lost_in_json(kind) else pa.array(cells, kind)


def _is_lost_in_json(kind: Any) -> bool:
    tests = (pa.types.is_temporal, pa.types.is_decimal, pa.types.is_map, _is_bytes)
    inner = (kind.field(n).type for n in range(kind.num_fields))
    return any(test(kind) for test in tests) or any(map(_is_lost_in_json, inner))


def _is_bytes(kind: Any) -> bool:
    tests = (pa.types.is_binary, pa.types.is_large_binary, pa.types.is_fixed_size_binary)
    return any(test(kind) for test in (*tests, pa.types.is_binary_view))


def _restored(cells: list[Any], kind: Any) -> Any:
    return pa.array([_value_of(cell, kind) for cell in cells], kind)


def _value_of(cell: Any, kind: Any) -> Any:
    """Undo `to_json`, at any depth: a data set's audio is bytes within a struct."""
    if cell is None or not _is_lost_in_json(kind):
        return cell
    if pa.types.is_struct(kind):
        return {field.name: _value_of(cell[field.name], field.type) for field in kind}
    if pa.types.is_map(kind):
        return [(_value_of(k, kind.key_type), _value_of(v, kind.item_type)) for k, v in cell]
    if kind.num_fields:
        return [_value_of(item, kind.value_type) for item in cell]
    if _is_bytes(kind):
        return base64.b64decode(cell, validate=True)
    return time.fromisoformat(cell) if pa.types.is_time(kind) else pa.scalar(cell).cast(kind)


def _as_text(cell: Any) -> bytes:
    return (cell if isinstance(cell, str) else to_json(cell)).encode(errors="backslashreplace")
