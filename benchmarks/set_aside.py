"""The test cases that were set aside before any training."""

from pathlib import Path

from training.examples import restored

FOLDER = Path(__file__).with_name("cases")


def cases(data: Path, name: str) -> list[dict]:
    found = restored(data, FOLDER / f"{name}.jsonl")
    return [{"id": f"{name}-{n}"} | case for n, case in enumerate(found)]
