"""Amazon Mechanical Turk: a batch with its page, and the results that come back."""

import html
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

from jinja2 import Environment, PackageLoader

from ctxrewrite.errors import RowError
from ctxrewrite.records import PlacedRow, Row, digest, parse_choice
from ctxrewrite.study.pairs import Pair
from ctxrewrite.study.questions import QUESTIONS
from ctxrewrite.study.rating import shown
from ctxrewrite.study.study import Study
from ctxrewrite.tables import Table, write_table
from ctxrewrite.tables.columns import folded
from ctxrewrite.tables.judgments import Choice, Dimension
from ctxrewrite.tables.replacing import replace_text

# Every worker gets the same row of a batch, so sides are shuffled for each pair only.
_EVERY_WORKER = "mturk"
_UNSAFE = re.compile(r"[^ -~]|\$|\A[=+@-]")


def export_mturk(study: Study, folder: str | os.PathLike[str]) -> None:
    """Write a study as a batch for Mechanical Turk.

    Args:
        study: Whose pairs to write.
        folder: Gets `batch.csv` and `template.html`.

    Raises:
        OutputError: They cannot be written.
    """

    def row(pair: Pair) -> Row:
        texts = shown(pair, study.settings.shown_first(_EVERY_WORKER, pair))
        return {
            "pair": _code(study, pair),
            "context": "<br>".join(map(_as_html, texts.context)) or "(none)",
            **{
                n: _as_html(getattr(texts, n))
                for n in ("source", "target_style", "first", "second")
            },
        }

    templates = Environment(loader=PackageLoader("ctxrewrite.study", "data"), autoescape=True)
    page = templates.get_template("mturk.html")
    write_table(map(row, study.pairs.values()), Path(folder, "batch.csv"))
    replace_text(
        Path(folder, "template.html"), page.render(questions=QUESTIONS, study=study.settings)
    )


def is_results_file(table: Table) -> bool:
    return {"workerid", "assignmentstatus"} <= set(map(folded, table.columns))


def judgments_in_results(study: Study, results: Table) -> Iterator[PlacedRow]:
    """Rows of a judgments table. Those of rejected assignments are marked `rejected`."""
    pairs = {_code(study, pair): pair for pair in study.pairs.values()}
    for row in results:
        cells = {folded(name): cell for name, cell in row.items()}
        try:
            if row.problem or not (pair := pairs.get(str(cells.get("input.pair")).strip())):
                raise RowError(row.problem or "'Input.pair' is not of this study; check the file")
            first = study.settings.shown_first(_EVERY_WORKER, pair)
            choices = _choices(cells)
        except RowError as error:
            yield PlacedRow({}, row.place, str(error))
            continue
        about = {
            "id": pair.id,
            "system_a": study.settings.system_a,
            "system_b": study.settings.system_b,
            "rater": cells.get("workerid"),
            "rejected": str(cells.get("assignmentstatus")).strip().lower() == "rejected",
            "seconds": cells.get("worktimeinseconds"),
            "shown_first": first.value,
        }
        for dimension, choice in choices.items():
            chosen = choice if first is Choice.A else choice.opposite
            yield PlacedRow(about | {"dimension": dimension, "choice": chosen}, row.place)


def _choices(cells: Row) -> dict[Dimension, Choice]:
    """A crowd-form's answers come as a column each, or as JSON in one."""
    try:
        (bundled,) = json.loads(cells.get("answer.taskanswers") or "[{}]")
        given = {each: cells.get(f"answer.{each}") or bundled.get(each) for each in Dimension}
    except (ValueError, TypeError, AttributeError):
        raise RowError("'Answer.taskAnswers' is damaged; download the results again") from None
    if not any(given.values()):
        raise RowError("it has no answer; check that the batch used this study's template.html")
    return {each: parse_choice(Choice, str(a), RowError) for each, a in given.items() if a}


def _code(study: Study, pair: Pair) -> str:
    """It begins with a letter, or a spreadsheet could take it for a number."""
    return f"p{digest(study.settings.shuffle_seed, pair.id).hex()}"


def _as_html(text: str) -> str:
    """Turk pastes a cell into the page as it is, and refuses emoji and line breaks in a batch."""
    return _UNSAFE.sub(lambda match: f"&#{ord(match[0])};", html.escape(text))
