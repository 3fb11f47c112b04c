"""How real servers differ, replayed on a mock in the shapes that their docs and users report."""

import json
import sqlite3
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mock_server import fails, in_turn, says, source_in
from samples import column

from ctxrewrite import (
    Endpoint,
    EndpointError,
    OutputError,
    Rewriter,
    SettingError,
    read_table,
    run_experiment,
)
from ctxrewrite.llm import client
from ctxrewrite.llm.generator import Message, Prompt, Reply
from ctxrewrite.llm.responses import Response, read_response

KEY = "sk-made-up-for-this-test"


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(client, "uniform", lambda *_: 0.01)


def ask(server, *texts, temperature=0.0, url=None, **options):
    opening = (Message("system", "Shout."),)
    prompts = [Prompt(opening, f'Say: "{text}"', '"', "\n", 20, temperature) for text in texts]
    return Endpoint("m", url or server.url, concurrency=1, **options).generate(prompts)


def shout(body):
    return says(source_in(body).upper())


def command(server, table, *options):
    model = ("--model", "m", "--base-url", server.url, "--candidates", 1)
    return "rewrite", table, "--to", "formal", "-o", "out.jsonl", *model, *options


def sources(count):
    return [{"source": f"text {n}"} for n in range(count)]


@pytest.mark.parametrize(
    "unfinished",
    [
        says("", "length", reasoning="The user wants"),
        says(None, "length", reasoning_content="The user wants"),
        says("<think>The user wants", "length"),
        says("The user wants", "length"),  # The template opened the block itself.
    ],
)
def test_a_thinking_model_needs_no_options(server, unfinished):
    server.answer = lambda body: shout(body) if body["max_tokens"] > 3000 else unfinished
    assert ask(server, "a", "b", "c") == [Reply("A"), Reply("B"), Reply("C")]
    assert len(server.requests) == 4


def test_a_thinking_model_with_a_small_window_is_left_to_fill_it(server):
    def answer(body):
        if "max_tokens" not in body and "max_completion_tokens" not in body:
            return shout(body)
        too_large = fails(400, "'max_tokens' or 'max_completion_tokens' is too large")
        return says("", "length") if body.get("max_tokens", 9000) < 4096 else too_large

    server.answer = answer
    assert (ask(server, "a", "b"), len(server.requests)) == ([Reply("A"), Reply("B")], 5)


def test_the_users_own_limit_is_kept_and_named_as_the_cause(server):
    server.answer = lambda _: says("", "length")
    first, _ = ask(server, "a", "b", max_tokens=50)
    assert "raise --max-tokens" in str(first.fatal)
    assert set(column(server.requests, "max_tokens")) == {50}


def forbids(name):
    detail = {
        "loc": ["body", name],
        "msg": "Extra inputs are not permitted",
        "input": "temperature",
    }
    return 422, {"object": "error", "message": {"detail": [detail]}}, {}


@pytest.mark.parametrize(
    ("name", "rejection"),
    [
        ("temperature", fails(400, "`temperature` is deprecated for this model.")),
        ("seed", forbids("seed")),
        ("seed", (400, [{"error": {"message": 'Unknown name "seed": Cannot find field.'}}], {})),
        ("seed", (200, {"error": {"code": 400, "metadata": {"raw": "Kein seed!"}}}, {})),
    ],
)
def test_a_rejected_parameter_is_dropped_and_no_other(server, name, rejection, caplog):
    server.answer = lambda body: rejection if name in body else shout(body)
    assert ask(server, "a", "b", temperature=0.5) == [Reply("A"), Reply("B")]
    first, _, last = server.requests
    assert (first.keys() - last.keys(), caplog.messages) == ({name}, [f"m takes no {name}."])


@pytest.mark.parametrize("own", [{"reasoning_effort": "low"}, {"extra_body": {"seed": 1}}])
def test_what_the_user_asked_for_is_never_dropped(server, own):
    name = next(iter(own.get("extra_body", own)))
    server.answer = lambda body: forbids(name) if name in body else shout(body)
    assert f"{name}: Extra inputs" in str(ask(server, "a", "b", **own)[0].fatal)


