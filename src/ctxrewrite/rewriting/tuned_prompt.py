"""The prompt that adapters are trained on. Changing it would break every stored adapter."""

from collections.abc import Sequence

from ctxrewrite.records import Kind

_BACKGROUND = {Kind.CONVERSATION: "Context", Kind.DOCUMENT: "Text before"}


def tuned_request(source: str, context: Sequence[str], kind: Kind, style_name: str) -> str:
    """Each turn is one labelled line, so that no context can pose as the message."""
    turns = context if kind is Kind.CONVERSATION else [" ".join(context)]
    lines = [f"{_BACKGROUND[kind]}: {' '.join(turn.split())}" for turn in turns if turn.strip()]
    return "\n".join([*lines, f"Message: {source.strip()}", f"Same message, {style_name}:"])
