"""Where a run's chunks are done: in this process, or on a Ray cluster."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice

from ctxrewrite.errors import missing_extra
from ctxrewrite.records import Row
from ctxrewrite.tables.work import Work


@dataclass(frozen=True)
class Placement:
    settings: Row
    """The work's settings, as they are where it is done."""
    results: Callable[[int], Generator[tuple[int, Iterable[Row]], None, None]]
    """The size and the rows of each chunk, after the first so many."""


def in_this_process(work: Work) -> Placement:
    def results(skipped: int) -> Generator[tuple[int, Iterable[Row]], None, None]:
        for chunk in islice(work.chunks(), skipped, None):
            yield len(chunk), work.process(chunk)

    return Placement(work.settings, results)


@contextmanager
def placed(work: Work, ray: str | None) -> Iterator[Placement]:
    """`ray` is a cluster's address, `local`, or None for this process."""
    if not ray:
        yield in_this_process(work)
        return
    try:
        from ctxrewrite.jobs.cluster import connected, on_cluster, workers_settings
    except ImportError as error:
        raise missing_extra("ray", "--ray") from error
    work.portable()  # Work that cannot travel is refused before a cluster starts.
    with connected(ray):
        settings = workers_settings(work)
        yield Placement(settings, partial(on_cluster, work, settings))
