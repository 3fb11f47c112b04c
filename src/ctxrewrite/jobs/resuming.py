"""Do a run's chunks, here or on Ray, and go on from those that an earlier run finished."""

import glob
import logging
import os
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path

from ctxrewrite.jobs.fingerprints import files_behind, fingerprint
from ctxrewrite.jobs.journal import Journal, sole_writer
from ctxrewrite.jobs.placing import Placement, in_this_process
from ctxrewrite.records import Row
from ctxrewrite.tables.stage import Stage
from ctxrewrite.tables.writing import Destination

log = logging.getLogger(__name__)


def all_rows(stage: Stage, placement: Placement) -> Iterator[Row]:
    """With no journal, for standard output."""
    return chain.from_iterable(_results(stage, 0, 0, placement))


@contextmanager
def resumed(
    stage: Stage, destination: Destination, placement: Placement | None = None
) -> Iterator[tuple[Iterator[Row], Path]]:
    """Every row of the run, and the journal that holds them all once they have been iterated over.

    The caller turns the journal into the output, or deletes it. Otherwise it stays for a rerun.
    """
    where = placement or in_this_process(stage)
    # An iterator gives its rows only once, so no later run can tell that it has the same ones.
    can_resume = stage.table.row_count is not None

    def rows(spool: Path) -> Generator[Row, None, None]:
        with spool.open("a+b" if can_resume else "w+b") as file:
            journal = Journal(file, stage)
            yield from journal.replay()
            for chunk in _results(stage, journal.chunks_done, journal.rows_done, where):
                yield from journal.add(chunk)
            if failure := stage.failure_in(journal.replay()):
                file.truncate(0)  # So that the next run tries again.
                raise failure

    with sole_writer(Path(os.path.normpath(destination.name))):
        tag = _fingerprint(stage, where) if can_resume else f"once-{os.getpid()}"
        _mention_other_journals(destination, tag)
        with destination.spooling(tag) as spool, closing(rows(spool)) as finished:
            yield finished, spool


def _fingerprint(stage: Stage, placement: Placement) -> str:
    settings = [placement.settings, stage.chunk_rows]
    return fingerprint(settings, rows=stage.table, files=files_behind(stage.options))


def _results(
    stage: Stage, skipped: int, done: int, placement: Placement
) -> Iterator[Iterable[Row]]:
    """The rows of each chunk after the first `skipped`, which hold `done` input rows."""
    stage.report(done)
    if done == stage.table.row_count:
        return
    with closing(placement.results(skipped)) as results:
        for size, rows in results:
            yield rows
            done += size
            stage.report(done)


def _mention_other_journals(destination: Destination, tag: str) -> None:
    own = destination.spool_path(tag)
    pattern = f"{glob.escape(Path(destination.name).name)}.*.partial.jsonl"
    for other in sorted(set(own.parent.glob(pattern)) - {own}):
        log.warning("%s is from a run whose input or settings differ, and is left alone.", other)
