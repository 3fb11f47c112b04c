"""A table that is a folder of files."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ctxrewrite.errors import InputError, OutputError
from ctxrewrite.tables.compression import plain_name
from ctxrewrite.tables.formats import ENDINGS, Format

ROWS_IN_A_SHARD = 500_000
_OUR_SHARD = re.compile(r"part-\d{5}\.(jsonl|parquet|csv|tsv)")


def is_folder_name(name: str) -> bool:
    return name.endswith(("/", os.sep))


def shards_in(folder: str) -> list[str]:
    """In order of name. Spark and Ray mark their other files with a leading `.` or `_`."""
    found = [
        str(path)
        for path in sorted(Path(folder).iterdir())
        if ENDINGS.get(plain_name(path.name).suffix) not in (None, Format.XLSX)
        and not path.name.startswith((".", "_"))
        and not path.name.endswith((".meta.json", ".partial.jsonl"))
    ]
    if not found:
        raise InputError(f"{folder} is a folder with no table in it; name a file")
    return found


def shard_name(number: int, extension: str) -> str:
    return f"part-{number:05}.{extension}"


def check_replaceable(folder: Path) -> None:
    if folder.exists() and not (
        folder.is_dir() and all(_OUR_SHARD.fullmatch(path.name) for path in folder.iterdir())
    ):
        raise OutputError(f"{folder} holds more than an earlier run's shards; choose another -o")


@contextmanager
def replacing_folder(folder: Path) -> Iterator[Path]:
    """An empty folder that takes the place of `folder` only once it is whole."""
    draft, old = (folder.with_name(f".{folder.name}.{os.getpid()}.{end}") for end in ("tmp", "old"))
    try:
        draft.mkdir(parents=True)
        yield draft
        if folder.exists():
            folder.rename(old)
        draft.rename(folder)
        shutil.rmtree(old, ignore_errors=True)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
