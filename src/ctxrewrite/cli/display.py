"""Summaries for people, on standard error."""

from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Column, Table

from ctxrewrite.analysis.summary import Summary, SystemSummary
from ctxrewrite.jobs.tally import Tally
from ctxrewrite.records import Row

if TYPE_CHECKING:
    from ctxrewrite.jobs.preparing import Prepared


def say(line: str) -> None:
    _console(stderr=True).print(line, soft_wrap=True)


def show_grid(lines: Sequence[Sequence[str]], *, numbers: bool = True, stderr: bool = True) -> None:
    """The first line is the header."""
    columns = [
        Column(name, justify="right" if index and numbers else "left", overflow="fold")
        for index, name in enumerate(lines[0])
    ]
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for line in lines[1:]:
        table.add_row(*line)
    _console(stderr).print(table)


def show_tally(tally: Tally, verb: str) -> None:
    say(f"{verb} {tally.rows:,} row{'' if tally.rows == 1 else 's'}.")
    if tally.not_ok:
        say(f"Status: {_listed(tally.statuses)}")
    if tally.flags:
        say(f"Flags: {_listed(tally.flags)}")
    if tally.faulty:
        say(f"{tally.faulty:,} could not be used; the 'fault' column says why:")
    for fault in tally.first_faults:
        say(f"  {fault}")


def show_prepared(prepared: "Prepared") -> None:
    directions = f": {_listed(prepared.directions)}" if prepared.directions else ""
    say(f"Prepared {prepared.rows:,} examples{directions}.")
    for reason, count in prepared.skips.reasons.most_common():
        say(f"  Skipped {count:,}: {reason}")
    for fault in prepared.skips.first_faults:
        say(f"  {fault}")


def show_summary(summary: Summary) -> None:
    if not summary.systems:
        return
    header = ["system", "rows", "not ok", *summary.systems[0].means]
    lines = [header, *map(_cells, summary.systems)]
    show_grid(lines if len(lines) > len(header) else list(zip(*lines, strict=True)))
    if len(summary.systems) > 1 and not summary.unpaired:
        say("Each mean is of the examples that have a score in every system.")
    for note in summary.notes:
        say(note)


def show_correlations(rows: Sequence[Row]) -> None:
    def figure(row: Row, name: str) -> str:
        if row[name] is None:
            return "-"
        low, high = row[f"{name}_low"], row[f"{name}_high"]
        return f"{row[name]:.2f}" + ("" if low is None else f" [{low:.2f}, {high:.2f}]")

    groupings = list(takewhile("metric".__ne__, rows[0]))
    lines = [[*groupings, "metric", "n", "spearman", "kendall", "versus", "lead", "p"]]
    for row in rows:
        names = [str(row[name]) for name in (*groupings, "metric", "n")]
        names[-2] += " (lower is better)" if row["lower_is_better"] else ""
        test = [
            row["versus"] or "-",
            figure(row, "lead"),
            f"{row['lead_p']:.3f}" if row["lead_p"] else "-",
        ]
        agreement = row["flags"][0] if row["flags"] else figure(row, "spearman")
        lines.append([*names, agreement, figure(row, "kendall"), *test])
    show_grid(lines)
    say("Brackets hold 95% intervals. `lead` is by how much Spearman a metric beats `versus`.")


def _cells(system: SystemSummary) -> list[str]:
    def mean(name: str) -> str:
        value, count = system.means[name], system.counts[name]
        if value is None:
            return "-"
        shown = f"{value:.4f}" if abs(value) < 10 else f"{value:,.2f}"
        return shown if count == system.rows else f"{shown} (n={count:,})"

    totals = [system.system, f"{system.rows:,}", f"{system.share_not_ok:.1%}"]
    return [*totals, *map(mean, system.means)]


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.most_common())


def _console(stderr: bool) -> Console:
    console = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 200
    return console
