"""The options of a model's server, declared once for every command that can use one."""

import inspect
import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from ctxrewrite import defaults
from ctxrewrite.errors import SettingError

if TYPE_CHECKING:
    from ctxrewrite.llm.endpoint import Endpoint

_Command = Callable[..., None]


@dataclass(frozen=True, kw_only=True)
class ServerOptions:
    base_url: Annotated[
        str | None,
        Option(metavar="URL", help="A named model's OpenAI-compatible server; or OPENAI_BASE_URL."),
    ] = None
    local: Annotated[bool, Option("--local", help="Run here even if OPENAI_BASE_URL is set.")] = (
        False
    )
    completion: Annotated[
        bool, Option("--completion", help="The server's model is a base model.")
    ] = False
    max_tokens: Annotated[
        int | None,
        Option(metavar="N", help="A server's limit for each reply, with its thinking. [as needed]"),
    ] = None
    reasoning_effort: Annotated[
        str | None,
        Option(metavar="LEVEL", help="For a server's thinking model, such as none or low."),
    ] = None
    extra_body: Annotated[
        str | None,
        Option(metavar="JSON", help="More fields for each request; null takes one away."),
    ] = None
    headers: Annotated[
        list[str] | None,
        Option(
            "--header", metavar="NAME=VALUE", help="For each request; ${NAME} reads a variable."
        ),
    ] = None
    api_key_env: Annotated[
        str | None,
        Option(metavar="NAME", help="The variable with the server's key. [OPENAI_API_KEY]"),
    ] = None
    concurrency: Annotated[int, Option(metavar="N", help="Requests to the server at once.")] = (
        defaults.CONCURRENCY
    )
    retries: Annotated[int, Option(metavar="N", help="Further tries of a failed request.")] = (
        defaults.RETRIES
    )
    timeout: Annotated[float, Option(metavar="SECONDS", help="For each request to the server.")] = (
        defaults.TIMEOUT
    )

    def model(
        self, name: str | None, *, option: str = "--model", cache: bool = False
    ) -> "str | Endpoint":
        """The model that `option` named.

        A variable that was set for another program must not send text away, so it needs a `name`.
        """
        from ctxrewrite.llm.backends import model_named

        def refusal(setting: str) -> str:
            needless = setting.replace("_", "-").replace("headers", "header")
            return f"--{needless} is for a server; add --base-url and {option}"

        server = self._of_a_request()
        if self.base_url and (self.local or not name):
            raise SettingError(f"--base-url needs the server's model in {option}, and no --local")
        has_address = self.base_url or os.environ.get("OPENAI_BASE_URL")
        if is_served := bool(name and has_address and not self.local):
            rest = ("base_url", "completion", "concurrency", "retries", "timeout")
            server |= {each: getattr(self, each) for each in rest} | {"cache": cache}
        return model_named(name or defaults.MODEL, server, is_served=is_served, refusal=refusal)

    def _of_a_request(self) -> dict[str, Any]:
        """Those that were given."""
        settings = {
            "max_tokens": self.max_tokens,
            "reasoning_effort": self.reasoning_effort,
            "extra_body": None if self.extra_body is None else _json_object(self.extra_body),
            "headers": dict(map(_header, self.headers)) if self.headers else None,
            "api_key_env": self.api_key_env,
        }
        return {name: value for name, value in settings.items() if value is not None}


def with_server_options(**fixed: Any) -> Callable[[_Command], _Command]:
    """Show typer each field of a command's keyword `server` as an option, but for those `fixed`."""
    fields = inspect.signature(ServerOptions).parameters
    offered = [each for name, each in fields.items() if name not in fixed]

    def decorate(command: _Command) -> _Command:
        @wraps(command)
        def run(**given: Any) -> None:
            server = ServerOptions(**{each.name: given.pop(each.name) for each in offered}, **fixed)
            command(server=server, **given)

        own = inspect.signature(command).parameters.values()
        shown = [one for each in own for one in (offered if each.name == "server" else [each])]
        run.__signature__ = inspect.Signature(shown)  # type: ignore[attr-defined]
        return run

    return decorate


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
