"""One server's address and credentials, and the HTTP requests to it."""

import json
import logging
import os
import re
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

import httpx2

from ctxrewrite.errors import SettingError, first_line
from ctxrewrite.llm import secrets
from ctxrewrite.llm.responses import Fault, Remedy, Response
from ctxrewrite.version import __version__

_OPENAI = "https://api.openai.com/v1"
_SHORTEST_REAL_KEY = 16
_ROUTE = re.compile(r"(/chat)?/completions$")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_OPENAI_HEADERS = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}

THREAD_NAME = "ctxrewrite-endpoint"
# The library logs each request's whole address, whose query may hold a key.
logging.getLogger("httpx2").addFilter(lambda line: not str(line.threadName).startswith(THREAD_NAME))


class Connection:
    def __init__(
        self,
        base_url: str | None,
        key: str | None,
        key_variable: str | None,
        headers: Mapping[str, str],
        other_secrets: Iterable[str],
    ) -> None:
        self._url = _parsed(base_url or os.environ.get("OPENAI_BASE_URL") or _OPENAI)
        self.address = secrets.public_url(self._url.geturl())
        self.key_variable = key_variable or "OPENAI_API_KEY"
        key = (key or os.environ.get(self.key_variable, "")).strip()
        if key_variable and not key:  # The name is not quoted, since it may be the key itself.
            raise SettingError("the variable that should hold the key is not set; check its name")
        variables = secrets.variables_in(headers.values())
        own = {name: secrets.filled_in(value, variables).strip() for name, value in headers.items()}
        named = secrets.secrets_in(own | dict(parse_qsl(self._url.query)))
        password = unquote(self._url.password or "")
        self._secrets = {key, password, *variables.values(), *named, *other_secrets}
        # A redirect to another host loses the Authorization header, but would keep any other.
        self._client = httpx2.Client(
            headers=_all_headers(key, own),
            follow_redirects=not own,
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=None),
        )

    def post(self, route: str, body: Mapping[str, Any], timeout: float) -> Response | Fault:
        """The timeout is for the whole reply. A socket's own starts again with every byte."""
        url = self._url._replace(path=self._url.path + route).geturl()
        ends, content = time.monotonic() + timeout, bytearray()
        try:
            with self._client.stream("POST", url, content=json.dumps(body), timeout=timeout) as got:
                for piece in got.iter_bytes():
                    if time.monotonic() > ends:
                        raise httpx2.ReadTimeout("")
                    content += piece
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
            return Fault(f"cannot be reached ({first_line(error)})", Remedy.SERVER, can_retry=True)
        except httpx2.TimeoutException:
            return Fault("did not answer in time", Remedy.TIMEOUT, can_retry=True)
        except httpx2.HTTPError as error:
            return Fault(f"broke off its reply ({first_line(error)})", can_retry=True)
        text = content.decode("utf-8-sig", errors="replace")
        return Response(got.status_code, text, got.headers.get("retry-after"))

    def masked(self, message: str) -> str:
        return secrets.masked(message, self._secrets)

    def masked_reply(self, text: str) -> str:
        """A local server's placeholder for a key, such as "none", may be a word of a rewrite."""
        return secrets.masked(text, (s for s in self._secrets if len(s) >= _SHORTEST_REAL_KEY))


def _parsed(base_url: str) -> SplitResult:
    """Some consoles give the whole route as the address, so that is taken off."""
    with suppress(ValueError, httpx2.InvalidURL):
        parts = urlsplit(base_url.strip())
        if (
            parts.scheme in ("http", "https")
            and parts.port != 0
            and httpx2.URL(parts.geturl()).host
        ):
            return parts._replace(path=_ROUTE.sub("", parts.path.rstrip("/")), fragment="")
    raise SettingError("the base URL is not a web address; write it like http://localhost:8000/v1")


def _all_headers(key: str, own: Mapping[str, str]) -> httpx2.Headers:
    usual = {"Content-Type": "application/json", "User-Agent": f"ctxrewrite/{__version__}"}
    usual |= {
        name: os.environ[each] for name, each in _OPENAI_HEADERS.items() if each in os.environ
    }
    usual |= {"Authorization": f"Bearer {key}"} if key else {}
    for name, value in (usual | dict(own)).items():
        if not _HEADER_NAME.fullmatch(name):
            raise SettingError("a header's name has a character that no name has; mend it")
        if not (value.isascii() and value.isprintable()):
            what = f"the header {name}" if name in own else "the API key"
            raise SettingError(f"{what} has a character that cannot be sent; copy it again")
    headers = httpx2.Headers(usual)
    headers.update(own)
    return headers
