"""The folder that tuning fills: a PEFT adapter that is also a style, and its record."""

import json
import os
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from ctxrewrite.errors import InputError, OutputError, first_line
from ctxrewrite.models.adapters import ADAPTER_SETTINGS, TUNING_FILE
from ctxrewrite.records import Row
from ctxrewrite.styles.style import STYLE_FILE, Style, read_style, style_toml
from ctxrewrite.tables import write_table
from ctxrewrite.tables.replacing import replace_text, writing_to

FORMAT_VERSION = 1
HELD_OUT_FILE = "held_out.jsonl"


@dataclass(frozen=True, slots=True)
class Tuning:
    """What `tune` made. A loss is in nats for each token of the held-out rewrites."""

    folder: Path
    styles: Sequence[str]
    """The names that the adapter was trained to know. With just one, the folder is that style."""
    trained_on: int
    held_out: int
    left_out: int
    """Rows that could not be used."""
    loss_before: float
    loss_after: float


@dataclass(frozen=True)
class TuningFolder:
    path: Path
    recipe: str
    """A hash of the pairs, the starting model and the settings. Only the same one resumes."""

    @property
    def checkpoint(self) -> Path:
        return self.path / f"{self.recipe}.checkpoint"

    def finished(self) -> Tuning | None:
        """The result, if this very recipe has run to its end here."""
        path = self.path / TUNING_FILE
        if not path.is_file():
            return None
        try:
            record = json.loads(path.read_bytes())
            is_ours = record.get("recipe") == self.recipe
            return Tuning(self.path, **record["result"]) if is_ours else None
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(
                f"cannot read {path} ({first_line(error)}); restore it, or pass --overwrite"
            ) from None

    def claim(self, overwrite: bool) -> None:
        """Other work in the folder is given up only if the user says so, and only at the end."""
        others = [path.name for path in self.path.glob("[!.]*") if path.stem != self.recipe]
        is_of_another_run = any(each.endswith((ADAPTER_SETTINGS, ".checkpoint")) for each in others)
        is_taken = is_of_another_run or (others and STYLE_FILE not in others)
        if is_taken and not (overwrite or self.checkpoint.exists()):
            held = "the work of other pairs or settings" if is_of_another_run else "other files"
            raise OutputError(
                f"{self.path} holds {held}; choose another folder, or pass --overwrite"
            )
        with writing_to(self.checkpoint):
            tempfile.TemporaryFile(dir=self.path).close()  # Fail now, not after the training.

    def save(
        self, save_adapter: Callable[[Path], None], result: Tuning, held_out: Sequence[Row]
    ) -> None:
        """The record comes last, so a run that is killed here resumes from its checkpoint."""
        with writing_to(self.checkpoint), tempfile.TemporaryDirectory(dir=self.path) as scratch:
            save_adapter(Path(scratch))
            for file in Path(scratch).iterdir():
                file.replace(self.path / file.name)
        write_table(held_out, self.path / HELD_OUT_FILE)
        figures = {name: value for name, value in asdict(result).items() if name != "folder"}
        record = {"format_version": FORMAT_VERSION, "recipe": self.recipe, "result": figures}
        replace_text(self.path / TUNING_FILE, json.dumps(record, indent=2) + "\n")
        for checkpoint in self.path.glob("*.checkpoint"):
            checkpoint.unlink()

    def save_style(self, style: Style) -> None:
        """Its paths are relative, so that the folder can be moved."""
        probe = style.probe and Path(os.path.relpath(style.probe, self.path.resolve()))
        with_adapter = replace(style, probe=probe, adapter=Path())
        replace_text(self.path / STYLE_FILE, style_toml(with_adapter))


def style_in(folder: Path) -> Style | None:
    return read_style(folder / STYLE_FILE) if (folder / STYLE_FILE).is_file() else None
