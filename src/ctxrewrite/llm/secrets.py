"""Keep keys out of signatures, records and messages."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from ctxrewrite.errors import SettingError
from ctxrewrite.records import digest

_SECRET_NAME = re.compile(
    r"(key|token|secret|password|auth|authorization|cookie|credentials?|sig|signature|\bcode)$",
    re.IGNORECASE,
)
_VARIABLE = re.compile(r"\$\{(\w+)\}")


def without_secrets(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Leave out, at any depth, each text whose name says that it is a credential."""
    return {
        name: without_secrets(value) if isinstance(value, Mapping) else value
        for name, value in fields.items()
        if not _is_secret(name, value)
    }


def fingerprints(fields: Mapping[str, str]) -> dict[str, str]:
    """For headers and queries, where a credential may go by any name: only hashes of the rest."""
    return {name: digest(value).hex()[:8] for name, value in without_secrets(fields).items()}


def public_url(url: str) -> str:
    """The address with no user or password, and with only fingerprints in its query."""
    try:
        parts = urlsplit(url)
    except ValueError:  # `Endpoint` says what is wrong with it.
        return ""
    query = urlencode(fingerprints(dict(parse_qsl(parts.query))))
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query=query).geturl()


def secrets_in(fields: Mapping[str, Any]) -> Iterator[str]:
    """What `without_secrets` leaves out."""
    for name, value in fields.items():
        if isinstance(value, Mapping):
            yield from secrets_in(value)
        elif _is_secret(name, value):
            yield from value.split()[-1:]  # As in "Bearer KEY".


def variables_in(texts: Iterable[str]) -> dict[str, str]:
    """The value of each `${NAME}` in the texts. Raises `SettingError` if one is not set."""
    names = [name for text in texts for name in _VARIABLE.findall(text)]
    if unset := [name for name in names if not os.environ.get(name)]:
        raise SettingError(f"a header needs the variable {unset[0]}, which is not set; set it")
    return {name: os.environ[name].strip() for name in names}


def filled_in(text: str, variables: Mapping[str, str]) -> str:
    return _VARIABLE.sub(lambda match: variables[match[1]], text)


def masked(text: str, secrets: Iterable[str]) -> str:
    """A short placeholder such as `x` is masked only where it stands alone."""
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        edge = r"\b" if len(secret) < 8 and secret.isalnum() else ""
        text = re.sub(f"{edge}{re.escape(secret)}{edge}", "[key]", text)
    return text


def _is_secret(name: str, value: object) -> bool:
    return isinstance(value, str) and bool(_SECRET_NAME.search(name))
