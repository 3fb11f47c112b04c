"""A style, and the `style.toml` that holds it."""

import tomllib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import tomli_w

from ctxrewrite.errors import InputError, first_line
from ctxrewrite.records import Kind

FORMAT_VERSION = 2
STYLE_FILE = "style.toml"
_PATHS = ("probe", "adapter")


@dataclass(frozen=True, slots=True)
class Demonstration:
    """A worked example for the prompt."""

    source: str
    rewrite: str
    """Made from the source alone."""
    context: tuple[str, ...] = ()
    rewrite_in_context: str | None = None
    kind: Kind = Kind.CONVERSATION


@dataclass(frozen=True, slots=True)
class Style:
    name: str
    task: str
    description: str
    """Completes "Paraphrase it so that it is ..."."""
    guidance: str = ""
    examples: tuple[Demonstration, ...] = ()
    probe: Path | None = None
    label: str | None = None
    """The probe's label for this style, if that is not its name."""
    adapter: Path | None = None
    """The folder of an adapter that is tuned to write this style."""
    keep: tuple[str, ...] = ()
    """Terms that must survive a rewrite letter for letter."""


def read_style(path: Path) -> Style:
    try:
        fields = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        if fields.pop("format_version") > FORMAT_VERSION:
            raise InputError(f"{path} comes from a newer ctxrewrite; upgrade to read it")
        examples = tuple(map(_demonstration, fields.pop("examples", ())))
        name = fields.pop("name").strip().lower()
        fields |= {key: (path.parent / fields[key]).resolve() for key in _PATHS if key in fields}
        keep = fields.pop("keep", ())
        fields["keep"] = (keep,) if isinstance(keep, str) else tuple(keep)
        return Style(name, fields.pop("task", name), examples=examples, **fields)
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else first_line(error)
        raise InputError(
            f"{path} is not a usable style ({cause}); docs/styles.md gives the format"
        ) from None


def style_toml(style: Style) -> str:
    def present(fields: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in fields.items() if value}

    fields: dict[str, Any] = asdict(style)
    fields |= {key: fields[key].as_posix() for key in _PATHS if fields[key]}
    fields["examples"] = [present(example) for example in fields["examples"]]
    return tomli_w.dumps({"format_version": FORMAT_VERSION, **present(fields)})


def _demonstration(fields: dict[str, Any]) -> Demonstration:
    context = fields.pop("context", ())
    return Demonstration(
        context=(context,) if isinstance(context, str) else tuple(context),
        kind=Kind(fields.pop("kind", Kind.CONVERSATION)),
        **fields,
    )
