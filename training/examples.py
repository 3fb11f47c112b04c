"""The project's own rewrites, labels and test cases, with the text that they cite put back."""

from pathlib import Path

from training.edits import edited
from training.real_text import json_lines, messages

OWN = Path(__file__).with_name("data")
_VERSIONS = ("rewrite", "wrong", "blind", "misread")


def restored(data: Path, *paths: Path) -> list[dict]:
    """Rows in ctxrewrite's columns. One that cites a real message keeps its name in `row`."""
    return [_restored(data, row) for path in paths for row in json_lines(path)]


def rewrites(data: Path) -> list[dict]:
    return restored(data, *sorted(OWN.glob("rewrites/*.jsonl")))


def _restored(data: Path, row: dict) -> dict:
    if "row" not in row:
        return {"context": [], "kind": "conversation"} | row
    message = messages(data)[row["row"]]

    def with_text(cells: dict) -> dict:
        return cells | {n: edited(message.text, cells[n]) for n in _VERSIONS if n in cells}

    rated = {"rated": list(map(with_text, row["rated"]))} if "rated" in row else {}
    given = {"context": list(message.context), "kind": "conversation", "source": message.text}
    return given | with_text(row) | rated
