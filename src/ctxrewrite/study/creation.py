"""Make a study from a table of rewrites."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path

from ctxrewrite import defaults
from ctxrewrite.errors import OutputError, SettingError, require_at_least, unknown_choice
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.progress import OnProgress, ignore_progress
from ctxrewrite.study.pairs import PICKS, candidates_in, picked
from ctxrewrite.study.questions import trials_for
from ctxrewrite.study.study import Study, StudySettings, write_study
from ctxrewrite.tables import Rows, as_table
from ctxrewrite.tables.formats import STANDARD_STREAM, Format
from ctxrewrite.tables.replacing import writing_to

log = logging.getLogger(__name__)


def create_study(
    rows: Rows,
    path: str | os.PathLike[str],
    *,
    systems: str | Sequence[str] = (),
    to: str | None = None,
    sample: int | None = None,
    pick: str = "strongest",
    seed: int = 0,
    raters_per_pair: int = defaults.RATERS_PER_PAIR,
    pairs_per_rater: int | None = None,
    qualification: Rows | bool = True,
    completion_code: str | None = None,
    screen_out_code: str | None = None,
    consent: str | None = None,
    styles: Sequence[str | os.PathLike[str]] = (),
    on_progress: OnProgress = ignore_progress,
) -> Study:
    """Pair two systems' rewrites, and store them as a study for people to rate.

    Args:
        rows: Rewrites, with `system`, `source`, `rewrite` and `target_style`.
        path: A new SQLite file, such as `study.db`.
        systems: The two to compare; by default the paper's, or the only two.
        to: The target style, in place of that column.
        sample: How many pairs; by default all.
        pick, seed: Which ones: the `strongest` sources, or `random` ones by that seed.
        raters_per_pair: How many ratings each pair gets.
        pairs_per_rater: The most that one person rates; by default there is no limit.
        qualification: Your own test pairs, or False for no test.
        completion_code, screen_out_code: For raters who finish, and for those who fail the test.
        consent: Your own words for the consent form.
        styles, on_progress: As for `Scorer`.

    Returns:
        The open `Study`.

    Raises:
        InputError: The rows lack a column or hold no pair, or a test pair cannot be used.
        SettingError: A system, style or pick is unknown, or a number is under 1.
        OutputError: The file exists, is named like a table, or cannot be written.
        ModelError: Rows have no `source_strength`, and the model that ranks them cannot be loaded.
    """
    require_at_least(
        1, sample=sample, raters_per_pair=raters_per_pair, pairs_per_rater=pairs_per_rater
    )
    if pick not in PICKS:
        raise SettingError(unknown_choice("way to pick", pick, PICKS))
    if Path(path).exists():
        raise OutputError(f"{path} exists, and may hold ratings; choose another -o, or delete it")
    if str(path) == STANDARD_STREAM or Path(path).suffix.lower().removeprefix(".") in list(Format):
        raise OutputError(f"{path}: a study is a SQLite file; give it a name such as study.db")
    options = ScoreOptions(styles=styles, on_progress=on_progress).knowing(to)
    table, faults = as_table(rows).rereadable(), list[str]()
    if to:
        table = table.with_cells(target_style=options.catalog.resolve(to).name)
    for column in ("system", "source", "rewrite"):
        table.require(column, "a study")
    table.require("target_style", "a study", "add it, or name one style with --to")

    compared, candidates = candidates_in(table, systems, options.catalog, faults)
    if faults:
        log.warning("%d rows were left out, the first at %s.", len(faults), faults[0])
    if sample and sample > len(candidates):
        log.warning("There are only %d of the %d pairs asked for.", len(candidates), sample)
    pairs = picked(candidates, sample or len(candidates), pick, seed, options)
    trials = trials_for({pair.task for pair in pairs}, qualification)

    settings = StudySettings(*compared, raters_per_pair, pairs_per_rater, None, consent)
    draft = Path(path).with_name(f".{Path(path).name}.{os.getpid()}.tmp")
    try:
        with writing_to(Path(path)):
            draft.touch(0o600)  # It holds the tokens.
            write_study(draft, settings, pairs, trials)
            draft.replace(path)
    finally:
        if draft.exists():
            draft.unlink()
    study = Study(path, faults)
    study.set_codes(completion_code=completion_code, screen_out_code=screen_out_code)
    return study
