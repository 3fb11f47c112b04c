"""The routes."""

from functools import partial
from pathlib import Path

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles

from ctxrewrite import defaults
from ctxrewrite.errors import CtxRewriteError, InputError, require_at_least
from ctxrewrite.llm.endpoint import Endpoint
from ctxrewrite.metrics.scorer import Scorer
from ctxrewrite.rewriting.rewriter import Rewriter
from ctxrewrite.rewriting.verification import FLOORS, STYLE_FLOORS
from ctxrewrite.styles.catalog import Catalog
from ctxrewrite.version import __version__
from ctxrewrite.web import bodies
from ctxrewrite.web.batching import Batcher
from ctxrewrite.web.guards import Guard, error_reply, unless_permitted
from ctxrewrite.web.problems import PROBLEMS, word_errors
from ctxrewrite.web.readiness import Readiness
from ctxrewrite.web.rewrites import manner_of, rewrite_together
from ctxrewrite.web.waiting import result_for

MAX_BODY_BYTES = 256_000
_STATIC = Path(__file__).with_name("static")
# This only describes the token in the schema. `Guard` enforces it, before a body is read.
_TOKEN = HTTPBearer(auto_error=False, description="CTXREWRITE_TOKEN, if the server has one.")


def create_app(
    rewriter: Rewriter,
    scorer: Scorer,
    *,
    token: str | None = None,
    queue: int = defaults.QUEUE,
    deadline: float = defaults.DEADLINE,
) -> FastAPI:
    """Make the HTTP service, with its playground. This loads the scorer's models.

    Args:
        rewriter, scorer: Serve `/v1/rewrite` and `/v1/score`.
        token: What callers must send as a bearer. With none, only loopback host names are served.
        queue: How many requests may wait.
        deadline: The seconds that each may take, with its wait.

    Returns:
        An ASGI app, to run or to mount.

    Raises:
        SettingError: `queue` or `deadline` is under 1, or a setting of the other two cannot work.
        InputError, ModelError: A style's folder or a model cannot be used.
    """
    require_at_least(1, queue=queue, deadline=deadline)
    # FastAPI's own docs pages load from a CDN, so only /openapi.json is served.
    app = FastAPI(title="ctxrewrite", version=__version__, docs_url=None, redoc_url=None)
    app.add_middleware(
        Guard, max_body_bytes=MAX_BODY_BYTES, screen=partial(unless_permitted, token)
    )
    app.mount("/static", StaticFiles(directory=_STATIC))
    word_errors(app)
    v1 = APIRouter(prefix="/v1", dependencies=[Depends(_TOKEN)])
    endpoint = rewriter.model if isinstance(rewriter.model, Endpoint) else None
    rewriting = Batcher(queue, endpoint.concurrency if endpoint else 1)
    scoring = Batcher(queue)  # Its own, so that a slow rewrite holds up no score.
    readiness = Readiness(rewriting, endpoint, deadline)
    catalog, signatures = Catalog(rewriter.styles), scorer.signatures
    is_checked = rewriter.stream([]).search.is_checked

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(_STATIC / "index.html")

    @app.get("/health")
    async def health() -> dict[str, str | int]:
        """Whether the process is alive. `/ready` says whether it can rewrite."""
        waiting = rewriting.waiting + scoring.waiting
        return {"status": "ok", "version": __version__, "waiting": waiting}

    @app.get("/ready", responses={503: PROBLEMS[503]}, response_model=dict[str, str])
    async def ready() -> object:
        """Whether a rewrite could be made now."""
        obstacle = await readiness.obstacle()
        return error_reply(503, obstacle) if obstacle else {"status": "ready"}

    @v1.get("/styles")
    async def styles() -> dict[str, str]:
        """Each style's name and description."""
        return {style.name: style.description for style in catalog}

    @v1.get("/settings")
    async def settings() -> bodies.Settings:
        """What a client needs to bound its requests, and to explain the replies."""
        return bodies.Settings(
            checked=is_checked,
            deadline=deadline,
            limits=bodies.LIMITS,
            floors=FLOORS,
            style_floors=STYLE_FLOORS,
        )

    not_ok = {"model": bodies.RewriteReply, "description": "There is no rewrite to rely on."}

    @v1.post("/rewrite", responses=PROBLEMS | {422: not_ok})
    async def rewrite(
        asked: bodies.RewriteRequest, request: Request, response: Response
    ) -> bodies.RewriteReply:
        """Rewrite one text. Only a rewrite whose status is `ok` comes with HTTP 200."""
        if (asked.alternatives or 1) > 1 and not is_checked:
            raise InputError("alternatives must pass checks, and this server makes none; ask for 1")
        # A local model is fastest on one large batch. With a server, a slow reply would hold up
        # the rest of its batch, so each request goes alone.
        key = object() if endpoint else manner_of(asked)
        work = rewriting.submit(key, partial(rewrite_together, rewriter), [asked])
        (reply,) = await result_for(request, work, deadline)
        if isinstance(reply, CtxRewriteError):
            raise reply
        response.status_code = 200 if reply.ok else 422
        return reply

    @v1.post(
        "/score",
        responses=PROBLEMS | {422: {"description": "Never sent."}},
        response_model_exclude_unset=True,
    )
    async def score(asked: bodies.ScoreRequest, request: Request) -> bodies.ScoreReply:
        """Score rewrites by the metrics that the server was started with."""
        work = scoring.submit("score", scorer.score, [row.model_dump() for row in asked.rows])
        scored = [
            bodies.ScoredRow(
                **given.model_dump(include={"id"}, exclude_unset=True),
                scores={name: row.get(name) for name in signatures},
                flags=row["flags"],
            )
            for given, row in zip(
                asked.rows, await result_for(request, work, deadline), strict=True
            )
        ]
        return bodies.ScoreReply(rows=scored, signatures=signatures)

    app.include_router(v1)
    return app
