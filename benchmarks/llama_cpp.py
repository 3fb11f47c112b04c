"""Unchecked rewriting beside llama.cpp's server, on one model and one set of prompts."""

import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile

import torch

from benchmarks.scoring_speed import processor
from benchmarks.set_aside import cases
from ctxrewrite import Endpoint, Rewriter
from training import public_data


@contextmanager
def serving(model: Path, options: list[str]) -> Iterator[str]:
    threads = str(torch.get_num_threads())
    command = ["llama-server", "-m", model, "--port", "0", "--threads", threads, *options]
    with TemporaryFile("a+") as log, subprocess.Popen(command, stderr=log) as server:
        try:
            while server.poll() is None:
                time.sleep(0.5)
                log.seek(0)
                if found := re.search(r"listening on (http://\S+:[1-9]\d*)", log.read()):
                    yield f"{found[1]}/v1"
                    return
            raise SystemExit(f"llama-server ended with status {server.returncode}")
        finally:
            server.kill()


def timed(rewriter: Rewriter, rows: list[dict]) -> tuple[float, list[str]]:
    """Seconds for a row, sent alone, and the rewrites. The first row warms the model up."""
    rewriter.rewrite(rows[:1])
    start = time.perf_counter()
    rewrites = [rewriter.rewrite([row])[0]["rewrite"] for row in rows[1:]]
    return (time.perf_counter() - start) / len(rewrites), rewrites


def main() -> None:
    parser = public_data.parser(__doc__)
    parser.add_argument("gguf", type=Path, help="the exported default model, as Q8_0")
    parser.add_argument("--requests", type=int, default=20)
    given, server_options = parser.parse_known_args()
    rows = cases(given.data, "real")[: 1 + given.requests]

    ours, our_texts = timed(Rewriter(candidates=1, device="cpu"), rows)
    with serving(given.gguf, ["--ctx-size", "1024", "--parallel", "1", *server_options]) as url:
        endpoint = Endpoint(given.gguf.stem, url, cache=False)
        theirs, their_texts = timed(Rewriter(endpoint, candidates=1, tuned=True), rows)
    same = sum(one == other for one, other in zip(our_texts, their_texts, strict=True))
    print(f"{processor()}\nctxrewrite {ours:.2f} s a row, llama.cpp {theirs:.2f} s")
    print(f"ratio {theirs / ours:.2f}; {same} of {given.requests} rewrites are the same")


if __name__ == "__main__":
    main()
