"""Time requests one by one, through the API that every release has: rows in, JSON Lines out."""

import json
import resource
import sys
import time


def main() -> None:
    start = time.perf_counter()
    from ctxrewrite import Rewriter  # The import is part of a cold start.

    rewriter = Rewriter(device="cpu")
    for line in sys.stdin:
        (row,) = rewriter.rewrite([json.loads(line)])
        seconds, start = time.perf_counter() - start, time.perf_counter()
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        gigabytes = peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
        print(json.dumps(row | {"seconds": seconds, "peak_gb": gigabytes}), flush=True)


if __name__ == "__main__":
    main()
