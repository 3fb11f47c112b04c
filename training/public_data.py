"""The public data, and the half of each rated set that is kept back."""

import argparse
import tomllib
from pathlib import Path

from ctxrewrite.records import digest
from training.real_text import json_lines


def parser(purpose: str) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=purpose)
    made.add_argument("data", type=Path, help="the folder that docs/benchmarks.md describes")
    return made


def rows(data: Path, name: str) -> list[dict]:
    return json_lines(data / f"{name}.jsonl")


def ratings(data: Path, name: str) -> tuple[list[dict], list[dict]]:
    """A rated set's development half and held-out half. Rows of one example stay together."""
    halves: tuple[list[dict], list[dict]] = ([], [])
    for row in rows(data, f"ratings/{name}"):
        halves[digest(row.get("source") or row["context"])[0] % 2].append(row)
    return halves


def written(path: Path) -> dict[str, list[str]]:
    return tomllib.loads(path.read_text(encoding="utf-8"))
