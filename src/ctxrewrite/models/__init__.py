"""The only code that uses torch, which is imported when the first model loads."""

import os

# OpenMP's idle threads spin for milliseconds, which stalls jobs that share their cores. A brief
# spin still bridges the gap between two operators. It is read when torch is imported.
if "OMP_WAIT_POLICY" not in os.environ:
    os.environ.setdefault("GOMP_SPINCOUNT", "5000")
    os.environ.setdefault("KMP_BLOCKTIME", "1")
