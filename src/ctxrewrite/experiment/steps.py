"""A run's folder, and the record in it of what each file was made from."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ctxrewrite.errors import InputError
from ctxrewrite.tables.replacing import replace_text
from ctxrewrite.version import __version__

FORMAT_VERSION = 1
RECORD = "run.json"


class Steps:
    def __init__(self, folder: Path, settings: dict[str, Any]) -> None:
        self.folder = folder
        self.made: list[str] = []
        self.reused: list[str] = []
        self._settings = settings
        self._records = _read_records(folder / RECORD)

    def make(self, name: str, key: str, write: Callable[[Path], dict[str, Any]]) -> Path:
        """Call `write` unless the file stands from inputs whose fingerprint was also `key`.

        It returns what to record. With `to_retry` in that, the next run calls it again.
        """
        path = self.folder / name
        record = self._records.get(name, {})
        if path.exists() and record.get("key") == key and not record.get("to_retry"):
            self.reused.append(name)
            return path
        self._records.pop(name, None)
        self._save()  # If the run dies now, no record vouches for a file that has changed.
        self._records[name] = {"key": key, **write(path)}
        self._save()
        self.made.append(name)
        return path

    def record_of(self, path: Path) -> dict[str, Any]:
        return self._records[path.relative_to(self.folder).as_posix()]

    def _save(self) -> None:
        about = {"format_version": FORMAT_VERSION, "version": __version__}
        record = about | {"settings": self._settings, "files": self._records}
        replace_text(self.folder / RECORD, json.dumps(record, indent=2) + "\n")


def _read_records(path: Path) -> dict[str, dict[str, Any]]:
    if not path.exists():
        return {}
    try:
        held = json.loads(path.read_bytes())
        if held["format_version"] > FORMAT_VERSION:
            raise InputError(f"{path} comes from a newer ctxrewrite; upgrade to read it")
        return {name: dict(record) for name, record in held["files"].items()}
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"{path} is damaged or not ctxrewrite's; restore or delete it") from None
