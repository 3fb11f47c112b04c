"""Make a style of a user's own: a folder that `rewrite` and `score` both accept."""

import os
from dataclasses import dataclass
from pathlib import Path

from ctxrewrite.errors import OutputError, SettingError
from ctxrewrite.models.adapters import ADAPTER_SETTINGS
from ctxrewrite.models.pool import Models, Precision
from ctxrewrite.probes.cards import card
from ctxrewrite.probes.fitting import Quality, fit_style_probe
from ctxrewrite.progress import OnProgress, ignore_progress
from ctxrewrite.records import digest, parse_choice
from ctxrewrite.styles.labels import TrainingSet, read_training_set
from ctxrewrite.styles.style import STYLE_FILE, Style, style_toml
from ctxrewrite.tables import Rows, as_table
from ctxrewrite.tables.replacing import replacing

_EXAMPLES = 10
_QUOTED_TEXTS = 4
_LONGEST_EXAMPLE = 240


@dataclass(frozen=True, slots=True)
class FittedStyle:
    name: str
    folder: Path
    quality: Quality


def fit_style(
    rows: Rows,
    folder: str | os.PathLike[str],
    *,
    name: str | None = None,
    description: str | None = None,
    label: str | None = None,
    ignore_case: bool = False,
    overwrite: bool = False,
    precision: str = Precision.EXACT,
    device: str = "auto",
    on_progress: OnProgress = ignore_progress,
) -> FittedStyle:
    """Make a style of your own, with a probe that measures it.

    Args:
        rows: Of `text` and `label`, or pairs of `source` and `rewrite`.
        folder: Gets `style.toml`, the probe and its card. It is then a value for `to`.
        name: By default the folder's.
        description: Completes "Paraphrase it so that it is ...".
        label: The label that marks the style, if that is not its name, 1, true or yes.
        ignore_case: Learn each text in lower case too, so that capitals do not pass for style.
        overwrite: Write even into a folder that is not empty.
        precision, device, on_progress: As for `Scorer`.

    Returns:
        The style's `name` and `folder`, and its `quality` on held-out texts, such as `accuracy`.

    Raises:
        InputError: A column is absent, the labels cannot be used, or one has under 5 texts.
        OutputError: The folder is in use, or cannot be written.
        SettingError, ModelError: `label`, another setting or the encoder cannot work.
    """
    home = Path(folder).expanduser()
    if home.exists() and not (home.is_dir() and (overwrite or not any(home.iterdir()))):
        raise OutputError(f"{home} exists already; choose another folder, or pass --overwrite")
    name = (name or home.resolve().name).strip().lower()
    table = as_table(rows)
    training_set = read_training_set(table, name, label)
    models = Models(device, parse_choice(Precision, precision, SettingError), False, on_progress)
    probe, quality = fit_style_probe(
        training_set.samples, training_set.labels, models, not ignore_case
    )

    style = Style(
        name,
        task=name,
        description=description or f'in the "{name}" style',
        guidance="" if training_set.pairs else _guidance(training_set),
        examples=tuple(sorted(training_set.pairs, key=lambda p: _preference(p.source))[:_EXAMPLES]),
        probe=Path("probe.safetensors"),
        label=training_set.target,
        adapter=Path() if (home / ADAPTER_SETTINGS).is_file() else None,
    )
    about = {
        "Data": f"{Path(table.name).name}, whose terms apply to this folder.",
        "Limits": "English only. It knows the style only as against the other texts of its data.",
    }
    files = {
        "probe.safetensors": probe.to_bytes(),
        "README.md": card(name, probe, quality, about).encode(),
        STYLE_FILE: style_toml(style).encode(),
    }
    for file, content in files.items():
        with replacing(home / file) as out:
            out.write(content)
    return FittedStyle(name, home, quality)


def _guidance(training_set: TrainingSet) -> str:
    """With no pairs to show, the prompt quotes texts that are in the style."""
    target = training_set.labels.index(training_set.target)
    best = sorted(
        training_set.samples, key=lambda s: (-round(s.shares[target], 1), _preference(s.text))
    )
    quoted = " ".join(f'"{sample.text}"' for sample in best[:_QUOTED_TEXTS])
    return f"Imitate the voice of these texts, but not their content: {quoted}"


def _preference(text: str) -> tuple[bool, bytes]:
    """Short texts first, and otherwise an order that favours no part of the file."""
    return len(text) > _LONGEST_EXAMPLE, digest(text)
