"""What the judge is shown, and what it should say of each."""

from dataclasses import dataclass

from ctxrewrite.text.surface import detokenised


@dataclass(frozen=True)
class Together:
    context: tuple[str, ...]
    source: str
    style: str | None
    rewrite: str


@dataclass(frozen=True)
class Group:
    """Inputs that are trained in one batch. A plain string is a text that is read alone."""

    targets: list[tuple[Together | str, dict[str, float]]]
    rankings: tuple[tuple[str, int, int], ...] = ()
    """A head, the input that it should score higher, and the one that it should score lower."""


def ranked(targets: list[tuple[Together | str, dict[str, float]]], gap: float = 0.25) -> Group:
    """Any two inputs whose targets for a head are `gap` apart are also trained as a pair."""
    return Group(
        targets,
        tuple(
            (head, higher, lower)
            for higher, (_, ours) in enumerate(targets)
            for lower, (_, theirs) in enumerate(targets)
            for head in sorted(ours.keys() & theirs.keys())
            if ours[head] - theirs[head] >= gap
        ),
    )


def carelessly_typed(text: str) -> str:
    """As many corpora and chat messages are, so that case and full stops decide no score."""
    return detokenised(text).lower().rstrip(".")
