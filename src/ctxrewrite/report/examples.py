"""The examples that the page lets a person browse, kept small."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, takewhile

from ctxrewrite.analysis.groups import groups_in
from ctxrewrite.analysis.scores import ScoredRow
from ctxrewrite.errors import RowError
from ctxrewrite.records import Example, PlacedRow, Row, example_named_by, flags_of
from ctxrewrite.tables import Table
from ctxrewrite.text.changes import changes

MOST_ROWS = 50_000
_LONGEST_CONTEXT = 600
_LONGEST_TO_MARK = 2000  # Marking takes time as the square of the length.
_SIGNS = {"kept": "=", "removed": "-", "added": "+"}


def browsable(table: Table, scored: Sequence[ScoredRow], metrics: Sequence[str]) -> list[Row]:
    """The first examples, each with all of its rows, so that no row is parted from its rivals."""
    sizes = Counter(row.id for row in scored)
    fitting = takewhile(lambda total: total <= MOST_ROWS, accumulate(sizes.values()))
    kept = {key for key, _ in zip(sizes, fitting, strict=False)}
    examples: dict[str, Row] = {}
    for row, each, task in zip(table, scored, groups_in(table, "task"), strict=True):
        if each.id in kept:
            texts, notes = _read(row, each)
            about = {"key": each.id, "id": example_named_by(row) or each.id, "task": task}
            example = examples.setdefault(each.id, about | {"rows": []})
            for name, text in _shared(row, texts).items():
                example[name] = example.get(name) or text
            example["rows"].append(
                {
                    "system": each.system,
                    "pieces": _pieces(texts.source or "", texts.rewrite),
                    "notes": notes,
                    "scores": [
                        round(each.scores[m], 4) if m in each.scores else None for m in metrics
                    ],
                }
            )
    return list(examples.values())


def _read(row: PlacedRow, scored: ScoredRow) -> tuple[Example, str]:
    reasons = flags_of({"flags": row.get("reasons")})
    notes = [None if scored.ok else row.get("status"), *reasons, *flags_of(row), row.get("fault")]
    try:
        example = Example.from_row(row)
    except RowError as error:
        example, notes = Example(), [*notes, str(error)]
    return example, ", ".join(dict.fromkeys(str(note) for note in notes if note))


def _shared(row: PlacedRow, example: Example) -> dict[str, str]:
    context = example.kind.separator.join(example.context)
    return {
        "corpus": str(row.get("corpus") or ""),
        "to": example.target_style or "",
        "context": "…" * (len(context) > _LONGEST_CONTEXT) + context[-_LONGEST_CONTEXT:],
    }


def _pieces(source: str, rewrite: str | None) -> list[str]:
    """Each begins with `=`, `-` or `+`."""
    if rewrite is None or max(len(source), len(rewrite)) > _LONGEST_TO_MARK:
        return [f"-{source}", f"+{rewrite or ''}"]
    return [_SIGNS[change.action] + change.text for change in changes(source, rewrite)]