def test_one_rows_error_teaches_nothing_about_the_server(server):
    bad = fails(400, "cannot parse 'temperature of the seed'")
    server.answer = lambda body: bad if source_in(body) == "a" else shout(body)
    assert [reply.text for reply in ask(server, "a", "b", temperature=0.5)] == [None, "B"]
    assert server.requests[0].keys() == server.requests[-1].keys()
    assert server.requests[-1]["messages"][0]["role"] == "system"


@pytest.mark.parametrize("words", ["System role not supported", "Roles must alternate"])
def test_a_server_with_no_system_role_gets_the_instructions_from_the_user(server, words):
    server.answer = lambda b: fails(400, words) if b["messages"][0]["role"] != "user" else shout(b)
    assert (ask(server, "a", "b"), len(server.requests)) == ([Reply("A"), Reply("B")], 3)
    assert server.requests[-1]["messages"] == [{"role": "user", "content": 'Shout.\n\nSay: "b"'}]


def test_content_may_be_a_list_of_parts(server):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
    parts = [thinking, {"type": "text", "text": "Good "}, {"type": "text", "text": "day."}]
    server.answer = lambda _: says(parts)
    assert ask(server, "a") == [Reply("Good day.")]


@pytest.mark.parametrize(
    "bad",
    [
        *(says("Half a", ending) for ending in ("error", "abort", "new_word", None, "length")),
        says(""),
        says("<think>Hm.</think>\n"),
        says("Half a", "content_filter"),
    ],
)
def test_only_a_good_ending_is_ok_or_cached(server, bad):
    server.answer = lambda _: bad
    assert ask(server, "a", cache=True)[0].status != "ok"
    server.answer = in_turn(says("whole", "eos"), says("not asked"))
    assert ask(server, "a", cache=True) == ask(server, "a", cache=True) == [Reply("whole")]


@pytest.mark.parametrize(
    ("text", "status"), [("", "cut-off"), (None, "cut-off"), ("Half a", "ok"), ("No.", "refused")]
)
def test_a_bad_entry_of_the_first_cache_format_is_not_served(server, tmp_path, text, status):
    ask(server, "a", cache=tmp_path / "old")
    with closing(sqlite3.connect(tmp_path / "old")) as old, old:
        old.execute("UPDATE replies SET reply = ?", [json.dumps({"text": text, "status": status})])
        old.execute("PRAGMA user_version = 1")
    assert (ask(server, "a", cache=tmp_path / "old"), len(server.requests)) == ([Reply("A")], 2)


@pytest.mark.parametrize(
    ("answer", "requests"),
    [
        ((200, {"error": {"code": 502, "message": "Its words"}}, {}), 2),
        ((200, {"error": "Its words"}, {}), 2),
        ((200, {"choices": [{"error": {"code": 429, "message": "Its words"}}]}, {}), 2),
        ((200, {"error": {"code": 413, "message": "Its words"}}, {}), 1),
        ((503, [{"error": {"code": 503, "message": "Its words"}}], {}), 2),
        ((413, {"detail": "Its words"}, {}), 1),
    ],
)
def test_an_error_gives_its_message_wherever_it_is_put(server, answer, requests):
    server.answer = lambda _: answer
    assert "(Its words)" in ask(server, "a", retries=1)[0].fault
    assert len(server.requests) == requests


NAMES = "error message choices content text finish_reason usage code type prompt_tokens refusal"
JSON = st.recursive(
    st.none() | st.integers() | st.floats() | st.sampled_from(["stop", "length", "", "\ud800"]),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(NAMES.split()), inner),
)


@given(st.sampled_from([200, 400, 500]), JSON, JSON)
def test_no_response_is_ok_without_text_or_ends_in_a_traceback(status, choice, rest):
    body = {"choices": [choice], "usage": rest} if status == 200 else rest
    outcome, _ = read_response(Response(status, json.dumps(body)))
    assert (outcome.text if isinstance(outcome, Reply) else outcome.cause).encode()


