import asyncio
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from mock_server import fails, in_turn, mock_server, says, source_in
from samples import column

from ctxrewrite import CtxRewriteError, DeadlineError, Endpoint, Rewriter, read_table

KEY = "sk-made-up-for-this-test"


def plain(server, **options):
    return Rewriter(Endpoint("model", server.url, **options), candidates=1)


def sources(count):
    return [{"source": f"text {n}", "target_style": "formal"} for n in range(count)]


@pytest.mark.parametrize(
    ("answer", "status", "rewrite"),
    [
        (says('Sure! Here is the rewrite:\n"Hello."'), "ok", "Hello."),
        (says(None), "failed", None),
        (says(None, refusal="No."), "refused", None),
        (says("Good", "length"), "cut-off", "Good"),
        (says(None, "content_filter"), "filtered", None),
        (fails(400, code="content_filter"), "filtered", None),
        (fails(400, "too many tokens"), "failed", None),
        ((200, {"unexpected": []}, {}), "failed", None),
    ],
)
def test_each_answer_gets_its_status(server, answer, status, rewrite):
    server.answer = lambda body: answer if source_in(body) == "text 0" else says("Fine.")
    odd, other = plain(server).rewrite(sources(2))
    assert (odd["status"], odd["rewrite"], other["status"]) == (status, rewrite, "ok")
    asked = [str(request["messages"]) + str(request["max_tokens"]) for request in server.requests]
    assert len(asked) == len(set(asked)) <= 4  # No retry: only another form, or the trial.


def test_requests_are_concurrent_and_rows_keep_their_order(server):
    all_here = threading.Barrier(4, timeout=20)
    server.answer = lambda body: (all_here.wait(), says(source_in(body).upper()))[1]
    rewriter = plain(server, concurrency=4)
    assert column(rewriter.rewrite(sources(8)), "rewrite") == [f"TEXT {n}" for n in range(8)]
    assert rewriter.model.usage == {"requests": 8, "prompt_tokens": 80, "completion_tokens": 24}


def test_a_429_waits_as_long_as_it_is_told(server):
    server.answer = in_turn(fails(429, Retry_After="1.2"), says("Hello."))
    start = time.monotonic()
    assert plain(server).rewrite("hi", to="formal").ok
    assert time.monotonic() - start >= 1.2


def test_retries_and_time_outs_are_bounded(server):
    server.answer = lambda _: fails(500, Retry_After="0.01")
    result = plain(server, retries=2).rewrite("hi", to="formal")
    assert (result.status, len(server.requests), "500" in result.fault) == ("failed", 3, True)
    server.answer = lambda _: time.sleep(1) or says("Late.")
    assert "in time" in plain(server, retries=0, timeout=0.1).rewrite("hi", to="formal").fault


def test_an_empty_quota_stops_the_run_and_keeps_what_is_done(server, run, jsonl):
    server.answer = in_turn(says("One."), says("Two."), fails(429, code="insufficient_quota"))
    command = (
        "rewrite",
        jsonl(sources(9)),
        "--model",
        "m",
        "--base-url",
        server.url,
        "-o",
        "r.csv",
    )
    options = ("--candidates", 1, "--concurrency", 1)
    stopped = run(*command, *options)
    assert (stopped.status, len(server.requests), "add credit" in stopped.err) == (1, 3, True)
    assert column(read_table(next(Path().glob("*.partial.jsonl"))), "rewrite") == ["One.", "Two."]

    server.answer = in_turn(says("More."))
    assert "7 requests, 2 replies from the cache, 70 tokens in" in run(*command, *options).err
    assert "0 requests" in run(*command, *options).err
    assert "9 requests" in run(*command, *options, "--no-cache").err


def test_the_length_cap_suits_the_server(server):
    def reasoning_model(body):
        wrong = next((name for name in ("max_tokens", "temperature") if name in body), None)
        return fails(400, f"Unsupported parameter: '{wrong}'") if wrong else says("Hello.")

    server.answer = reasoning_model
    assert column(plain(server, concurrency=1).rewrite(sources(3)), "status") == ["ok"] * 3
    first, *_, last = server.requests
    assert ("max_completion_tokens" in first, "max_completion_tokens" in last) == (False, True)
    assert len(server.requests) == 5


def test_the_papers_two_set_ups(server):
    Rewriter(Endpoint("model", server.url), candidates=1, shots=2).rewrite("hi", to="formal")
    server.answer = in_turn((200, {"choices": [{"text": 'Hello."', "finish_reason": "stop"}]}, {}))
    assert plain(server, completion=True).rewrite("hi", to="formal").rewrite == "Hello."
    chat, completion = server.requests
    assert column(chat["messages"], "role").count("assistant") == 2
    assert (completion["path"], completion["prompt"].count("Paraphrase: ")) == (
        "/v1/completions",
        11,
    )


def test_the_key_is_sent_and_never_shown(server, run, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    server.answer = lambda _: fails(401, f"Incorrect API key: {KEY}")
    finished = run("rewrite", "--text", "hi", "--to", "formal", "--model", "m", "--candidates", 1)
    (line,) = finished.err.splitlines()
    assert server.requests[0]["key"] == f"Bearer {KEY}"
    assert ("check OPENAI_API_KEY" in line, KEY in line) == (True, False)
    assert "hunter2" not in Endpoint("m", server.url.replace("//", "//me:hunter2@")).signature


def test_a_server_that_is_down_stops_the_run():
    with mock_server() as closed:
        pass
    with pytest.raises(CtxRewriteError, match=r"cannot be reached .*; check --base-url"):
        plain(closed, retries=0).rewrite(sources(3))


def test_the_async_call_keeps_its_deadline_over_all_retries(server):
    assert asyncio.run(plain(server).arewrite("hi", to="formal", deadline=30)).rewrite == "HI"
    server.answer = lambda _: fails(503, Retry_After="0.2")
    with pytest.raises(DeadlineError):
        asyncio.run(plain(server, retries=1000).arewrite("hi", to="formal", deadline=0.5))
    time.sleep(0.3)
    sent = len(server.requests)
    time.sleep(0.5)
    assert len(server.requests) == sent


def test_one_candidate_on_a_server_never_imports_torch(server):
    arguments = ["rewrite", "--text", "hi", "--to", "formal", "--candidates", "1", "--model", "m"]
    command = [sys.executable, "-X", "importtime", "-m", "ctxrewrite", *arguments]
    finished = subprocess.run([*command, "--base-url", server.url], capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in finished.stderr.splitlines()}
    assert (finished.stdout, "httpx2" in imported, "torch" in imported) == ("HI\n", True, False)
