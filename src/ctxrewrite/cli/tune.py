"""`ctxrewrite tune` and `ctxrewrite export`"""

from typing import Annotated

from typer import Argument, Option

from ctxrewrite import defaults
from ctxrewrite.cli import options


def tune(
    table: Annotated[
        str, Argument(metavar="TABLE", help="Rows of source and rewrite, with any context.")
    ],
    output: Annotated[str, Option("--output", "-o", metavar="FOLDER", help="Where to save it.")],
    model: Annotated[
        str, Option(metavar="ID", help="An adapter to go on from, or a model to adapt.")
    ] = defaults.MODEL,
    name: Annotated[
        str | None, Option(help="Every row's style. [target_style, or the folder's name]")
    ] = None,
    styles: options.Styles = None,
    epochs: Annotated[
        int, Option(metavar="N", help="Passes over the pairs.")
    ] = defaults.TUNING_EPOCHS,
    learning_rate: Annotated[float, Option(help="At its peak.")] = defaults.LEARNING_RATE,
    seed: options.Seed = 0,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an earlier adapter.")] = False,
    columns: options.Columns = None,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = None,
    precision: options.Precision = "fast",
    device: options.Device = "auto",
    allow_pickle: options.AllowPickle = False,
) -> None:
    """Tune a rewriter on your own pairs. Run it again to resume."""
    import ctxrewrite
    from ctxrewrite.cli.display import say
    from ctxrewrite.cli.progress import showing_progress

    mapped = options.named_values("--column", columns)
    rows = ctxrewrite.read_table(table, columns=mapped, format=input_format, encoding=encoding)
    with showing_progress() as on_progress:
        tuning = ctxrewrite.tune(
            rows,
            output,
            model=model,
            name=name,
            styles=styles or (),
            epochs=epochs,
            learning_rate=learning_rate,
            seed=seed,
            overwrite=overwrite,
            precision=precision,
            device=device,
            allow_pickle=allow_pickle,
            on_progress=on_progress,
        )
    say(
        f"Tuned on {tuning.trained_on:,} pairs. On {tuning.held_out:,} held-out pairs, the loss "
        f"went from {tuning.loss_before:.2f} to {tuning.loss_after:.2f} nats a token."
    )
    option = "--to" if len(tuning.styles) == 1 else "--model"
    # A bare name could be taken for a built-in style.
    path = tuning.folder if len(tuning.folder.parts) > 1 else f"./{tuning.folder}"
    say(f"Saved an adapter for {', '.join(tuning.styles)}. Use it with {option} {path}")


def export(
    model: Annotated[
        str, Argument(metavar="MODEL", help=f"A tuned folder, a PEFT adapter, or {defaults.MODEL}.")
    ],
    output: Annotated[str, Option("--output", "-o", metavar="FOLDER", help="A new folder.")],
    dtype: Annotated[
        str, Option(metavar="NAME", help="bfloat16, float16, float32, or auto for the base's.")
    ] = "auto",
    allow_pickle: options.AllowPickle = False,
) -> None:
    """Merge an adapter into its model, for llama.cpp or vLLM."""
    from ctxrewrite import export_model
    from ctxrewrite.cli.display import say
    from ctxrewrite.cli.progress import showing_progress

    with showing_progress() as on_progress:
        folder = export_model(
            model, output, dtype=dtype, allow_pickle=allow_pickle, on_progress=on_progress
        )
    say(f"Saved the merged model in {folder}")
