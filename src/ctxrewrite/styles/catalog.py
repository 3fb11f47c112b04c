"""The styles that a run knows: the built-in ones, and a user's folders."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from ctxrewrite.errors import SettingError, unknown_choice
from ctxrewrite.styles.style import STYLE_FILE, Style, read_style

BUILT_IN = Path(__file__).with_name("data")
BUILT_IN_NAMES = frozenset(path.stem for path in BUILT_IN.glob("*.toml"))
_PATH = re.compile(r"\A(?:[.~]*[/\\]|\w:\\)")


class Catalog:
    """Never changes once it is made. Of styles with one name, the last folder's counts."""

    def __init__(self, folders: Iterable[str | os.PathLike[str]] = ()) -> None:
        if folders and isinstance(folders, str | os.PathLike):
            raise SettingError(f"`styles` is a list of folders; give [{os.fspath(folders)!r}]")
        self.folders = [Path(folder).expanduser().absolute() for folder in folders]
        own = (read_style(folder / STYLE_FILE) for folder in self.folders)
        self._styles = {style.name: style for style in (*_built_in_styles(), *own)}

    def __iter__(self) -> Iterator[Style]:
        return iter(self._styles.values())

    def get(self, name: str | None) -> Style | None:
        """Several words describe a style. One unknown word is more likely a slip."""
        if name and name not in self._styles and len(name.split()) > 1 and not _PATH.search(name):
            return Style(name, task="described", description=name)
        return self._styles.get(name or "")

    def folder_for(self, name_or_folder: str | os.PathLike[str]) -> Path | None:
        """The folder that `--to` means, if any. A known name goes before a folder of that name."""
        given = os.fspath(name_or_folder)
        is_known = given.strip().lower() in self._styles
        folder = os.path.expanduser(given)  # noqa: PTH111 - any text may come, even too long a name
        return Path(folder) if not is_known and os.path.isdir(folder) else None  # noqa: PTH112

    def name_for(self, name_or_folder: str | os.PathLike[str]) -> str:
        """The `target_style` that `--to` means, even an unknown one."""
        if self.folder_for(name_or_folder):
            return self.resolve(name_or_folder).name
        return os.fspath(name_or_folder).strip().lower()

    def resolve(self, name_or_folder: str | os.PathLike[str]) -> Style:
        """The style that `--to` means. Raises `SettingError` if there is none."""
        if folder := self.folder_for(name_or_folder):
            return read_style(folder / STYLE_FILE)
        if style := self.get(self.name_for(name_or_folder)):
            return style
        raise SettingError(self.unknown(os.fspath(name_or_folder)))

    def unknown(self, name: str) -> str:
        return f"{unknown_choice('style', name, self._styles)}, or give a folder or a few words"


@cache
def _built_in_styles() -> list[Style]:
    return [read_style(path) for path in sorted(BUILT_IN.glob("*.toml"))]
