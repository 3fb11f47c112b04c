"""Options that several commands share."""

from collections.abc import Sequence
from typing import Annotated

from typer import Argument, Option

from ctxrewrite.errors import SettingError

Output = Annotated[
    str,
    Option("--output", "-o", metavar="FILE", help="A .jsonl, .csv, .tsv or .parquet; - is stdout."),
]
Columns = Annotated[
    list[str] | None,
    Option("--column", metavar="OURS=YOURS", help="Map your header, as in source=Utterance."),
]
Scores = Annotated[str, Argument(metavar="TABLE", help="Scored rows; - is stdin.")]
MetricColumns = Annotated[
    str | None, Option(metavar="A,B", help="Columns of scores, or sets. [every known metric]")
]
LowerIsBetter = Annotated[
    str | None, Option(metavar="A,B", help="Columns from other tools in which lower is better.")
]
Judgments = Annotated[
    str | None, Option(metavar="TABLE", help="Raters' choices, as `study export` writes them.")
]
InputFormat = Annotated[
    str | None, Option(metavar="FORMAT", help="jsonl, csv, tsv, parquet or xlsx; for stdin.")
]
OutputFormat = Annotated[
    str | None, Option(metavar="FORMAT", help="jsonl, csv, tsv or parquet; for stdout.")
]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="If not UTF-8, UTF-16 or Windows-1252.")
]
To = Annotated[
    str | None,
    Option(metavar="STYLE", help="The target style or its folder; overrides target_style."),
]
Styles = Annotated[
    list[str] | None,
    Option("--style", metavar="FOLDER", help="A style of your own that target_style may name."),
]
StyleModels = Annotated[
    list[str] | None,
    Option(
        "--style-model",
        metavar="ID[=LABELS]",
        help="A classifier in place of the judge, or `paper`. Several are averaged.",
    ),
]
ContextWindow = Annotated[
    int | None, Option(metavar="N", help="Use only the last N turns or sentences of context.")
]
Precision = Annotated[str, Option(metavar="NAME", help="exact (float32) or fast.")]
Device = Annotated[str, Option(metavar="NAME", help="auto, cpu, cuda, cuda:N or mps.")]
Ray = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run a table on a Ray cluster, or on `local`.")
]
Seed = Annotated[int, Option(metavar="N", help="For every random choice.")]
AllowPickle = Annotated[
    bool, Option("--allow-pickle", help="Load pickled weights, which can run code.")
]


def named_values(option: str, given: Sequence[str] | None) -> dict[str, str]:
    """Read a repeated `NAME=VALUE` option."""
    values: dict[str, str] = {}
    for item in given or ():
        name, _, value = item.partition("=")
        if not (name and value):
            raise SettingError(f"{option} {item}: give a name and a value with = between them")
        if name in values:
            raise SettingError(f"{option} names {name!r} twice; give each name once")
        values[name] = value
    return values
