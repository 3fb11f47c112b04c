"""The site on which raters take part in a study. Its pages are plain forms."""

import hmac
import io
from collections.abc import Mapping, Sequence
from typing import Annotated, Any
from urllib.parse import parse_qsl

from fastapi import Depends, FastAPI, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.exceptions import HTTPException

from ctxrewrite.errors import CtxRewriteError, SettingError
from ctxrewrite.records import digest
from ctxrewrite.study import prolific
from ctxrewrite.study.questions import QUESTIONS, TESTED
from ctxrewrite.study.rating import Answers, Finished, Outcome, Rater, RatingQueue
from ctxrewrite.study.study import Study
from ctxrewrite.tables.delimited import write_delimited
from ctxrewrite.tables.judgments import JUDGMENT_COLUMNS, Choice, Dimension
from ctxrewrite.web.guards import Guard

_MAX_BODY_BYTES = 16_000
_COOKIE_SECONDS = 90 * 24 * 3600
_NOT_FOUND = HTTPException(404, "This link is not valid. Check that you copied all of it.")
_ALREADY_BEGUN = HTTPException(
    409,
    "This participant id has already begun. Go on in the browser that you used, or ask the "
    "researcher for your own link.",
)
_TEMPLATES = Environment(
    loader=PackageLoader("ctxrewrite.web"), autoescape=True, undefined=StrictUndefined
)


async def _form(request: Request) -> dict[str, str]:
    return dict(parse_qsl((await request.body()).decode(errors="replace")))


_Form = Annotated[dict[str, str], Depends(_form)]


class _TurnedAwayError(Exception):
    """Someone who cannot take part, with what to tell them."""

    def __init__(self, status: int, message: str, from_prolific: bool) -> None:
        self.status, self.message, self.from_prolific = status, message, from_prolific


def create_rating_site(study: Study) -> FastAPI:
    """The site as an ASGI app. Every page needs a secret link, so any host name is served."""
    app = FastAPI(openapi_url=None)
    app.add_middleware(Guard, max_body_bytes=_MAX_BODY_BYTES)
    app.mount("/static", StaticFiles(packages=[("ctxrewrite.web", "static")]))
    queue = RatingQueue(study)
    _add_joining(app, study, queue)
    _add_rating(app, study, queue)
    _add_owning(app, study)

    @app.exception_handler(HTTPException)
    def refused(_: Request, error: HTTPException) -> Response:
        message = (_NOT_FOUND if error.status_code == 404 else error).detail
        return _page("message", error.status_code, message=message, onward=None)

    @app.exception_handler(_TurnedAwayError)
    def turned_away(_: Request, error: _TurnedAwayError) -> Response:
        return _page("turned_away", error.status, error=error)

    @app.exception_handler(CtxRewriteError)
    def unsaved(*_: object) -> Response:
        message = (
            "Nothing was saved, because of a fault on our side. Reload this page to try again."
        )
        return _page("message", 503, message=message, onward=None)

    return app


def _add_joining(app: FastAPI, study: Study, queue: RatingQueue) -> None:
    cookie = f"rater-{digest(study.settings.invitation).hex()}"  # Studies may share a host.

    def entering(token: str) -> Response:
        response = _redirect(f"/rate/{token}")
        response.set_cookie(cookie, token, _COOKIE_SECONDS, httponly=True)
        return response

    def screened(request: Request, invitation: str) -> tuple[str | None, str | None]:
        """A returning rater's token, and the link's id. Nobody consents only to be refused."""
        _require(invitation, study.settings.invitation)
        name, token = prolific.participant_in(request.query_params), request.cookies.get(cookie)
        known, namesake = queue.rater_with(token), queue.rater_named(name)
        for rater in filter(None, (known, namesake)):
            _admit(rater)
        if known and name in (None, known.name):
            return token, name
        if name is not None and not prolific.is_id(name):
            message = "The participant id in this link is not valid. Please tell the researcher."
            raise _TurnedAwayError(400, message, from_prolific=True)
        if namesake:
            raise _ALREADY_BEGUN
        if not queue.has_room():
            message = "This study is full: every pair has been rated or is being rated."
            raise _TurnedAwayError(409, message, from_prolific=bool(name))
        return None, name

    @app.get("/join/{invitation}")
    def welcome(request: Request, invitation: str) -> Response:
        token, name = screened(request, invitation)
        if token:
            return entering(token)
        return _page(
            "welcome", study=study.settings, has_test=bool(study.trials), from_prolific=bool(name)
        )

    @app.post("/join/{invitation}")
    def join(request: Request, invitation: str, form: _Form) -> Response:
        token, name = screened(request, invitation)
        if not token and form.get("consent") != "yes":
            raise HTTPException(400, "To take part, go back and tick the box to consent.")
        if token := token or queue.enrol(name):
            return entering(token)
        raise _ALREADY_BEGUN

    @app.get("/resume/{token}")
    def offer_to_resume(token: str) -> Response:
        """The owner hands this link out, and a look at it must not take a pair."""
        return _page("resume", rater=_admit(queue.rater_with(token)))

    @app.post("/resume/{token}")
    def resume(token: str) -> Response:
        _admit(queue.rater_with(token))
        return entering(token)


