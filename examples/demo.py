"""Rewrite a few model-written examples with and without their context, and score the results."""

from pathlib import Path

from rich.console import Console
from rich.table import Table

from ctxrewrite import Rewriter, Scorer, read_table
from ctxrewrite.cli.progress import showing_progress

CONDITIONS = ["contextual", "non-contextual"]
METRICS = ["fit", "ctxquality"]


def described(row: dict) -> str:
    scores = "\n".join(f"{name} {row[name]:.2f}" for name in METRICS if row[name] is not None)
    return f"{row['rewrite'] or row['status']}\n\n{scores}"


def main() -> None:
    examples = read_table(Path(__file__).with_name("examples.jsonl"))
    with showing_progress() as on_progress:
        rewrites = Rewriter(on_progress=on_progress).rewrite(examples, condition=CONDITIONS)
        rows = Scorer(METRICS, precision="fast", on_progress=on_progress).score(rewrites)

    table = Table("context and source", *CONDITIONS, show_lines=True)
    for with_context, without in zip(rows[::2], rows[1::2], strict=True):
        given = f"{' '.join(without['context'])}\n> {without['source']}"
        table.add_row(
            f"{given}\n\nto {without['target_style']}", described(with_context), described(without)
        )
    Console(markup=False).print(table)


if __name__ == "__main__":
    main()
