"""Train an adapter on a user's pairs."""

import logging
import math
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from safetensors import SafetensorError

from ctxrewrite import defaults
from ctxrewrite.errors import ModelError, OutputError, SettingError, first_line, require_at_least
from ctxrewrite.models.adapters import locate_adapter
from ctxrewrite.models.batches import raise_if_out_of_memory
from ctxrewrite.models.hub import locate
from ctxrewrite.models.pool import Precision
from ctxrewrite.progress import OnProgress, Progress, ignore_progress
from ctxrewrite.records import digest, parse_choice
from ctxrewrite.styles.catalog import Catalog
from ctxrewrite.styles.style import Style
from ctxrewrite.tables import Rows, as_table
from ctxrewrite.tuning.folder import Tuning, TuningFolder, style_in
from ctxrewrite.tuning.pairs import Pairs, read_pairs

if TYPE_CHECKING:
    from ctxrewrite.models.lora import LoraTrainer

log = logging.getLogger(__name__)

_LONGEST_PAIR_TOKENS = 512  # Memory grows with a batch's longest pair.


def tune(
    rows: Rows,
    folder: str | os.PathLike[str],
    *,
    model: str | os.PathLike[str] = defaults.MODEL,
    name: str | None = None,
    styles: Sequence[str | os.PathLike[str]] = (),
    epochs: int = defaults.TUNING_EPOCHS,
    learning_rate: float = defaults.LEARNING_RATE,
    seed: int = 0,
    overwrite: bool = False,
    precision: str = Precision.FAST,
    device: str = "auto",
    allow_pickle: bool = False,
    on_progress: OnProgress = ignore_progress,
) -> Tuning:
    """Train a LoRA adapter on pairs. The same call again resumes a run that was stopped.

    Args:
        rows: With `source` and `rewrite`, and any of `context`, `kind` and `target_style`.
        folder: Where the adapter goes. If the pairs have one style, it is that style's folder too.
            A style that is there already, as from `fit_style`, gains the adapter.
        model: An adapter to go on from, or a language model to put a new one on.
        name: The style of every row. By default their `target_style`, or else the folder's style
            or name.
        styles: Folders of your own styles, which rows can then name in `target_style`.
        epochs, learning_rate, seed: Passes over the pairs, AdamW's peak rate, and the run's seed.
        overwrite: Train even if the folder holds an adapter, or another unfinished run.
        precision: Of the frozen layers: `fast`, or `exact` for float32.
        device, allow_pickle, on_progress: As for `Scorer`.

    Returns:
        The `folder` and its `styles`, how many rows were `trained_on`, `held_out` and `left_out`,
        and the held-out `loss_before` and `loss_after`, in nats a token.

    Raises:
        InputError: The table lacks a column, or has too few usable pairs.
        OutputError: The folder holds other work, or cannot be written.
        SettingError, ModelError: A setting or the model cannot work.
    """
    require_at_least(1, epochs=epochs)
    if not 0 < learning_rate < 1:
        raise SettingError(f"learning rate is {learning_rate}; give one between 0 and 1")
    is_fast = parse_choice(Precision, precision, SettingError) is Precision.FAST
    home, table = Path(folder).expanduser(), as_table(rows)
    present = style_in(home)
    table = table.with_cells(target_style=name) if name else table
    pairs = read_pairs(table, present.name if present else home.resolve().name.strip().lower())
    style = _style_to_save(pairs.style_names, present, Catalog(styles))

    start = locate_adapter(os.fspath(model))
    base = locate(start.base if start else os.fspath(model), on_progress, allow_pickle)
    texts = [pair.texts for pair in pairs.usable]
    recipe = digest(texts, base.revision, start and start.revision, epochs, learning_rate, seed)
    output = TuningFolder(home, recipe.hex())
    if overwrite or not (result := output.finished()):
        output.claim(overwrite)

        from ctxrewrite.models.lora import LoraTrainer

        with _faults_in_our_words(output.checkpoint):
            trainer = LoraTrainer(base, start, device, is_fast, seed)
            result = _train(trainer, pairs, epochs, learning_rate, output, on_progress)
    if style:
        output.save_style(style)
    return result


def _style_to_save(names: Sequence[str], present: Style | None, catalog: Catalog) -> Style | None:
    """An adapter of several styles is no style itself, so each must be known from elsewhere."""
    if present:
        if list(names) != [present.name]:
            raise OutputError(
                f"the folder holds the style {present.name!r}, and the pairs are of "
                f"{', '.join(names)}; choose another folder, or pass --name {present.name}"
            )
        return present
    if len(names) == 1:
        return catalog.get(names[0]) or Style(names[0], names[0], f'in the "{names[0]}" style')
    if unknown := [name for name in names if not catalog.get(name)]:
        raise SettingError(
            f"the pairs have {len(names)} styles, of which {unknown[0]!r} is unknown; give its "
            "folder with --style, or make them all one style with --name"
        )
    return None


def _train(
    trainer: "LoraTrainer",
    pairs: Pairs,
    epochs: int,
    rate: float,
    output: TuningFolder,
    on_progress: OnProgress,
) -> Tuning:
    encoded = {pair: trainer.encode(*pair.texts) for pair in pairs.usable}
    pairs = pairs.that_fit(lambda p: len(encoded[p]) <= min(trainer.limit, _LONGEST_PAIR_TOKENS))
    seen, unseen = pairs.split()
    training, held_out = [encoded[p] for p in seen], [encoded[p] for p in unseen]
    if output.checkpoint.exists():
        log.warning("Resuming from %s.", output.checkpoint)

    rows = epochs * len(training)
    before = trainer.mean_loss(held_out)
    for done, batches, loss in trainer.train(training, epochs, rate, output.checkpoint):
        if not math.isfinite(loss):
            output.checkpoint.unlink(missing_ok=True)
            raise ModelError(f"the loss became {loss}; lower --learning-rate")
        on_progress(Progress("Tuning", rows * done // batches, rows))
    after = trainer.mean_loss(held_out)
    if after >= before:
        log.warning("The held-out loss did not fall; add pairs, or lower --epochs.")

    counts = len(seen), len(unseen), len(pairs.faults)
    result = Tuning(output.path, pairs.style_names, *counts, before, after)
    output.save(trainer.save, result, [pair.as_a_test for pair in unseen])
    return result


@contextmanager
def _faults_in_our_words(checkpoint: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, SafetensorError) as error:
        raise OutputError(
            f"cannot go on from {checkpoint} ({first_line(error)}); check the free space, "
            "or delete that file to begin again"
        ) from None
    except RuntimeError as error:
        raise_if_out_of_memory(error)
        raise
