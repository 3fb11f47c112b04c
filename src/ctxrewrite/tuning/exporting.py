"""Make an adapter and its base into one model, for llama.cpp, vLLM and the like."""

import os
import shutil
import tempfile
from pathlib import Path

from safetensors import SafetensorError

from ctxrewrite import defaults
from ctxrewrite.errors import ModelError, OutputError, SettingError, first_line, unknown_choice
from ctxrewrite.models.adapters import ADAPTER_SETTINGS, TUNING_FILE, locate_adapter
from ctxrewrite.models.hub import Checkpoint, locate
from ctxrewrite.progress import OnProgress, ignore_progress
from ctxrewrite.records import Kind
from ctxrewrite.rewriting.tuned_prompt import TunedTemplate
from ctxrewrite.tables.replacing import writing_to

_DTYPES = ("auto", "bfloat16", "float16", "float32")
_CARD = """\
# A rewriter tuned with ctxrewrite

`{base}` with an adapter merged into it.
The terms of that model and of the adapter's training data apply.

It continues this prompt, which has a line for each earlier turn, if any, and nothing around it:

```text
{prompt}
```

It writes a space and the rewrite, then its end token. Decode greedily. For a document, the context
is one line that begins `Text before:`. The chat template passes a message through unchanged.

Once it is served: `ctxrewrite rewrite --model NAME --base-url URL --tuned`.
"""


def export_model(
    model: str | os.PathLike[str],
    folder: str | os.PathLike[str],
    *,
    dtype: str = "auto",
    allow_pickle: bool = False,
    on_progress: OnProgress = ignore_progress,
) -> Path:
    """Merge an adapter into its base, and save a plain transformers model.

    Args:
        model: A PEFT adapter's folder or Hub id, or "ctxrewrite" for the default rewriter.
        folder: A new or empty folder, which is filled whole or not at all.
        dtype: Of the weights: bfloat16, float16, float32, or auto for the base's own.
        allow_pickle, on_progress: As for `Scorer`.

    Returns:
        The folder.

    Raises:
        ModelError: `model` is no adapter, or cannot be merged.
        OutputError: The folder is in use, or cannot be written.
        SettingError: `dtype` is unknown.
    """
    home = Path(folder).expanduser()
    if dtype not in _DTYPES:
        raise SettingError(unknown_choice("dtype", dtype, _DTYPES))
    if home.exists() and not (home.is_dir() and not any(home.iterdir())):
        raise OutputError(f"{home} exists already; choose a new folder")
    if not (adapter := locate_adapter(os.fspath(model))):
        raise ModelError(
            f"found no {ADAPTER_SETTINGS} in {model}; give a folder that `tune` made, "
            f"another PEFT adapter, or {defaults.MODEL}"
        )
    base = locate(adapter.base, on_progress, allow_pickle)
    is_tuned = (adapter.folder / TUNING_FILE).is_file()

    from ctxrewrite.models.merging import save_merged

    with writing_to(home), tempfile.TemporaryDirectory(dir=home.parent) as scratch:
        unfinished = Path(scratch, "model")
        try:
            save_merged(base, adapter, unfinished, dtype, takes_bare_prompts=is_tuned)
        except SafetensorError as error:
            raise OSError(first_line(error)) from None
        if is_tuned:
            shutil.copyfile(adapter.folder / TUNING_FILE, unfinished / TUNING_FILE)
            (unfinished / "README.md").write_text(_card(base), encoding="utf-8")
        if home.exists():
            home.rmdir()
        unfinished.rename(home)
    return home


def _card(base: Checkpoint) -> str:
    turns = "{an earlier turn}\n{the latest turn}"
    prompt = TunedTemplate("{style}").prompt("{text}", turns, Kind.CONVERSATION)
    return _CARD.format(base=base, prompt=prompt.text)
