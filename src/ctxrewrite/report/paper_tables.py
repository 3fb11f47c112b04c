"""A table of systems by metrics, in Markdown or for a spreadsheet."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ctxrewrite.analysis.columns import ScoreColumn
from ctxrewrite.analysis.comparison import Comparison
from ctxrewrite.records import Row
from ctxrewrite.report import captions
from ctxrewrite.report.numbers import figure
from ctxrewrite.report.results import Block, Results, is_bold


class Cell(NamedTuple):
    mean: str
    is_bold: bool = False
    mark: str = ""
    interval: str = ""


def cell(results: Results, block: Block, column: ScoreColumn, system: str) -> Cell:
    comparison = block.comparisons.get(column.name)
    if not (comparison and (found := comparison.means.get(system))):
        return Cell("–")
    mean, low, high = (figure(x, found.mean) for x in (found.mean, found.low, found.high))
    interval = f"[{low}, {high}]" * (found.count > 1)
    return Cell(
        mean, is_bold(comparison, system), results.method.mark(comparison, system), interval
    )


def totals(block: Block, system: str) -> list[str]:
    return [system, str(len(block.systems[system])), f"{block.share_not_ok(system):.1%}"]


def as_markdown(results: Results) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"([\\`*\[\]<>|&~$]|\b_|_\b)", r"\\\1", " ".join(text.split()))

    def written(each: Cell) -> str:
        mean = f"**{each.mean}**" if each.is_bold else each.mean
        return f"{mean}{escaped(each.mark)} {each.interval}".strip()

    by, columns = list(results.breakdowns), results.columns
    lines = [list(map(escaped, [*by, "system", "rows", "not ok", *(c.title for c in columns)]))]
    lines += [
        [
            *map(escaped, [*[block.group] * len(by), *totals(block, system)]),
            *(written(cell(results, block, column, system)) for column in columns),
        ]
        for block in results.blocks
        for system in block.systems
    ]
    header, *body = (f"| {' | '.join(cells)} |" for cells in lines)
    rule = "|" + "---|" * (len(by) + 1) + "--:|" * (len(columns) + 2)
    caption = map(escaped, _caption(results, results.blocks))
    signatures = (f"    {' '.join(each.split())}" for each in captions.signatures(columns))
    return "\n".join([header, rule, *body, "", *caption, "", "Signatures:", "", *signatures, ""])


def as_rows(results: Results) -> Iterator[Row]:
    for block in results.blocks:
        caption = " ".join(_caption(results, [block]))
        for system, rows in block.systems.items():
            row: Row = dict.fromkeys(results.breakdowns, block.group)
            row |= {"system": system, "rows": len(rows), "share_not_ok": block.share_not_ok(system)}
            for column in results.columns:
                comparison = block.comparisons.get(column.name)
                figures = _figures(comparison, system, results.method.baseline)
                figures["_better"] = "lower" if column.lower_is_better else "higher"
                figures["_signature"] = column.signature
                row |= {column.name + suffix: value for suffix, value in figures.items()}
            yield row | {"caption": caption}


def _caption(results: Results, blocks: Sequence[Block]) -> list[str]:
    return captions.caption(results, blocks, results.columns) + captions.warnings(results, blocks)


def _figures(comparison: Comparison | None, system: str, baseline: str | None) -> Row:
    """With no baseline, the test given is that against the best system."""
    row: Row = dict.fromkeys(("", "_low", "_high", "_n")) | {"_best": False}
    row |= dict.fromkeys(("_versus", "_difference", "_p", "_corrected_p"))
    if not (comparison and (found := comparison.means.get(system))):
        return row
    row |= {"": found.mean, "_n": found.count, "_best": system in comparison.pairing.best}
    if not math.isnan(found.low):
        row |= {"_low": found.low, "_high": found.high}
    versus = baseline or next(iter(comparison.pairing.best), system)
    if test := comparison.between(system, versus):
        row |= {"_versus": versus, "_difference": found.mean - comparison.means[versus].mean}
        row |= {"_p": test.p, "_corrected_p": test.corrected_p}
    return row
