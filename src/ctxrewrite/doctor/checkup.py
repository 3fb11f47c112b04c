"""Look over the machine, a job's models and its servers."""

import os
import shutil
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ctxrewrite.doctor.needs import Target, jobs_of_experiment, models_of
from ctxrewrite.errors import ModelError
from ctxrewrite.llm.endpoint import Endpoint
from ctxrewrite.metrics.scorer import Scorer
from ctxrewrite.models import hub
from ctxrewrite.progress import OnProgress, ignore_progress
from ctxrewrite.records import Status
from ctxrewrite.rewriting.rewriter import Rewriter

if TYPE_CHECKING:
    from ctxrewrite.models.hardware import Machine


@dataclass(frozen=True, slots=True)
class NeededModel:
    name: str
    uses: tuple[str, ...]
    bytes_to_download: int | None
    """0 if it is on disk; None if there is a `fault`."""
    fault: str | None = None


@dataclass(frozen=True, slots=True)
class Trial:
    model: str
    seconds: float
    reply: str | None
    fault: str | None = None


@dataclass(frozen=True, slots=True)
class Checkup:
    machine: "Machine"
    cache: Path
    free_disk: int
    """In bytes, where the cache is."""
    models: list[NeededModel]
    trials: list[Trial]

    @property
    def bytes_to_download(self) -> int:
        return sum(model.bytes_to_download or 0 for model in self.models)

    @property
    def faults(self) -> list[str]:
        """What would stop the jobs, each with its remedy."""
        found = [each.fault for each in self.models if each.fault]
        found += [each.fault for each in self.trials if each.fault]
        if self.bytes_to_download > self.free_disk:
            found.append(f"the models do not fit in {self.cache}; free some disk, or set HF_HOME")
        return found


def diagnose(
    *jobs: Rewriter | Scorer | str | os.PathLike[str],
    to: str | os.PathLike[str] | None = None,
    models: Sequence[str] = (),
    fetch: bool = False,
    device: str = "auto",
    allow_pickle: bool = False,
    on_progress: OnProgress = ignore_progress,
) -> Checkup:
    """Tell what jobs need and whether they have it.

    It loads no model, and sends each server one request.

    Args:
        jobs: Each a `Rewriter`, a `Scorer` or an experiment's settings file. By default, the
            default rewriter and scorer.
        to: The style that they are for. By default, any that they know.
        models: Further Hub ids or folders to look for.
        fetch: Download what is missing, so that the jobs then need no network.
        device, allow_pickle, on_progress: As for `Scorer`.

    Returns:
        The `faults` that would stop the jobs, `bytes_to_download`, the `machine`, the `cache` and
        its `free_disk`, each of the `models`, and the servers' `trials`.

    Raises:
        SettingError: The device cannot be used, or the style is unknown.
        InputError: A settings file or a style cannot be read.
        ModelError: An adapter cannot be read, so its base is not known.
    """
    from ctxrewrite.models.hardware import machine_with

    machine = machine_with(device)
    targeted: list[tuple[Rewriter | Scorer, Target]] = []
    for given in jobs or (Rewriter(), Scorer()):
        if isinstance(given, Rewriter | Scorer):
            targeted.append((given, None if to is None else os.fspath(to)))
        else:
            targeted += jobs_of_experiment(Path(given), allow_pickle)

    uses: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for name, use in (need for job in targeted for need in models_of(*job)):
        uses[name][use] = None
    needed = [
        _looked_for(name, tuple(uses[name]), fetch, allow_pickle, on_progress)
        for name in dict.fromkeys([*uses, *models])
    ]
    backends = (job.model if isinstance(job, Rewriter) else job.rubric_model for job, _ in targeted)
    servers = {each.signature: each for each in backends if isinstance(each, Endpoint)}
    cache = hub.cache_folder().absolute()
    disk = shutil.disk_usage(next(filter(Path.exists, (cache, *cache.parents))))
    return Checkup(machine, cache, disk.free, needed, list(map(_tried, servers.values())))


def _looked_for(
    name: str, uses: tuple[str, ...], fetch: bool, allow_pickle: bool, on_progress: OnProgress
) -> NeededModel:
    try:
        if fetch:
            hub.fetch(name, on_progress, allow_pickle)
        return NeededModel(name, uses, hub.bytes_to_download(name, allow_pickle))
    except ModelError as error:
        return NeededModel(name, uses, None, str(error))


def _tried(server: Endpoint) -> Trial:
    start = time.monotonic()
    reply = server.trial()
    seconds = time.monotonic() - start
    # A base model may run on past the trial's few tokens, which is no fault of the server.
    if reply.text and reply.status in (Status.OK, Status.CUT_OFF):
        return Trial(server.name, seconds, reply.text)
    fault = f"a harmless text to {server.name} was {reply.status}; check the server's filters"
    return Trial(server.name, seconds, None, str(reply.fatal or reply.fault or fault))
