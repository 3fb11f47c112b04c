"""Where a run's chunks are done: in this process, or on a Ray cluster."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice

from ctxrewrite.errors import missing_extra
from ctxrewrite.records import Row
from ctxrewrite.tables.stage import Stage


@dataclass(frozen=True)
class Placement:
    settings: Row
    """The stage's settings, as they are where it is done."""
    results: Callable[[int], Generator[tuple[int, Iterable[Row]], None, None]]
    """The size and the rows of each chunk, after the first so many."""


def in_this_process(stage: Stage) -> Placement:
    def results(skipped: int) -> Generator[tuple[int, Iterable[Row]], None, None]:
        for chunk in islice(stage.chunks(), skipped, None):
            yield len(chunk), stage.process(chunk)

    return Placement(stage.settings, results)


@contextmanager
def placed(stage: Stage, ray: str | None) -> Iterator[Placement]:
    """`ray` is a cluster's address, `local`, or None for this process."""
    if not ray:
        yield in_this_process(stage)
        return
    try:
        from ctxrewrite.jobs.cluster import connected, on_cluster, workers_settings
    except ImportError as error:
        raise missing_extra("ray", "--ray") from error
    stage.portable()  # A stage that cannot travel is refused before a cluster starts.
    with connected(ray):
        settings = workers_settings(stage)
        yield Placement(settings, partial(on_cluster, stage, settings))