def _add_rating(app: FastAPI, study: Study, queue: RatingQueue) -> None:
    def rater_with(token: str) -> str:
        return _admit(queue.rater_with(token)).name

    @app.get("/rate/{token}")
    def next_step(token: str, failed: str | None = None) -> Response:
        rater = _admit(queue.rater_with(token))
        step = queue.next_step(rater.name)
        codes = {
            Outcome.FINISHED: study.settings.completion_code,
            Outcome.SCREENED_OUT: study.settings.screen_out_code,
        }
        code = codes.get(step.outcome) if isinstance(step, Finished) else None
        shown = {"step": step, "rater": rater, "code": code, "has_failed": failed is not None}
        return _page(type(step).__name__.lower(), 200, here=f"/rate/{token}", **shown)

    @app.get("/rate/{token}/test")
    @app.get("/rate/{token}/pairs/{number}")
    def reopened(token: str) -> Response:
        rater_with(token)
        return _redirect(f"/rate/{token}")

    @app.post("/rate/{token}/test")
    def take_test(token: str, form: _Form) -> Response:
        rater, task = rater_with(token), form.get("task", "")
        if task not in study.trials:
            raise _NOT_FOUND
        if queue.has_taken_test(rater, task):
            message = "You have already taken this test, and only the first answers count."
            return _page("message", 409, message=message, onward=f"/rate/{token}")
        answers = [_answers(form, TESTED, f"{n}-") for n in range(len(study.trials[task]))]
        return _redirect(f"/rate/{token}" + "?failed" * (not queue.take_test(rater, task, answers)))

    @app.post("/rate/{token}/pairs/{number}")
    def answer(token: str, number: int, form: _Form) -> Response:
        rater = rater_with(token)
        if number not in study.pairs:
            raise _NOT_FOUND
        if "skip" in form:
            queue.skip(rater, number)
        elif not queue.answer(rater, number, _answers(form, list(Dimension))):
            message = (
                "Those answers were not saved: you have already answered that pair, perhaps in "
                "another tab, or it is no longer held for you."
            )
            return _page("message", 409, message=message, onward=f"/rate/{token}")
        return _redirect(f"/rate/{token}")


def _add_owning(app: FastAPI, study: Study) -> None:
    @app.get("/owner/{token}")
    def progress(token: str) -> Response:
        _require(token, study.settings.owner_token)
        return _page("owner", 200, study=study.settings, **study.progress())

    @app.post("/owner/{token}")
    def exclude_or_reinstate(token: str, form: _Form) -> Response:
        _require(token, study.settings.owner_token)
        try:
            if "reinstate" in form:
                study.reinstate(form["reinstate"])
            else:
                study.exclude(form.get("exclude", ""))
        except SettingError:
            raise HTTPException(400, "This study has no such rater.") from None
        return _redirect(f"/owner/{token}")

    @app.get("/owner/{token}/judgments.csv")
    def judgments(token: str) -> Response:
        _require(token, study.settings.owner_token)
        text = io.StringIO()
        write_delimited(study.judgments(), JUDGMENT_COLUMNS, text, ",")
        return Response(
            text.getvalue(), media_type="text/csv", headers={"Cache-Control": "no-store"}
        )


def _admit(rater: Rater | None) -> Rater:
    if rater is None:
        raise _NOT_FOUND
    if rater.is_excluded:
        message = (
            "The researcher has ended your part in this study. Ask them if you have questions."
        )
        raise HTTPException(403, message)
    return rater


def _answers(form: Mapping[str, str], asked: Sequence[Dimension], prefix: str = "") -> Answers:
    try:
        return {dimension: Choice(form[prefix + dimension]) for dimension in asked}
    except (KeyError, ValueError):
        raise HTTPException(400, "Go back and answer every question.") from None


def _require(given: str, secret: str) -> None:
    if not hmac.compare_digest(given.encode(), secret.encode()):
        raise _NOT_FOUND


def _page(name: str, status: int = 200, **shown: Any) -> Response:
    text = _TEMPLATES.get_template(f"{name}.html").render(
        shown, prolific=prolific, questions=QUESTIONS, tested=TESTED
    )
    return HTMLResponse(text, status, {"Cache-Control": "no-store"})


def _redirect(path: str) -> Response:
    return RedirectResponse(path, 303)
