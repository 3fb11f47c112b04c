"""What a corpus reader gives, and what it leaves out."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ctxrewrite.errors import FAULTS_TO_QUOTE


@dataclass(frozen=True, slots=True)
class Turn:
    """A turn of a conversation, or a sentence of a document. Empty if it was deleted."""

    text: str
    cells: Mapping[str, Any] = field(default_factory=dict)
    """What else the corpus says of it, such as a rating."""
    is_source: bool = True
    """False for one that only serves as context."""
    place: str = "a row"
    """Where its cells come from, for a message about one."""


Thread = Sequence[Turn]


@dataclass
class Skips:
    """What was left out of a corpus. Give an empty one to `Preparer.stream`.

    Attributes:
        reasons: How often each reason applied.
        first_faults: The messages of the first three records that could not be read.
    """

    reasons: Counter[str] = field(default_factory=Counter)
    first_faults: list[str] = field(default_factory=list)

    @property
    def faults(self) -> int:
        """How many records could not be read."""
        return self.reasons["unreadable"]

    def add(self, reason: str) -> None:
        """Count one more that is left out for `reason`."""
        self.reasons[reason] += 1

    def fault(self, message: str) -> None:
        """Count a record that cannot be read. `message` says where and why."""
        self.add("unreadable")
        if len(self.first_faults) < FAULTS_TO_QUOTE and message not in self.first_faults:
            self.first_faults.append(message)
