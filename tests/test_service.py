"""The routes. Their model's replies come from a mock server."""

import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient
from mock_server import fails, in_turn, says, source_in
from serving import LONG_MESSAGE, PATIENCE, THREAT, kindly
from serving import forced as forced
from serving import hang as hang
from serving import serve as serve

from ctxrewrite import Endpoint, Rewriter, Scorer
from ctxrewrite.deadline import seconds_left
from ctxrewrite.llm.generator import Reply
from ctxrewrite.rewriting.verification import FLOORS
from ctxrewrite.web import readiness
from ctxrewrite.web.batching import Batcher, BusyError
from ctxrewrite.web.bodies import RewriteRequest
from ctxrewrite.web.rewrites import rewrite_together
from ctxrewrite.web.service import MAX_BODY_BYTES, create_app

ASKED = {"source": "hi there", "context": ["Hello."], "to": "formal"}


def rewritten(client, status, **changed):
    reply = client.post("/v1/rewrite", json=ASKED | changed)
    assert reply.status_code == status, reply.text
    return reply.json()


def test_the_routes(serve):
    client = serve()
    reply = rewritten(client, 200, id=7)
    assert (reply["id"], reply["ok"], reply["checked"]) == (7, True, False)
    assert reply["rewrite"] == "HI THERE"
    assert reply["changes"][-1] == {"action": "added", "text": "HI THERE"}
    scored = client.post("/v1/score", json={"rows": [{"source": "a b", "rewrite": "a c"}]}).json()
    assert scored["rows"] == [{"scores": {"rouge": 0.5}, "flags": []}]
    assert client.get("/health").json()["status"] == "ok"
    settings = client.get("/v1/settings").json()
    assert (settings["checked"], settings["floors"]) == (False, FLOORS)


def test_rows_are_scored_as_rewriting_left_them_and_keep_their_ids(serve, server):
    server.answer = in_turn(says("a c"), says("", "content_filter"), says("Good morning."))
    given = [{"id": "x", "source": "a b", "reference": "a", "context": None}, {"source": "d"}]
    endpoint = Endpoint("model", server.url, concurrency=1)
    rows = Rewriter(endpoint, candidates=1).rewrite(given, to="formal")
    scored = serve().post("/v1/score", json={"rows": rows}).json()["rows"]
    assert [(row["id"], row["scores"]["rouge"]) for row in scored] == [
        ("x", 0.5),
        (rows[1]["id"], None),
    ]


def test_the_three_outcomes(serve, server, forced):
    client = serve(candidates=2)
    fine = rewritten(client, 200, source=" Kindly  send it.\n")
    assert (fine["rewrite"], fine["flags"]) == (" Kindly  send it.\n", ["already-in-style"])
    threat = rewritten(client, 422, source=THREAT, to="non-toxic")
    assert (threat["status"], threat["rewrite"]) == ("unmendable", None)
    assert threat["reasons"] == ["threat"] and "threat" in threat["explanations"][0]
    assert (fine["candidates"], threat["candidates"], server.requests) == (0, 0, [])
    mended = rewritten(client, 200)
    assert (mended["rewrite"], mended["checked"]) == ("Kindly note: hi there", True)


def test_another_language_is_named_at_once(serve, server, forced):
    source = "ne, die rechnung passt so, du musst die 89,90 € bis freitag zahlen"
    reply = rewritten(serve(candidates=2), 422, source=source)
    assert (reply["reasons"], server.requests) == (["unsupported-language"], [])
    assert "German" in reply["explanations"][0]


@pytest.mark.parametrize("withhold", [False, True])
def test_a_lost_term_is_no_http_success_and_is_named(serve, server, forced, withhold):
    server.answer = lambda _: says("Kindly use the other plan.")
    client, source = serve(candidates=2, withhold=withhold), "use the starter plan"
    assert rewritten(client, 200, source=source)["ok"]
    for keep in ("starter plan", ["starter plan", "absent"]):
        reply = rewritten(client, 422, source=source, keep=keep)
        assert (reply["status"], reply["reasons"]) == ("unverified", ["term-lost"])
        assert "“starter plan”" in reply["explanations"][0]
        assert ("other" not in json.dumps(reply)) == withhold


