"""What the benchmarks share. Import it first: it limits BLAS to one thread."""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"


def real_data() -> Path:
    folder = os.environ.get("DKRLVOC_DATA")
    if not folder:
        sys.exit("This benchmark needs real data: set DKRLVOC_DATA to its folder (see CONTRIBUTING.md).")
    return Path(folder).resolve()


def timed(work: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    """The median seconds that `work` takes, and its result."""
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - started)
    return sorted(seconds)[repeats // 2], result


def print_table(header: list[str], rows: list[list[Any]]) -> None:
    for cells in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    print()
