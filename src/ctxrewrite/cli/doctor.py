"""`ctxrewrite doctor`"""

import re
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, echo

from ctxrewrite import defaults
from ctxrewrite.cli import backends, exits, options
from ctxrewrite.cli.servers import ServerOptions, with_server_options
from ctxrewrite.version import __version__

if TYPE_CHECKING:
    from ctxrewrite.doctor.checkup import Checkup, NeededModel


@with_server_options(concurrency=1, retries=0)
def doctor(
    *,
    settings: Annotated[
        str | None, Argument(metavar="[FILE]", help="An experiment's .toml file of settings.")
    ] = None,
    fetch: Annotated[bool, Option("--fetch", help="Download the models that are missing.")] = False,
    metrics: Annotated[
        str | None, Option(metavar="A,B", help="The job scores with these metrics and sets.")
    ] = None,
    to: Annotated[
        str | None, Option(metavar="STYLE", help="The job rewrites into this style.")
    ] = None,
    model: backends.Model = None,
    candidates: backends.Candidates = None,
    styles: options.Styles = None,
    also: Annotated[
        list[str] | None, Option(metavar="ID", help="A further model that the job needs.")
    ] = None,
    server: ServerOptions,
    device: options.Device = "auto",
    allow_pickle: options.AllowPickle = False,
) -> None:
    """Show this machine and a job's models, and try its server.

    With no job named, that is rewriting and scoring with the defaults.
    """
    from ctxrewrite import Rewriter, Scorer, diagnose
    from ctxrewrite.cli.progress import showing_progress

    generator = server.model(model)
    rewrites = bool(to or model) or candidates is not None
    is_unnamed = not (rewrites or metrics or settings)
    jobs: list[Rewriter | Scorer | str] = [settings] if settings else []
    if rewrites or is_unnamed:
        jobs.append(Rewriter(generator, candidates=candidates, styles=styles or ()))
    if metrics or is_unnamed:
        jobs.append(Scorer(metrics or defaults.METRICS, styles=styles or ()))
    with showing_progress() as on_progress:
        checkup = diagnose(
            *jobs,
            to=to,
            models=also or (),
            fetch=fetch,
            device=device,
            allow_pickle=allow_pickle,
            on_progress=on_progress,
        )
    _show(checkup)
    for fault in checkup.faults:
        echo(f"error: {fault}", err=True)
    if checkup.faults:
        raise Exit(exits.ERROR)


def _show(checkup: "Checkup") -> None:
    from ctxrewrite.cli.display import show_grid

    machine = checkup.machine
    echo(f"ctxrewrite {__version__}, {machine.software}")
    echo(f"Device: {machine.device}, with {_size(machine.free_memory)} of memory free")
    echo(f"Number formats: {', '.join(machine.number_formats)}; rewriting uses {machine.writes_in}")
    echo(f"Model cache: {checkup.cache}, with {_size(checkup.free_disk)} of disk free")
    if checkup.models:
        echo()
        lines = [["model", "for", "state"], *map(_cells, checkup.models)]
        show_grid(lines, numbers=False, stderr=False)
        echo()
    if checkup.bytes_to_download:
        echo(f"The job would download {_size(checkup.bytes_to_download)}; --fetch does so now.")
    for trial in checkup.trials:
        if not trial.fault:
            echo(f"Server: {trial.model} answered in {trial.seconds:.1f} s: {trial.reply!r}")


def _cells(model: "NeededModel") -> list[str]:
    size = model.bytes_to_download
    state = "not usable" if model.fault else f"{_size(size)} to download" if size else "on disk"
    short_name = re.sub(r"(@[0-9a-f]{8})[0-9a-f]{32}$", r"\1", model.name)
    return [short_name, ", ".join(model.uses), state]


def _size(count: int) -> str:
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{count / 1e6:.1f} MB"
