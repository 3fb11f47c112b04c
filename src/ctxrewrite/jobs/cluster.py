"""Do a run's chunks on Ray Data, in a pool of actors that each load the models once.

The machine that starts the run reads and writes every row, so workers need no shared files, and
order, types and resuming are just as they are in one process.
"""

import json
import logging
import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from typing import Any

# Ray reads these when it is imported.
os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
os.environ.setdefault("RAY_DATA_DISABLE_PROGRESS_BARS", "1")

import ray
import ray.data

from ctxrewrite import errors
from ctxrewrite.errors import CtxRewriteError, SettingError, first_line
from ctxrewrite.records import PlacedRow, Row
from ctxrewrite.tables.jsonl import to_line
from ctxrewrite.tables.stage import Stage

LOCAL = "local"
# A worker holds its own copy of the models, so one for each core would run out of memory.
_CORES_FOR_A_WORKER = 4


def workers_settings(stage: Stage) -> Row:
    """A worker's device and copies of the models may differ from this machine's."""
    _, resources = _pool(wants_gpu=stage.options.device != "cpu")
    make = stage.portable()
    # Its process ends with the call, and so lets go of the models.
    ask = ray.remote(max_calls=1, **resources)(lambda: _Worker(make).answer())
    settings: Row = _opened(ray.get(ask.remote()))["settings"]
    return settings


def on_cluster(
    stage: Stage, settings: Row, skipped: int
) -> Generator[tuple[int, Iterable[Row]], None, None]:
    """The size and the rows of each chunk after the first `skipped`, in order."""
    make, table, chunk_rows = stage.portable(), stage.table.rereadable(), stage.chunk_rows

    def read(_: object) -> Iterator[dict[str, list[bytes]]]:
        for chunk in islice(table.chunks(chunk_rows), skipped, None):
            yield {"chunk": [to_line({"rows": [[row, row.place, row.problem] for row in chunk]})]}

    workers, resources = _pool(wants_gpu=stage.options.device != "cpu")
    here = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}
    results = (
        ray.data.from_items([0])
        .map_batches(read, batch_size=None, num_cpus=0, label_selector=here)
        .map(
            _Worker,
            fn_constructor_args=[make],
            compute=ray.data.ActorPoolStrategy(size=workers),
            **resources,
        )
    )
    for batch in results.iter_batches(batch_size=None):
        for result in map(_opened, batch["result"]):
            if result["settings"] != settings:
                raise SettingError(
                    "the Ray nodes differ in number format, models or version, so no one signature "
                    "fits their rows; use --precision exact, and run `ctxrewrite doctor` on each"
                )
            yield result["size"], result["rows"]


class _Worker:
    def __init__(self, make: Callable[[], Stage]) -> None:
        self._stage = make()

    def __call__(self, item: dict[str, bytes]) -> dict[str, bytes]:
        chunk = [PlacedRow(*parts) for parts in json.loads(item["chunk"])["rows"]]
        return {"result": self.answer(chunk)}

    def answer(self, chunk: Sequence[PlacedRow] = ()) -> bytes:
        try:
            settings = self._settings  # First, since a user's metric may change as it works.
            rows = list(self._stage.process(chunk)) if chunk else []
            return to_line({"size": len(chunk), "rows": rows, "settings": settings})
        except CtxRewriteError as error:  # Ray would wrap it in a traceback.
            return to_line({"kind": type(error).__name__, "error": str(error)})

    @cached_property
    def _settings(self) -> Row:
        return self._stage.settings


def _opened(answer: bytes) -> Row:
    result: Row = json.loads(answer)
    if "error" in result:
        raise getattr(errors, result["kind"], CtxRewriteError)(result["error"])
    return result


@contextmanager
def connected(address: str) -> Iterator[None]:
    """A connection that the caller made stays open."""
    is_ours = not ray.is_initialized()
    if is_ours:
        local: dict[str, Any] = {"include_dashboard": False, "_node_ip_address": "127.0.0.1"}
        try:
            ray.init(
                address,
                logging_level=logging.ERROR,
                log_to_driver=False,
                **(local if address == LOCAL else {}),
            )
        except ray.exceptions.AuthenticationError:
            raise SettingError(
                f"Ray at {address} and this machine do not share a token; copy what `ray "
                "get-auth-token` prints on the head node to ~/.ray/auth_token, or set "
                "RAY_AUTH_MODE=disabled if the cluster has it so"
            ) from None
        except (ConnectionError, ValueError, RuntimeError) as error:
            raise SettingError(
                f"cannot reach Ray at {address} ({first_line(error)}); start it, or use --ray local"
            ) from None
    context = ray.data.DataContext.get_current()
    context.execution_options.preserve_order = True
    context.target_max_block_size = 1  # One chunk a block, so that each can go to any worker.
    logging.getLogger("ray.data").setLevel(logging.ERROR)
    try:
        yield
    except ray.exceptions.RayError as error:
        raise CtxRewriteError(
            f"the Ray job failed ({first_line(getattr(error, 'cause', error))}); check that "
            "every node has this version of ctxrewrite, then run it again to resume"
        ) from None
    finally:
        if is_ours:
            ray.shutdown()


def _pool(wants_gpu: bool) -> tuple[int, dict[str, Any]]:
    """How many workers the cluster holds, and what each takes: a GPU, or a few cores."""
    nodes = [n["Resources"] for n in ray.nodes() if n["Alive"]]  # type: ignore[no-untyped-call]
    if wants_gpu and (gpus := sum(int(node.get("GPU", 0)) for node in nodes)):
        return gpus, {"num_gpus": 1}
    cores = [int(node["CPU"]) for node in nodes if node.get("CPU")]
    if not cores:
        raise SettingError("the Ray cluster has no cores to work on; add a node")
    each = min(*cores, _CORES_FOR_A_WORKER)
    return sum(count // each for count in cores), {"num_cpus": each}
