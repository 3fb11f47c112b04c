"""Long runs on bad days."""

import json
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import polars as pl
import pytest
import torch
from mock_server import fails, says, source_in
from samples import column
from scripted import rewriter_that

from ctxrewrite import CtxRewriteError, Scorer, read_table, rewrite_to_file, score_to_file
from ctxrewrite.jobs.journal import sole_writer
from ctxrewrite.metrics.scorer import Scoring
from ctxrewrite.models.batches import map_in_batches
from ctxrewrite.tables import shards

COMMAND = [sys.executable, "-m", "ctxrewrite"]


def numbered(count):
    return [{"source": f"row {n} as it was", "rewrite": f"row {n % 7} now"} for n in range(count)]


def files():
    return sorted(path.name for path in Path().iterdir())


@pytest.fixture
def chunks(monkeypatch):
    """The first row of each chunk that is scored. A run is interrupted at its `stop_at`th."""

    class Chunks(list):
        stop_at = None

    seen, process = Chunks(), Scoring.process

    def watched(self, chunk):
        seen.append(int(chunk[0]["source"].split()[1]))
        if len(seen) == seen.stop_at:
            raise KeyboardInterrupt
        return process(self, chunk)

    monkeypatch.setattr(Scoring, "process", watched)
    return seen


def test_the_same_command_resumes_after_the_last_whole_chunk(run, jsonl, chunks):
    command = ("score", jsonl(numbered(1000)), "--metrics=wer", "-o", "out.csv")
    undisturbed = run(*command).err, Path("out.csv").read_text()
    chunks.clear()
    chunks.stop_at = 3
    assert run(*command).status == 130
    assert Path("out.csv").read_text() == undisturbed[1]
    with next(Path().glob("*.partial.jsonl")).open("a") as journal:
        journal.write('{"source": "of an unfinished chunk"}\n{"source": "cut sh')
    resumed = run(*command)
    assert chunks == [0, 256, 512, 512, 768]
    assert resumed.err == f"Resuming after 512 finished rows.\n{undisturbed[0]}"
    assert Path("out.csv").read_text() == undisturbed[1]
    assert files() == ["out.csv", "out.csv.meta.json", "rows.jsonl"]


@pytest.mark.parametrize("change", ["input", "setting"])
def test_a_change_starts_afresh_and_keeps_the_other_runs_rows(change, run, jsonl, chunks):
    rows, chunks.stop_at = numbered(600), 2
    run("score", jsonl(rows), "--metrics=wer", "-o", "out.jsonl")
    rows[0]["rewrite"] += "!" * (change == "input")
    metric = "wer" if change == "input" else "rouge"
    assert (
        "input or settings differ"
        in run("score", jsonl(rows), "--metrics", metric, "-o", "out.jsonl").err
    )
    assert chunks == [0, 256, 0, 256, 512]
    assert read_table(next(Path().glob("*.partial.jsonl"))).row_count == 256


def test_a_chunk_with_a_hole_from_a_power_cut_is_done_again(run, jsonl, chunks):
    command, chunks.stop_at = ("score", jsonl(numbered(600)), "--metrics=wer", "-o", "out.csv"), 3
    run(*command)
    journal = next(Path().glob("*.partial.jsonl"))
    journal.write_bytes(journal.read_bytes().replace(b"row 300", bytes(7)))
    assert (run(*command).status, chunks) == (0, [0, 256, 512, 256, 512])


def test_each_setting_of_a_rewrite_has_a_journal_of_its_own(tmp_path):
    def interrupt(progress):
        if progress.done:
            raise KeyboardInterrupt

    def journals_after(to="formal", condition="contextual", **settings):
        rewriter = rewriter_that(str.upper, on_progress=interrupt, **settings)
        with pytest.raises(KeyboardInterrupt):
            rewrite_to_file(rewriter, numbered(1), tmp_path / "o.csv", to=to, condition=condition)
        return len(list(tmp_path.glob("*.partial.jsonl")))

    assert journals_after() == 1
    changes = {"to": "polite", "condition": "non-contextual", "seed": 1, "temperature": 0.5}
    changes |= {"context_window": 1, "withhold": True, "keep": "row", "examples": numbered(1)}
    for count, (name, value) in enumerate(changes.items(), start=2):
        assert journals_after(**{name: value}) == count, name


def test_the_settings_of_the_checks_count_for_resuming():
    changes = [
        {},
        {"candidates": 3},
        {"alternatives": 2},
        {"alternatives": 3},
        {"precision": "exact"},
    ]
    rewriters = (rewriter_that(str, **{"candidates": 2} | each) for each in changes)
    assert len({str(each.stream([]).settings) for each in rewriters}) == len(changes)


