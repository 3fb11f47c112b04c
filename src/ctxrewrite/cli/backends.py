"""The options that choose a model, which `rewrite`, `serve` and `doctor` share."""

from typing import Annotated

from typer import Option

from ctxrewrite import defaults

Model = Annotated[
    str | None,
    Option(metavar="ID", help=f"A Hub id, folder, adapter or server's model. [{defaults.MODEL}]"),
]
Candidates = Annotated[
    int | None,
    Option(
        metavar="N",
        help=f"The most to try until one passes the checks; 1 checks nothing. "
        f"[{defaults.CANDIDATES}, or 1 for several conditions]",
    ),
]
Tuned = Annotated[
    bool, Option("--tuned", help="The server's model was tuned by `ctxrewrite tune`.")
]
Withhold = Annotated[bool, Option("--withhold", help="Give no text for a rewrite that is not ok.")]
