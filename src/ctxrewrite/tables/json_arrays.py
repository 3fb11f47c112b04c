"""One JSON value that may not fit in memory."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import ijson

from ctxrewrite.errors import InputError, first_line
from ctxrewrite.tables.files import InputFile


def is_json_array(file: InputFile) -> bool:
    return next(filter(None, map(str.strip, file.pieces(longest=256))), "").startswith("[")


def items_of_array(file: InputFile) -> Iterator[Any]:
    return _parts(file, ijson.items, "item")


def members_of_object(file: InputFile) -> Iterator[tuple[str, Any]]:
    return _parts(file, ijson.kvitems, "")


def values_of(file: InputFile) -> Iterator[Any]:
    """Values that follow one another over any number of lines, as jq prints them."""
    return _parts(file, partial(ijson.items, multiple_values=True), "")


def _parts(file: InputFile, parse: Any, prefix: str) -> Iterator[Any]:
    line = 1

    def counted() -> Iterator[bytes]:
        nonlocal line
        for piece in file.in_utf8():
            yield piece
            line += piece.endswith(b"\n")

    try:
        yield from parse(ijson.from_iter(counted()), prefix, use_float=True)
    except (ijson.JSONError, UnicodeError, OverflowError) as error:
        raise InputError(
            f"{file.name}, line {line}: not valid JSON ({first_line(error)}); mend it, or put "
            "one object on each line"
        ) from None