@pytest.mark.parametrize(
    "refusal",
    [
        fails(402, "Its words"),
        fails(400, "Its words"),
        fails(403, "Its words"),
        fails(429, "Its words"),
        fails(500, "Its words"),
        fails(400, "Its words", code="content_filter"),
        (200, {"error": {"message": "Its words"}}, {}),
        says(None, refusal="Its words"),
    ],
)
def test_a_server_that_refuses_everything_stops_the_run_early(server, run, jsonl, refusal):
    Path("out.jsonl").write_text("earlier")
    server.answer = lambda _: refusal
    finished = run(*command(server, jsonl(sources(700))))
    (line,) = finished.err.splitlines()
    assert (finished.status, "(Its words)" in line) == (1, True)
    assert (Path("out.jsonl").read_text(), len(server.requests) <= 50) == ("earlier", True)


def test_credit_that_runs_out_midway_loses_no_row_and_fails_none(server, run, jsonl):
    server.answer = lambda body: shout(body) if len(server.requests) <= 70 else fails(400, "Pay")
    arguments = command(server, jsonl(sources(100)), "--concurrency", 1)
    assert run(*arguments).status == 1
    assert column(read_table(next(Path().glob("*.partial.jsonl"))), "status") == ["ok"] * 70
    server.answer, server.requests = shout, []
    assert (run(*arguments).status, len(server.requests)) == (0, 30)


@pytest.mark.parametrize("count", [1, 3])
def test_rows_that_all_fail_by_themselves_replace_no_output(server, run, jsonl, count):
    Path("out.jsonl").write_text("earlier")
    server.answer = lambda body: fails(413, "Big") if "text" in source_in(body) else shout(body)
    finished = run(*command(server, jsonl(sources(count))))
    assert (finished.status, "(Big)" in finished.err) == (1, True)
    assert Path("out.jsonl").read_text() == "earlier"
    server.answer = shout
    assert run(*command(server, "rows.jsonl")).status == 0


@pytest.mark.parametrize(
    "verdict", [fails(403, "Request blocked"), says(None, "content_filter: PROHIBITED_CONTENT")]
)
def test_a_guardrail_filters_its_texts_however_many_come_in_a_row(server, verdict):
    server.answer = lambda body: verdict if "rude" in source_in(body) else shout(body)
    replies = ask(server, *(f"rude {n}" for n in range(20)), "kind")
    assert [reply.status for reply in replies] == ["filtered"] * 20 + ["ok"]
    assert ask(server, "rude")[0].status == "filtered"


