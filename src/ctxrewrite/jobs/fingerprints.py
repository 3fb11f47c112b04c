"""Whether earlier work still stands: it does while its fingerprint is the same.

A resumed run and an experiment's steps both ask here.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

from ctxrewrite.errors import ModelError
from ctxrewrite.models.adapters import Adapter
from ctxrewrite.records import Row
from ctxrewrite.styles.style import STYLE_FILE, read_style
from ctxrewrite.tables.jsonl import to_line
from ctxrewrite.version import __version__

_MOST_BYTES_TO_HASH = 1 << 20
# Not the whole folder, since people write a model's results into it.
_OF_A_MODEL = ("*.safetensors", "*.bin", "*.model", "*.jinja", "*config.json", "tokenizer.json")


def fingerprint(settings: object, *, rows: Iterable[Row] = (), files: Iterable[Path] = ()) -> str:
    """A hash of this release, some JSON `settings`, input `rows`, and `files` or folders."""
    about = {"version": __version__, "settings": settings, "files": list(_stamps(files))}
    hashed = hashlib.blake2b(to_line(about), digest_size=6)
    for row in rows:
        hashed.update(to_line(row))
    return hashed.hexdigest()


def files_behind(options: Any) -> list[Path]:
    """The user's own models and styles that a dataclass, such as a `Scorer`, names.

    They can change while their names do not. Nothing is loaded.
    """
    found = []
    for value in (getattr(options, f.name) for f in fields(options) if "model" in f.name):
        for model in value if isinstance(value, list | tuple) else [value]:
            if isinstance(model, str | os.PathLike):
                found += _model_files(os.fspath(model))
    for folder in getattr(options, "styles", ()):
        style = read_style(path := Path(folder).expanduser() / STYLE_FILE)
        named = (getattr(style, each.name) for each in fields(style))
        found += [path, *(value for value in named if isinstance(value, Path))]
        found += _base_files(style.adapter) if style.adapter else []
    return found


def _model_files(name: str) -> list[Path]:
    """A classifier's name may go on with `=LABELS`."""
    folders = {Path(each).expanduser() for each in (name, name.partition("=")[0])}
    return sorted(path for each in folders for path in (*_files_in(each), *_base_files(each)))


def _base_files(folder: Path) -> list[Path]:
    """An adapter's results also change with the model that it adapts."""
    try:
        return _files_in(Path(Adapter(folder).base).expanduser())
    except ModelError:  # It is no adapter, or loading it will say what is wrong.
        return []


def _files_in(model: Path) -> list[Path]:
    return sorted(path for kind in _OF_A_MODEL for path in model.glob(kind))


def _stamps(paths: Iterable[Path]) -> Iterator[list[object]]:
    """A small file is known by its content. A corpus or weights would take too long to read."""
    for path in paths:
        for file in filter(Path.is_file, (path, *sorted(path.rglob("*")))):
            if (stat := file.stat()).st_size > _MOST_BYTES_TO_HASH:
                yield [file.name, stat.st_size, stat.st_mtime_ns]
            else:
                yield [file.name, hashlib.blake2b(file.read_bytes()).hexdigest()]