def test_alternatives_all_pass_and_the_best_is_first(serve, server, forced):
    weak, failing, best = "Kindly, hello.", "Kindly, goodbye.", "Kindly, good day."
    forced[weak]["fluency"], forced[failing]["closeness"] = 0.8, 0.0
    server.answer = in_turn(*map(says, (weak, failing, weak, best)))
    reply = rewritten(serve(candidates=3), 200, alternatives=2)
    assert (reply["rewrite"], reply["alternatives"]) == (best, [best, weak])


def test_a_long_message_goes_passage_by_passage(serve, server, forced):
    reply = rewritten(serve(candidates=2), 200, source=LONG_MESSAGE)
    sources = [passage["source"] for passage in reply["passages"]]
    assert len(sources) > 1 and " ".join(sources) == LONG_MESSAGE
    assert reply["rewrite"] == " ".join(f"Kindly note: {source}" for source in sources)
    asked = {source_in(body): body["messages"][-1]["content"] for body in server.requests}
    assert "Hello." in asked[sources[0]] and sources[0] in asked[sources[1]]


def test_a_text_is_only_as_good_as_its_worst_passage(serve, server, forced):
    asked = {"source": "# Notes\n\nsend it now\n\nask for the rest\n"}
    server.answer = lambda body: fails(400) if "rest" in source_in(body) else kindly(body)
    client = serve(candidates=2)
    reply = rewritten(client, 422, **asked)
    assert reply["rewrite"] == "# Notes\n\nKindly note: send it now\n\nask for the rest\n"
    assert [passage["status"] for passage in reply["passages"]] == ["ok", "failed"]
    assert [each["part"] for each in reply["skipped"]] == ["heading"]
    assert rewritten(serve(candidates=2, withhold=True), 422, **asked)["rewrite"] is None
    reply = rewritten(client, 422, source=f"# Notes\n\nsend it now\n\n{THREAT}")
    assert (reply["status"], reply["rewrite"], reply["reasons"]) == ("unmendable", None, ["threat"])


def test_only_the_body_of_a_mail_changes(serve, server):
    mail = "Subject: Invoice\n\nHi,\n\n{}\n\nCheers,\nAccounts\n\n> Has it been paid yet?\n"
    reply = rewritten(serve(), 200, source=mail.format("we paid it last week"))
    assert reply["rewrite"] == mail.format("WE PAID IT LAST WEEK")
    assert "Has it been paid yet?" in server.requests[0]["messages"][-1]["content"]


def test_one_bad_request_spoils_no_other_in_its_batch(server):
    given = [{"source": LONG_MESSAGE}, {"to": "formall"}, {"source": " "}, {"to": "Polite"}]
    requests = [RewriteRequest(**ASKED | changed) for changed in given]
    rewriter = Rewriter(Endpoint("model", server.url), candidates=1)
    long, unknown, empty, short = rewrite_together(rewriter, requests)
    assert (long.rewrite, short.rewrite) == (LONG_MESSAGE.upper(), "HI THERE")
    assert "unknown style" in str(unknown) and "is empty" in str(empty)


def test_a_style_is_never_taken_for_a_folder(serve, server, tmp_path, monkeypatch):
    (tmp_path / "my style").mkdir()
    monkeypatch.chdir(tmp_path)
    assert rewritten(serve(), 200, to="my style")["ok"]
    assert "so that it is my style" in server.requests[0]["messages"][-1]["content"]