def test_a_403_for_every_text_is_about_the_key(server, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    server.answer = lambda _: fails(403)
    rewriter = Rewriter(Endpoint("m", server.url, api_key_env="MY_KEY"), candidates=1)
    with pytest.raises(EndpointError, match="check MY_KEY"):
        rewriter.rewrite("hi", to="formal")


@pytest.mark.parametrize("route", ["", "/", "/chat/completions"])
def test_an_address_may_have_a_query(server, route):
    assert ask(server, "a", url=f"{server.url}{route}?api-version=2024-10-21") == [Reply("A")]
    assert server.requests[0]["path"] == "/v1/chat/completions?api-version=2024-10-21"


def test_a_reply_that_drips_times_out(server):
    def drips():
        for _ in range(100):
            time.sleep(0.05)
            yield " "
        yield json.dumps(says("Late.")[1])

    server.answer = lambda _: (200, drips(), {})
    assert "did not answer in time" in ask(server, "a", timeout=0.3, retries=0)[0].fault


def test_each_request_option_is_sent(server, run, jsonl, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    monkeypatch.setenv("TEAM", "blue")
    options = ["--max-tokens=99", "--reasoning-effort=low", "--api-key-env=MY_KEY"]
    options += ['--extra-body={"top_p": 0.9, "temperature": null}', "--header=X-Team: ${TEAM}"]
    assert run(*command(server, jsonl(sources(1)), *options)).status == 0
    (sent,) = server.requests
    assert (sent["max_tokens"], sent["reasoning_effort"], sent["top_p"]) == (99, "low", 0.9)
    assert (sent["key"], sent["headers"]["X-Team"]) == (f"Bearer {KEY}", "blue")
    assert "temperature" not in sent


def test_options_change_the_signature_and_the_cache_key_and_secrets_do_not(server, monkeypatch):
    def is_new(query="", **options):
        endpoint = Endpoint("m", server.url + query, cache=True, **options)
        endpoint.generate([client.TRIAL])
        assert (endpoint.signature in seen) == bool(endpoint.usage["cached"])
        seen.add(endpoint.signature)
        return not endpoint.usage["cached"]

    seen = set()
    monkeypatch.setenv("MY_KEY", KEY)
    assert all([is_new(), is_new(max_tokens=9), is_new(reasoning_effort="low"), is_new("?v=1")])
    assert all([is_new(extra_body={"top_k": 1}), is_new(api_key_env="MY_KEY"), is_new("?v=2")])
    assert all([is_new(headers={"X-Route": "a"}), is_new(headers={"X-Route": "b"})])
    assert not any([is_new(api_key=KEY), is_new(headers={"api-key": KEY}), is_new(f"?key={KEY}")])
    assert not is_new(extra_body={"api_key": KEY})


def test_a_cached_reply_answers_only_its_own_model_and_prompt(server):
    first = replace(client.TRIAL, temperature=0.5)
    changes = {"opening": (), "request": "Other.", "max_tokens": 9, "temperature": 0.8, "seed": 1}
    prompts = [first, *(replace(first, **{name: value}) for name, value in changes.items())]
    server.answer = lambda _: says("Fine.")
    for model in ("m", "other", "m"):
        endpoint = Endpoint(model, server.url, cache=True)
        for prompt in prompts:
            endpoint.generate([prompt])
    assert len(server.requests) == 2 * len(prompts)


def test_a_cache_from_a_newer_release_is_refused(server, tmp_path):
    with closing(sqlite3.connect(tmp_path / "new")) as new:
        new.execute("PRAGMA user_version = 99")
    with pytest.raises(OutputError, match="newer ctxrewrite"):
        ask(server, "a", cache=tmp_path / "new")


def test_no_secret_reaches_a_file_or_a_log(server, jsonl, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("MY_KEY", f"{KEY}-1")
    caplog.set_level("DEBUG")
    monkeypatch.setenv("PASS", f"{KEY}-2")
    table = jsonl([row | {"target_style": "formal"} for row in sources(3)])
    (tmp_path / "run.toml").write_text(f"""
        metrics = ["wer"]
        conditions = ["contextual"]
        corpora = [{{ name = "c", format = "examples", path = "{table.name}" }}]
        [[models]]
        model = "m"
        base_url = "{server.url}?key={KEY}-3"
        api_key_env = "MY_KEY"
        max_tokens = 99
        headers = {{ X-Pass = "${{PASS}}", X-Auth = "Bearer {KEY}-4" }}
        extra_body = {{ gateway = {{ api_key = "{KEY}-5" }} }}
    """)
    echo = " ".join(f"{KEY}-{n}" for n in range(1, 6))
    answers = {"text 0": fails(413, "." * 480 + echo), "text 1": fails(413, echo)}
    server.answer = lambda body: answers.get(source_in(body), says(echo))
    run_experiment(tmp_path / "run.toml", tmp_path / "made")
    assert all(each in str(server.requests[0]) for each in [*echo.split(), "99"])
    files = [path for name in ("made", "cache") for path in (tmp_path / name).rglob("*.*")]
    written = b"".join(path.read_bytes() for path in files) + caplog.text.encode()
    assert (b"[key] [key]" in written, b"sk-made" in written) == (True, False)


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        (f"--api-key-env={KEY}", "is not set"),
        (f"--header={KEY}", "a name and a value"),
        (f"--header=api-key={KEY}é", "cannot be sent"),
        ("--header=api-key=${NO_SUCH}", "NO_SUCH"),
        (f"--extra-body={{api_key: {KEY}}}", "not a JSON object"),
        ('--extra-body={"stream": true}', "cannot set 'stream'"),
        ("--max-tokens=0", "1 or more"),
    ],
)
def test_a_bad_option_is_one_line_that_quotes_no_key(server, run, jsonl, option, cause):
    finished = run(*command(server, jsonl(sources(1)), option))
    (line,) = finished.err.splitlines()
    assert (finished.status, cause in line, KEY in line) == (1, True, False)


@pytest.mark.parametrize("url", ["localhost:8000", "http://", "http://[", "http://a:b/v1"])
def test_a_bad_address_is_refused(url):
    with pytest.raises(SettingError, match="not a web address"):
        Endpoint("m", url)


def test_a_request_option_without_a_server_is_refused(run):
    assert "for a server" in run("rewrite", "--text=hi", "--to=formal", "--max-tokens=9").err
