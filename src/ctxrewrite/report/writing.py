"""Write a report in the format that its name calls for."""

import logging
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ctxrewrite import defaults
from ctxrewrite.analysis.columns import ScoreTable
from ctxrewrite.analysis.groups import NO_GROUP, groups_in
from ctxrewrite.analysis.meta_evaluation import with_parts_to_sweep
from ctxrewrite.analysis.scores import grouped_by_system, read_scores
from ctxrewrite.citation import CITATION
from ctxrewrite.errors import InputError, SettingError, require_at_least, unknown_choice
from ctxrewrite.metrics.selection import MetricSpecs
from ctxrewrite.records import parse_choice
from ctxrewrite.report import captions, figures, numbers, paper_tables
from ctxrewrite.report.examples import browsable
from ctxrewrite.report.latex import as_latex
from ctxrewrite.report.people import people_of
from ctxrewrite.report.results import ALL_ROWS, Method, Results
from ctxrewrite.report.verdict import verdict
from ctxrewrite.stats.means import Correction
from ctxrewrite.tables import Rows, Table, write_table
from ctxrewrite.tables.columns import plain_spelling
from ctxrewrite.tables.formats import STANDARD_STREAM
from ctxrewrite.tables.judgments import Judgments
from ctxrewrite.tables.replacing import replace_text
from ctxrewrite.tables.writing import check_output
from ctxrewrite.version import __version__

log = logging.getLogger(__name__)

_ENDINGS = (".html", ".tex", ".md", ".csv")
_USUAL_GROUPINGS = ("task", "corpus", "model", "kind")
_MOST_GROUPS = 100


def write_report(
    rows: Rows,
    output: str | os.PathLike[str],
    *,
    judgments: Rows | Judgments | None = None,
    metrics: MetricSpecs = (),
    lower_is_better: str | Sequence[str] = (),
    baseline: str | None = None,
    by: str | None = None,
    correction: str = Correction.HOLM,
    title: str = "Rewrites compared",
    seed: int = 0,
) -> None:
    """Compare systems in one self-contained page, or in a table for a paper.

    Args:
        rows: Scored rows: dicts, records, a data frame or a table.
        output: A name that ends in .html, .tex, .md or .csv; `-` prints Markdown.
        judgments: Raters' choices, for a page.
        metrics: Columns, sets or your own metrics; by default every known metric that is there.
            A page's verdict is by the first.
        lower_is_better: Columns from other tools in which lower is better.
        baseline: The system to test the others against; by default every two are tested.
        by: A column, such as `task` or `corpus`, whose groups are also compared one by one.
        correction: For making many tests: `holm`, `bh` (Benjamini-Hochberg) or `none`.
        title: Of the page or table.
        seed: For the intervals.

    Raises:
        InputError: The rows have no scores, or lack a column that is named.
        SettingError: The ending, baseline or correction is unknown, or a table has `judgments`.
        OutputError: The file cannot be written, or is the input.
    """
    require_at_least(0, seed=seed)
    name, source = os.fspath(output), ScoreTable(rows, lower_is_better)
    ending = ".md" if name == STANDARD_STREAM else Path(name).suffix.lower()
    if ending not in _ENDINGS:
        raise SettingError(f"{name}: a report's name must end in one of {', '.join(_ENDINGS)}")
    if judgments is not None and ending != ".html":
        raise SettingError("--judgments is for an .html report; `correlate` writes its tables")
    check_output(name, source.table.paths)
    baseline = baseline and plain_spelling(baseline)
    method = Method(baseline, parse_choice(Correction, correction, SettingError), seed)
    columns = source.required(metrics)
    scores = read_scores(
        source, with_parts_to_sweep(source, columns) if judgments is not None else columns
    )
    if not any(column.name in row.scores for row in scores.rows for column in columns):
        raise InputError(
            f"{source.table.name} has no score in it; run `ctxrewrite score` on it first"
        )
    if baseline is not None and baseline not in (systems := grouped_by_system(scores.rows)):
        raise SettingError(f"--baseline: {unknown_choice('system', baseline, systems)}")

    groupings = _groupings(source.table, by, ending == ".html", scores.notes)
    (overall,) = method.blocks(scores.rows, columns, [ALL_ROWS] * len(scores.rows))
    scored = [each.column for each in overall.comparisons.values()]
    breakdowns = {n: method.blocks(scores.rows, scored, groups) for n, groups in groupings.items()}
    results = Results(title, method, overall, breakdowns, scores.notes)
    for note in [*overall.notes, *results.notes] if name != STANDARD_STREAM else ():
        log.warning("%s", note)

    if ending == ".csv":
        return write_table(paper_tables.as_rows(results), name)
    if ending == ".html":
        names = list(overall.comparisons)
        text = _page(
            results=results,
            verdict=verdict(results, is_ordered=bool(metrics)),
            browser={"metrics": names, "examples": browsable(source.table, scores.rows, names)},
            people=None
            if judgments is None
            else people_of(source.table, scored, scores.rows, judgments),
        )
    else:
        text = as_latex(results) if ending == ".tex" else paper_tables.as_markdown(results)
    if name == STANDARD_STREAM:
        sys.stdout.buffer.write(text.encode(errors="backslashreplace"))
    else:
        replace_text(Path(name), text)
    return None


def _groupings(
    table: Table, by: str | None, is_page: bool, notes: list[str]
) -> dict[str, list[str]]:
    """Each row's group, by the column asked for, and on a page by the usual ones that vary."""
    found = {}
    if by is not None:
        is_derived = by.lower() == "task" and "target_style" in table.columns
        column = "task" if is_derived else table.column_named(by, "--by")
        found[column] = groups_in(table, column)
    for column in (each for each in _USUAL_GROUPINGS if is_page and each not in found):
        groups = groups_in(table, column)
        if (count := len({*groups} - {NO_GROUP})) > _MOST_GROUPS:
            notes.append(
                f"The {count:,} groups by {column} are left out; --by {column} shows them."
            )
        elif count > 1:
            found[column] = groups
    return found


def _page(**shown: Any) -> str:
    templates = Environment(
        loader=PackageLoader("ctxrewrite.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    templates.filters |= {"figure": numbers.figure, "p_value": numbers.p_value}
    templates.globals |= {
        "captions": captions,
        "cell": paper_tables.cell,
        "citation": CITATION,
        "counted": numbers.counted,
        "figures": figures,
        "significance": defaults.SIGNIFICANCE,
        "version": __version__,
    }
    return templates.get_template("report.html").render(shown)