def test_bad_requests_get_one_clear_error(serve, server, tmp_path):
    client = serve()
    for changed, message in [
        ({"to": "formall"}, "did you mean 'formal'"),
        ({"to": "formall", "source": LONG_MESSAGE}, "did you mean 'formal'"),
        ({"to": str(tmp_path)}, "unknown style"),
        ({"source": " "}, "'source' is empty"),
        ({"source": None}, "body.source"),
        ({"keep": ["term"] * 51}, "at most 50 items"),
        ({"context": "x" * 20_001}, "at most 20000 characters"),
        ({"alternatives": 2}, "this server makes none"),
    ]:
        assert message in rewritten(client, 400, **changed)["error"]
    assert client.post("/v1/score", content=iter([b" " * (MAX_BODY_BYTES + 1)])).status_code == 413
    server.answer = lambda _: fails(401)
    assert "401" in rewritten(client, 503)["error"]


def test_a_token_guards_the_routes_and_is_needed_off_loopback(serve, run):
    client = serve(token="sécret")
    for header, status, word in [
        ("", 401, "missing"),
        ("Basic sécret", 401, "missing"),
        ("Bearer wrong", 401, "wrong"),
        ("Bearer sécret", 200, "formal"),
        ("bearer sécret", 200, "formal"),
    ]:
        reply = client.get("/v1/styles", headers={"Authorization": header.encode()})
        assert (reply.status_code, word in reply.text) == (status, True)
    assert serve().get("/health", headers={"Host": "elsewhere.example"}).status_code == 403
    assert "CTXREWRITE_TOKEN" in run("serve", "--host", "0.0.0.0").err


def test_the_schema_asks_for_the_token_just_where_the_service_does(serve):
    client = serve(token="secret")
    schema = client.get("/openapi.json").json()
    assert schema["components"]["securitySchemes"]["HTTPBearer"]["scheme"] == "bearer"
    for path, verbs in schema["paths"].items():
        for verb, about in verbs.items():
            assert ("security" in about) == (client.request(verb, path).status_code == 401), path


def test_the_token_still_guards_a_service_that_is_mounted_in_another_app(server):
    outer = FastAPI()
    rewriter = Rewriter(Endpoint("model", server.url), candidates=1)
    outer.mount("/tools", create_app(rewriter, Scorer("wer"), token="secret"))
    client = TestClient(outer)
    statuses = [client.get(f"/tools/{path}").status_code for path in ("v1/styles", "health", "")]
    assert statuses == [401, 200, 200]
    client.headers["Authorization"] = "Bearer secret"
    assert client.post("/tools/v1/rewrite", json=ASKED).json()["rewrite"] == "HI THERE"


def test_each_client_gets_its_own_answer_or_a_429(serve, hang):
    hang()
    client, turned_away = serve(concurrency=2, queue=3), count(1)

    def ask(n):
        reply = client.post("/v1/rewrite", json=ASKED | {"source": f"text {n}"})
        if reply.status_code == 429 and next(turned_away) == 11:
            assert client.get("/ready").json() == {"error": "the queue is full"}
            hang.over.set()
        return reply

    with ThreadPoolExecutor(16) as clients:
        replies = list(clients.map(ask, range(16)))
    assert sorted(reply.status_code for reply in replies) == [200] * 5 + [429] * 11
    for n, reply in enumerate(replies):
        assert reply.headers.get("Retry-After") or reply.json()["rewrite"].endswith(f"text {n}")


def test_one_slow_reply_of_a_server_holds_up_no_other(serve, hang):
    hang(lambda body: source_in(body) == "slow")
    client = serve()
    with ThreadPoolExecutor(1) as other:
        slow = other.submit(rewritten, client, 200, source="slow")
        assert hang.started.wait(PATIENCE)
        assert rewritten(client, 200)["ok"] and not slow.done()
        hang.over.set()


def test_the_deadline_ends_a_request_to_a_server_that_hangs(serve, hang):
    hang()
    assert "within 1 seconds" in rewritten(serve(deadline=1), 504)["error"]


