"""The options that choose a model, which `rewrite`, `serve` and `doctor` share."""

import json
import os
import re
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from ctxrewrite import defaults
from ctxrewrite.errors import SettingError

if TYPE_CHECKING:
    from ctxrewrite.llm.endpoint import Endpoint

Model = Annotated[
    str | None,
    Option(metavar="ID", help=f"A Hub id, folder, adapter or server's model. [{defaults.MODEL}]"),
]
BaseUrl = Annotated[
    str | None,
    Option(metavar="URL", help="An OpenAI-compatible server; or set OPENAI_BASE_URL with --model."),
]
Local = Annotated[bool, Option("--local", help="Run here even if OPENAI_BASE_URL is set.")]
Completion = Annotated[bool, Option("--completion", help="The server's model is a base model.")]
MaxTokens = Annotated[
    int | None,
    Option(metavar="N", help="A server's limit for each reply, with its thinking. [as needed]"),
]
ReasoningEffort = Annotated[
    str | None, Option(metavar="LEVEL", help="For a server's thinking model, such as none or low.")
]
ExtraBody = Annotated[
    str | None, Option(metavar="JSON", help="More fields for each request; null takes one away.")
]
Headers = Annotated[
    list[str] | None,
    Option("--header", metavar="NAME=VALUE", help="For each request; ${NAME} reads a variable."),
]
ApiKeyEnv = Annotated[
    str | None, Option(metavar="NAME", help="The variable with the server's key. [OPENAI_API_KEY]")
]
Concurrency = Annotated[int, Option(metavar="N", help="Requests to the server at once.")]
Retries = Annotated[int, Option(metavar="N", help="Further tries of a failed request.")]
Timeout = Annotated[float, Option(metavar="SECONDS", help="For each request to the server.")]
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


def chosen_model(
    model: str | None,
    base_url: str | None,
    *,
    local: bool,
    max_tokens: int | None,
    reasoning_effort: str | None,
    extra_body: str | None,
    headers: list[str] | None,
    api_key_env: str | None,
    option: str = "--model",
    **others: Any,
) -> "str | Endpoint":
    """A variable that was set for another program must not send text away, so it needs --model.

    Messages call that `option`. `others` go to `Endpoint` as they are.
    """
    of_a_request: dict[str, Any] = {
        "max_tokens": max_tokens,
        "reasoning_effort": reasoning_effort,
        "extra_body": None if extra_body is None else _json_object(extra_body),
        "headers": dict(map(_header, headers)) if headers else None,
        "api_key_env": api_key_env,
    }
    if base_url and (local or not model):
        raise SettingError(f"--base-url needs the server's model in {option}, and no --local")
    if local or not model or not (base_url or os.environ.get("OPENAI_BASE_URL")):
        if given := [name for name, value in of_a_request.items() if value is not None]:
            needless = given[0].replace("_", "-").replace("headers", "header")
            raise SettingError(f"--{needless} is for a server; add --base-url and {option}")
        return model or defaults.MODEL

    from ctxrewrite.llm.endpoint import Endpoint

    return Endpoint(model, base_url, **of_a_request, **others)


def _json_object(given: str) -> dict[str, Any]:
    """Its error does not quote it, since it may hold a key."""
    with suppress(ValueError, RecursionError):
        if isinstance(fields := json.loads(given), dict):
            return fields
    raise SettingError("""--extra-body is not a JSON object; write it like '{"top_p": 0.9}'""")


def _header(given: str) -> tuple[str, str]:
    """curl's `Name: value` does too."""
    if not (parts := re.fullmatch(r"([^\s:=]+)[:=](.*)", given, re.DOTALL)):
        raise SettingError("--header needs a name and a value; write it like X-Title=my-app")
    return parts[1], parts[2].strip()
