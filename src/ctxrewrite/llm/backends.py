"""From what a user names to the back end that generates. Every back end is made here."""

import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from ctxrewrite.errors import SettingError
from ctxrewrite.llm.generator import Generator
from ctxrewrite.llm.local import LocalGenerator
from ctxrewrite.models.pool import Models

if TYPE_CHECKING:
    from ctxrewrite.llm.endpoint import Endpoint

Model = str | os.PathLike[str] | Generator
"""A Hub id or folder to run in this process, or a back end that is ready."""


def model_named(
    name: str, server: Mapping[str, Any], *, is_served: bool, refusal: Callable[[str], str]
) -> "str | Endpoint":
    """`server` holds `Endpoint`'s options. With no server, `refusal` says why one cannot work."""
    if is_served:
        from ctxrewrite.llm.endpoint import Endpoint

        return Endpoint(name, **server)
    if server:
        raise SettingError(refusal(next(iter(server))))
    return name


def generator_for(model: Model, models: Models) -> Generator:
    """This loads nothing."""
    if isinstance(model, str | os.PathLike):
        return LocalGenerator(os.fspath(model), models)
    return model


def local_name(model: Model) -> str | None:
    """Its Hub id or folder, or None if it is a server or a user's own back end."""
    if isinstance(model, str | os.PathLike):
        return os.fspath(model)
    return model.name if isinstance(model, LocalGenerator) else None


def portable_name(model: Model) -> str:
    """What another process can make the same back end from."""
    if (name := local_name(model)) is None:
        raise SettingError("--ray runs local models; for a server, raise --concurrency")
    return name
