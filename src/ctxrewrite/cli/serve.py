"""`ctxrewrite serve`"""

import os
from dataclasses import replace
from typing import Annotated, Any

from typer import Option

from ctxrewrite import defaults
from ctxrewrite.cli import backends, options
from ctxrewrite.cli.servers import ServerOptions, with_server_options
from ctxrewrite.errors import missing_extra, require_at_least


@with_server_options()
def serve(
    *,
    host: Annotated[
        str, Option(help="Any other than loopback needs a secret in CTXREWRITE_TOKEN.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N")] = 8000,
    queue: Annotated[int, Option(metavar="N", help="Requests that may wait.")] = defaults.QUEUE,
    deadline: Annotated[
        float, Option(metavar="SECONDS", help="For a whole request, with its wait in the queue.")
    ] = defaults.DEADLINE,
    metrics: Annotated[str, Option(metavar="A,B", help="For /v1/score.")] = "ctxquality",
    model: backends.Model = None,
    candidates: backends.Candidates = None,
    withhold: backends.Withhold = False,
    styles: options.Styles = None,
    tuned: backends.Tuned = False,
    server: ServerOptions,
    precision: options.Precision = "fast",
    device: options.Device = "auto",
    allow_pickle: options.AllowPickle = False,
) -> None:
    """Serve rewriting and scoring over HTTP, with a page to try them on."""
    from ctxrewrite import Rewriter, Scorer
    from ctxrewrite.cli.display import say
    from ctxrewrite.cli.progress import showing_progress

    try:
        from ctxrewrite.web.listening import address_of, reserve, server_for
        from ctxrewrite.web.service import create_app
    except ImportError as error:
        raise missing_extra("serve", "serving") from error

    require_at_least(1, queue=queue, deadline=deadline)  # Before the models take minutes to load.
    token = os.environ.get("CTXREWRITE_TOKEN") or None
    generator = server.model(model)
    with reserve(host, port, token) as listener:
        with showing_progress() as on_progress:
            shared: dict[str, Any] = {
                "styles": styles or (),
                "precision": precision,
                "device": device,
                "allow_pickle": allow_pickle,
            }
            rewriter = Rewriter(
                generator, candidates=candidates, withhold=withhold, tuned=tuned, **shared
            )
            scorer = Scorer(metrics, **shared)
            # Loading through copies keeps the bar out of the requests that follow.
            say(replace(rewriter, on_progress=on_progress).signature())
            _ = replace(scorer, on_progress=on_progress).signatures
        app = create_app(rewriter, scorer, token=token, queue=queue, deadline=deadline)
        say(f"Serving on {address_of(listener)}")
        server_for(app).run([listener])
