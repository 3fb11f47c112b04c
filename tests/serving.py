"""The service on a real port, with a mock for its model's server."""

import threading
from collections import defaultdict
from contextlib import ExitStack

import httpx
import pytest
from mock_server import says, source_in

from ctxrewrite import Endpoint, Rewriter, Scorer
from ctxrewrite.metrics.judging import CachedJudge
from ctxrewrite.models.context import JoinedContext
from ctxrewrite.web.listening import address_of, reserve, server_for
from ctxrewrite.web.service import create_app

PATIENCE = 30
"""Seconds after which a test gives up waiting, rather than hang."""
THREAT = "I know where you live and you will regret this."
LONG_MESSAGE = " ".join(f"we moved box {n} over to the new shelf today." for n in range(34))


def kindly(body):
    return says(f"Kindly note: {source_in(body)}")


class Hang:
    """An answer that does not come until the test ends, for the requests that `when` picks."""

    def __init__(self, server):
        self._server, self.started, self.over = server, threading.Event(), threading.Event()

    def __call__(self, when=lambda _: True):
        def answer(body):
            if when(body):
                self.started.set()
                self.over.wait(10 * PATIENCE)
            return kindly(body)

        self._server.answer = answer


@pytest.fixture
def hang(server):
    yield (hanging := Hang(server))
    hanging.over.set()


@pytest.fixture
def serve(server):
    with ExitStack() as stack:

        def serve(
            candidates=1, metrics="rouge", concurrency=16, retries=0, withhold=False, **options
        ):
            endpoint = Endpoint("model", server.url, concurrency=concurrency, retries=retries)
            rewriter = Rewriter(endpoint, candidates=candidates, withhold=withhold)
            service = server_for(create_app(rewriter, Scorer(metrics, precision="fast"), **options))
            listener = reserve("127.0.0.1", 0, None)
            address = address_of(listener)
            thread = threading.Thread(target=service.run, args=[[listener]])
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, service, "should_exit", True)
            client = httpx.Client(base_url=address, timeout=PATIENCE, trust_env=False)
            return stack.enter_context(client)

        yield serve


@pytest.fixture
def forced(monkeypatch, server):
    """Force each verdict, to see how it is passed on. `forced[text]` takes the judge's heads.

    Otherwise a text is harmless and faithful, and is formal if it has the mock's "Kindly".
    """
    heads = defaultdict(dict, {THREAT: {"threat": 1.0}})

    def prediction(text):
        usual = dict.fromkeys(("closeness", "faithfulness", "fit", "fluency"), 0.95)
        usual["formality"] = 0.99 if "Kindly" in text else 0.01
        return defaultdict(float, usual | heads[text])

    def of_rewrites(_, examples, memo):
        return [(prediction(e.rewrite), JoinedContext(" ".join(e.context))) for e in examples]

    monkeypatch.setattr(CachedJudge, "settings", {})
    monkeypatch.setattr(
        CachedJudge, "of_texts", lambda _, texts, memo: list(map(prediction, texts))
    )
    monkeypatch.setattr(CachedJudge, "of_rewrites", of_rewrites)
    server.answer = kindly
    return heads
