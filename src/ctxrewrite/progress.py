"""How long work tells its caller where it stands."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Progress:
    """What an `on_progress` function is called with.

    Attributes:
        activity: What is being done, such as `Scoring`.
        done, total: How much of it. `total` is None when it is not known.
        unit: `rows` or `bytes`.
    """

    activity: str
    done: int
    total: int | None
    unit: Literal["rows", "bytes"] = "rows"


OnProgress = Callable[[Progress], None]


def ignore_progress(_: Progress) -> None:
    """The callback for callers who do not watch."""
