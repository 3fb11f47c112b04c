"""Ray runs only in a network namespace of its own, which has nothing but loopback."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from samples import ROWS, SMALL_CHAT_MODEL, column

from ctxrewrite import Rewriter, Scorer, read_table, write_table

pytestmark = pytest.mark.tier2

METRICS = "rouge,chrf,sbert"
SCENARIOS = Path(__file__).with_name("ray_scenarios.py")


def isolated(folder, *arguments):
    namespace = [
        "unshare",
        "--net",
        "--map-root-user",
        "sh",
        "-c",
        'ip link set lo up && exec "$@"',
    ]
    environment = os.environ | {"RAY_USAGE_STATS_ENABLED": "0", "HF_HUB_OFFLINE": "1"}
    command = [*namespace, "-", sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, timeout=900
    )


def test_two_nodes_give_the_same_rows_as_one_process_though_a_worker_is_killed(tmp_path, jsonl):
    rows = [
        ROWS[n % 12] | {"source": f"{ROWS[n % 11]['source']} {n % 5}", "n": n} for n in range(5000)
    ]
    write_table(rows[:3000], tmp_path / "in/a.parquet")
    write_table(rows[3000:], tmp_path / "in/b.jsonl")
    jsonl(ROWS[:2], "few.jsonl")
    scores = Scorer(METRICS).score(rows)
    rewriter = Rewriter(SMALL_CHAT_MODEL, shots=1, precision="exact")
    rewrites = rewriter.rewrite(ROWS[:2], to="formal", condition="contextual,random-context")

    finished = isolated(tmp_path, SCENARIOS, "with_a_killed_worker", METRICS)
    assert finished.returncode == 0, finished.stderr
    assert (tmp_path / "killed").read_text() == "1 of 2"
    for name in ("n", *METRICS.split(",")):
        found = column(read_table(tmp_path / "scores"), name)
        assert found == pytest.approx(column(scores, name), abs=1e-5)
    assert list(read_table(tmp_path / "rewrites.jsonl")) == rewrites


def test_the_command_starts_a_local_cluster_and_sends_it_a_users_metric(tmp_path, jsonl):
    (tmp_path / "mine.py").write_text("def length(rewrite):\n    return len(rewrite)\n")
    metrics = f"wer,{tmp_path}/mine.py:length"
    arguments = ["score", jsonl(ROWS), "--metrics", metrics, "--ray=local", "-o", "out.jsonl"]
    finished = isolated(tmp_path, "-m", "ctxrewrite", *arguments)
    assert finished.returncode == 0, finished.stderr
    assert list(read_table(tmp_path / "out.jsonl")) == Scorer(metrics).score(ROWS)


def test_a_missing_token_is_named_and_signatures_are_the_workers(tmp_path, jsonl, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))  # Ray keeps the cluster's token there.
    jsonl(ROWS)
    finished = isolated(tmp_path, SCENARIOS, "with_odd_machines")
    assert finished.returncode == 0, finished.stderr
    assert "do not share a token; copy what `ray get-auth-token` prints" in finished.stderr
    (record,) = tmp_path.glob("out*.meta.json")
    assert json.loads(record.read_text())["signatures"] == Scorer("wer").signatures
