"""A real llama.cpp server, with a real but very small model."""

import re
import subprocess
from dataclasses import asdict
from pathlib import Path

import pytest
from samples import ROWS, SMALL_CHAT_MODEL, column
from to_gguf import write_gguf
from transformers import pipeline

from ctxrewrite import Endpoint, read_table
from ctxrewrite.llm.client import TRIAL

pytestmark = pytest.mark.tier2

KEY = "made-up-for-this-test"


@pytest.fixture(scope="module")
def url(tmp_path_factory, folder_of):
    model = tmp_path_factory.mktemp("llama") / "model.gguf"
    write_gguf(Path(folder_of(SMALL_CHAT_MODEL)), model)
    options = f"--host 127.0.0.1 --port 0 --ctx-size 1024 --parallel 1 --threads 1 --api-key {KEY}"
    log = model.with_suffix(".log")
    with (
        log.open("w") as output,
        subprocess.Popen(["llama-server", "-m", model, *options.split()], stderr=output) as server,
    ):
        try:
            while not (found := re.search(r"listening on (http://\S+:[1-9]\d*)", log.read_text())):
                with pytest.raises(subprocess.TimeoutExpired):
                    server.wait(0.2)
            yield f"{found[1]}/v1"
        finally:
            server.kill()


@pytest.fixture
def rewrite(url, run, jsonl, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    options = f"--to formal --model small --base-url {url} --candidates 1 --shots 1 -o out.jsonl"
    return lambda rows, *more: run("rewrite", jsonl(rows), *options.split(), *more)


def test_its_reply_is_that_of_transformers(url, folder_of):
    (reply,) = Endpoint("small", url, api_key=KEY, max_tokens=24).generate([TRIAL])
    chat = pipeline("text-generation", folder_of(SMALL_CHAT_MODEL), dtype="float32", device="cpu")
    (said,) = chat(list(map(asdict, TRIAL.messages)), do_sample=False, max_new_tokens=24)
    assert reply.text == said["generated_text"][-1]["content"]


@pytest.mark.parametrize("api", [(), ("--completion",)])
def test_a_table_is_rewritten_and_then_comes_from_the_cache(rewrite, api):
    assert rewrite(ROWS[:3], *api).status == 0
    assert column(read_table("out.jsonl"), "status") == ["ok"] * 3
    assert "0 requests, 3 replies from the cache" in rewrite(ROWS[:3], *api).err


def test_a_text_beyond_its_window_fails_alone_with_its_message(rewrite):
    assert rewrite([{"source": "1 2 3 " * 400}, ROWS[0]]).status == 3
    long, short = read_table("out.jsonl")
    assert ("context size" in long["fault"], short["status"]) == (True, "ok")


def test_a_wrong_key_stops_the_run(rewrite, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "another-made-up-key")
    assert "401 (Invalid API Key); check OPENAI_API_KEY" in rewrite(ROWS).err


def test_the_doctor_tries_it(url, run, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    finished = run("doctor", "--model=small", f"--base-url={url}", "--candidates=1")
    assert (finished.status, "Server: small answered" in finished.out) == (0, True)