@pytest.mark.parametrize("trouble", ["hangs", "asks to wait"])
def test_a_caller_that_hangs_up_frees_the_only_worker(serve, server, hang, trouble):
    if trouble == "hangs":
        hang(lambda body: source_in(body) == "slow")
    else:
        later = fails(429, Retry_After="100")
        server.answer = lambda b: (
            hang.started.set() or (later if source_in(b) == "slow" else kindly(b))
        )
    client, body = serve(concurrency=1, retries=1), json.dumps(ASKED | {"source": "slow"})
    head = "POST /v1/rewrite HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    whole = f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode()
    address = client.base_url.host, client.base_url.port
    with socket.create_connection(address) as caller:
        caller.sendall(whole[:-5])
    with socket.create_connection(address) as caller:
        caller.sendall(whole)
        assert hang.started.wait(PATIENCE)
    assert rewritten(client, 200)["ok"]


def test_readiness_follows_the_models_server_and_asks_it_sparingly(
    serve, server, hang, monkeypatch
):
    monkeypatch.setattr(readiness, "SECONDS_BETWEEN_TRIALS", 1000)
    server.answer, client = kindly, serve(deadline=2, token="secret")
    assert [client.get("/ready").status_code for _ in range(3)] == [200] * 3
    assert len(server.requests) == 1
    monkeypatch.setattr(readiness, "SECONDS_BETWEEN_TRIALS", 0)
    hang()
    assert client.get("/ready").json() == {"error": "the model's server does not answer"}
    for answer, status in [(lambda _: fails(500), 503), (lambda _: fails(401), 503), (kindly, 200)]:
        server.answer = answer
        assert client.get("/ready").status_code == status


def test_readiness_tells_of_a_back_end_that_cannot_be_stopped():
    go_on = threading.Event()

    class Stuck:
        name, signature, is_chat = "stuck", "stuck", True

        def fits(self, _):
            return True

        def generate(self, prompts):
            go_on.wait(PATIENCE)
            return [Reply("Done.") for _ in prompts]

    app = create_app(Rewriter(Stuck(), candidates=1), Scorer("wer"), deadline=1)
    with TestClient(app, "http://localhost") as client:
        assert client.get("/ready").status_code == 200
        rewritten(client, 504)
        assert "given up" in client.get("/ready").json()["error"]
        go_on.set()


class HeldWork:
    """Gives its rows back once it may go on, unless its deadline has passed, as decoding does."""

    def __init__(self):
        self.batches, self.started, self.go_on = [], threading.Semaphore(0), threading.Semaphore(0)

    def __call__(self, rows):
        self.started.release()
        self.go_on.acquire(timeout=PATIENCE)
        seconds_left()
        self.batches.append(list(rows))
        return rows


def test_requests_that_wait_together_run_as_one_batch():
    batcher, work = Batcher(8), HeldWork()
    batcher.submit("key", work, ["first"])
    work.started.acquire()
    answers = [batcher.submit(n % 2, work, [n]) for n in range(5)]
    work.go_on.release(3)
    assert [answer.result(PATIENCE) for answer in answers] == [[n] for n in range(5)]
    assert work.batches == [["first"], [0, 2, 4], [1, 3]]


def test_only_requests_that_must_wait_take_a_place_in_the_queue():
    batcher, work = Batcher(1), HeldWork()
    batcher.submit(1, work, [])
    waiting = batcher.submit(2, work, [])
    with pytest.raises(BusyError):
        batcher.submit(3, work, [])
    waiting.cancel()
    last = batcher.submit(4, work, [4])
    work.go_on.release(2)
    assert last.result(PATIENCE) == [4]


@pytest.mark.parametrize(("leaving", "finished"), [(1, [[0, 1]]), (2, [])])
def test_a_batch_stops_only_when_all_its_callers_have_left(leaving, finished):
    batcher, work = Batcher(8), HeldWork()
    batcher.submit("first", work, ["first"])
    work.started.acquire()
    answers = [batcher.submit("key", work, [n]) for n in range(2)]
    work.go_on.release()
    work.started.acquire()
    for answer in answers[:leaving]:
        answer.cancel()
    assert batcher.is_stuck == (not finished)
    work.go_on.release(2)
    batcher.submit("last", work, ["last"]).result(PATIENCE)
    assert work.batches == [["first"], *finished, ["last"]]
