"""Which format a path stands for."""

import re
from enum import StrEnum

from ctxrewrite.errors import SettingError
from ctxrewrite.records import parse_choice
from ctxrewrite.tables.compression import plain_name

STANDARD_STREAM = "-"


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    TSV = "tsv"
    PARQUET = "parquet"
    XLSX = "xlsx"


ENDINGS = {f".{each}": each for each in Format} | {
    ".ndjson": Format.JSONL,
    ".json": Format.JSONL,
    ".tab": Format.TSV,
}


def split_sheet(path: str) -> tuple[str, str | None]:
    """`book.xlsx#Scores` names a file and one of its sheets."""
    named = re.fullmatch(r"(.+\.xlsx)#([^/\\]+)", path, re.IGNORECASE)
    return (named[1], named[2]) if named else (path, None)


def format_of(path: str, named: str | None) -> Format:
    if named:
        return parse_choice(Format, named, SettingError)
    if path == STANDARD_STREAM:
        return Format.JSONL
    if found := ENDINGS.get(plain_name(split_sheet(path)[0]).suffix):
        return found
    raise SettingError(f"{path}: a table's name must end in one of {', '.join(ENDINGS)}")
