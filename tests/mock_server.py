"""A stand-in for a remote OpenAI-compatible server, on loopback."""

import json
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def says(content, finish_reason="stop", **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 3}}, {}


def fails(status, message="no", code=None, **headers):
    return status, {"error": {"message": message, "code": code}}, headers


def source_in(body):
    request = body["messages"][-1]["content"]
    tuned = re.search(r"(?ms)^Message: (.*)\nSame message", request)
    return tuned[1] if tuned else request.partition(': "')[2].rpartition('"')[0]


def in_turn(*answers):
    """Give these answers one by one, and then the last for ever."""
    left = list(answers)
    return lambda _: left.pop(0) if left[1:] else left[0]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        about = {
            "path": self.path,
            "key": self.headers["Authorization"],
            "headers": dict(self.headers),
        }
        self.server.requests.append(body | about)
        status, reply, headers = self.server.answer(body)
        with suppress(ConnectionError):  # The client may have given up.
            self.send_response(status)
            for name, value in {"Content_Type": "application/json", **headers}.items():
                self.send_header(name.replace("_", "-"), value)
            self.end_headers()
            # An iterator gives the raw body, piece by piece.
            for piece in reply if isinstance(reply, Iterator) else [json.dumps(reply)]:
                self.wfile.write(piece.encode())

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


@contextmanager
def mock_server():
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.requests, server.answer = [], lambda body: says(source_in(body).upper())
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
