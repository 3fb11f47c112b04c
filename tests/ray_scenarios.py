"""What `test_ray.py` runs inside a network namespace: real clusters."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import psutil
import pytest
from ray.cluster_utils import Cluster
from samples import SMALL_CHAT_MODEL

from ctxrewrite import Rewriter, Scorer, SettingError, read_table, rewrite_to_file, score_to_file
from ctxrewrite.metrics.wer import WordErrorRate

SMALL = {"num_cpus": 1, "object_store_memory": 100 * 2**20, "node_ip_address": "127.0.0.1"}


def workers():
    found = psutil.Process().children(recursive=True)
    return [
        p
        for p in found
        if p.is_running() and p.status() != "zombie" and "MapWorker" in " ".join(p.cmdline())
    ]


def kill_a_worker_midway(now):
    if now.unit == "rows" and now.done >= 512 and not Path("killed").exists():
        victim, *others = workers()
        os.kill(victim.pid, signal.SIGKILL)
        Path("killed").write_text(f"1 of {1 + len(others)}")


def with_a_killed_worker(cluster, metrics):
    cluster.add_node(**SMALL)
    scorer = Scorer(metrics, on_progress=kill_a_worker_midway)
    score_to_file(scorer, read_table("in"), "scores/", ray=cluster.address)
    rewriter = Rewriter(SMALL_CHAT_MODEL, shots=1, precision="exact")
    conditions = "contextual,random-context"
    rows = read_table("few.jsonl")
    rewrite_to_file(
        rewriter, rows, "rewrites.jsonl", to="formal", condition=conditions, ray=cluster.address
    )


def with_odd_machines(cluster):
    """A driver with no token, a driver unlike its workers, and a worker unlike the others."""
    arguments = ["score", "rows.jsonl", "--metrics=wer", f"--ray={cluster.address}"]
    stranger = os.environ | {"HOME": str(Path("stranger").absolute())}
    subprocess.run([sys.executable, "-m", "ctxrewrite", *arguments], env=stranger)

    with patch.object(WordErrorRate, "settings", lambda _: {"machine": "driver"}):
        score_to_file(Scorer("wer"), read_table("rows.jsonl"), "out.jsonl", ray=cluster.address)

    unlike_the_others = patch(
        "ctxrewrite.jobs.cluster.workers_settings", lambda _: {"signatures": {}}
    )
    with unlike_the_others, pytest.raises(SettingError, match="nodes differ"):
        score_to_file(Scorer("wer"), read_table("rows.jsonl"), "mixed.jsonl", ray=cluster.address)


if __name__ == "__main__":
    cluster = Cluster(initialize_head=True, head_node_args=SMALL | {"include_dashboard": False})
    try:
        globals()[sys.argv[1]](cluster, *sys.argv[2:])
    finally:
        cluster.shutdown()