def test_rewriting_resumes_with_no_row_lost_or_doubled(run, jsonl, server):
    rows = [{"context": f"c{n}", "source": f"text {n}"} for n in range(50)]
    command = ["rewrite", jsonl(rows), "--to=formal", "--condition=contextual,random-context"]
    command += ["--model=m", "--base-url", server.url, "--no-cache", "-o", "out.jsonl"]
    answer = server.answer
    server.answer = lambda body: fails(401) if source_in(body) == "text 40" else answer(body)
    assert run(*command).status == 1
    server.answer = lambda body: says(f"Later {source_in(body)}")
    assert run(*command).status == 0
    expected = [f"TEXT {n}" if n < 32 else f"Later text {n}" for n in range(50) for _ in "12"]
    assert column(read_table("out.jsonl"), "rewrite") == expected


@pytest.mark.tier2
def test_a_run_killed_at_ten_random_moments_gives_the_same_rows(jsonl, tmp_path):
    command = [*COMMAND, "score", jsonl(numbered(40_000)), "--metrics=wer,rouge", "-o"]
    subprocess.run([*command, tmp_path / "calm.jsonl"], check=True)
    expected, draw = (tmp_path / "calm.jsonl").read_bytes(), random.Random(0)
    for size in sorted(draw.randrange(len(expected) * 4 // 5) for _ in range(10)):
        with subprocess.Popen([*command, tmp_path / "out.jsonl"]) as process:
            at_start = sum(p.stat().st_size for p in tmp_path.glob("*.partial.jsonl"))
            while sum(p.stat().st_size for p in tmp_path.glob("*.partial.jsonl")) <= max(
                size, at_start
            ):
                assert process.poll() is None
                time.sleep(0.002)
            time.sleep(draw.random() / 100)
            process.kill()
        assert process.returncode == -signal.SIGKILL
        assert not (tmp_path / "out.jsonl").exists()
    subprocess.run([*command, tmp_path / "out.jsonl"], check=True)
    assert (tmp_path / "out.jsonl").read_bytes() == expected


def test_a_full_disk_gets_one_message_and_the_run_resumes(run, jsonl):
    resource = pytest.importorskip("resource")
    arguments = ["score", jsonl(numbered(1000)), "--metrics=wer", "-o", "out.csv"]
    Path("out.csv").write_text("earlier")
    full = subprocess.run(
        [*COMMAND, *arguments],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000)),
        capture_output=True,
        text=True,
    )
    assert (full.returncode, Path("out.csv").read_text()) == (1, "earlier")
    assert full.stderr.splitlines()[-1].startswith("error: cannot write out.csv")
    assert "Resuming after 256" in run(*arguments).err
    assert column(read_table("out.csv"), "source") == column(numbered(1000), "source")


def test_a_second_run_on_one_output_and_the_input_as_output_are_refused(run, jsonl):
    path = jsonl(numbered(2))
    with sole_writer(Path("out.csv")):
        assert "another run is writing" in run("score", path, "--metrics=wer", "-o", "out.csv").err
    assert "is also the input" in run("score", path, "--metrics=wer", "-o", "./rows.jsonl").err
    assert (files(), list(read_table(path))) == (["rows.jsonl"], numbered(2))


def test_standard_input_and_an_iterator_are_never_mixed_with_another_run(tmp_path, chunks):
    chunks.stop_at = 2
    with pytest.raises(KeyboardInterrupt):
        score_to_file(Scorer("wer"), iter(numbered(300)), tmp_path / "out.jsonl")
    score_to_file(Scorer("wer"), iter(numbered(300)[::-1]), tmp_path / "out.jsonl")
    assert column(read_table(tmp_path / "out.jsonl"), "source")[0] == "row 299 as it was"
    command = [*COMMAND, "score", "-", "--metrics=wer", "-o", tmp_path / "out.jsonl"]
    subprocess.run(command, input=json.dumps(numbered(1)[0]), text=True, check=True)
    assert read_table(tmp_path / "out.jsonl").row_count == 1


def test_shards_go_in_and_out_with_one_schema(run, jsonl, monkeypatch):
    monkeypatch.setattr(shards, "ROWS_IN_A_SHARD", 2)
    Path("in").mkdir()
    jsonl([row | {"note": 1} for row in numbered(2)], "in/a.jsonl")
    pl.DataFrame([row | {"note": "late"} for row in numbered(1)]).write_parquet("in/b.parquet")
    for _ in range(2):
        assert run("score", "in", "--metrics=wer", "-o", "out/").status == 0
    assert len(list(Path("out").iterdir())) == 2
    assert pl.read_parquet("out/*")["note"].to_list() == ["1", "1", "late"]
    assert (
        "one within the other"
        in run("score", "out/part-00000.parquet", "--metrics=wer", "-o", "out/").err
    )
    Path("out/notes.txt").touch()
    assert "holds more than" in run("score", "in", "--metrics=wer", "-o", "out/").err


def test_a_batch_that_runs_out_of_gpu_memory_is_halved():
    def run(batch):
        if sum(map(len, batch)) > 4:
            raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB")
        return [text.upper() for text in batch]

    assert map_in_batches(run, ["abc", "d", "ef", "gh"], 100) == ["ABC", "D", "EF", "GH"]
    with pytest.raises(CtxRewriteError, match="ran out of memory"):
        map_in_batches(run, ["too long"], 100)
