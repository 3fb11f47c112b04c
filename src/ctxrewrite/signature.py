"""A signature states all that can change a result. Text is how it is shown and stored."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Self


@dataclass(frozen=True)
class Signature:
    """Written as `subject|name:value|part:[name:value|name:value]`."""

    fields: Mapping[str, object]
    """A part's value is a signature too."""
    subject: str = ""

    def __str__(self) -> str:
        written = (
            f"{name}:[{value}]" if isinstance(value, Signature) else f"{name}:{value}"
            for name, value in self.fields.items()
        )
        return "|".join(filter(None, [self.subject, *written]))

    @classmethod
    def parse(cls, text: str) -> Self:
        """Any text will do. Values stay text, apart from the parts."""
        subject, fields = "", dict[str, str]()
        for piece in _pieces(text):
            name, colon, value = piece.partition(":")
            if colon and name not in fields:
                fields[name] = value
            elif fields:  # A user's value may hold a bar.
                fields[next(reversed(fields))] += f"|{piece}"
            else:
                subject += f"|{piece}" if subject else piece
        parts = {n: cls.parse(v[1:-1]) for n, v in fields.items() if v[:1] + v[-1:] == "[]"}
        return cls({**fields, **parts}, subject)

    def without(self, name: str) -> Self:
        return replace(self, fields={n: v for n, v in self.fields.items() if n != name})

    def beyond(self, other: "Signature") -> Iterator[str]:
        """What this says and `other` does not, down to the innermost field."""
        if self.subject != other.subject:
            yield self.subject
        for name, value in self.fields.items():
            theirs = other.fields.get(name)
            if isinstance(value, Signature) and isinstance(theirs, Signature):
                yield from (f"{name}:[{each}]" for each in value.beyond(theirs))
            elif value != theirs:
                yield str(Signature({name: value}))


def _pieces(text: str) -> list[str]:
    """Split at the bars outside brackets, or at all of them if the brackets do not pair up."""
    pieces: list[str] = []
    for piece in text.split("|"):
        if pieces and _unclosed(pieces[-1]) and not _unclosed(text):
            pieces[-1] += f"|{piece}"
        else:
            pieces.append(piece)
    return pieces


def _unclosed(text: str) -> int:
    return text.count("[") - text.count("]")
