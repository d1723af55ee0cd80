"""What the benchmarks share. Import it first: it limits BLAS to one thread."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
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


def _lines(header: list[str], rows: Iterable[list[Any]]) -> Iterator[str]:
    for cells in chain([header, ["---"] * len(header)], rows):
        yield "| " + " | ".join(map(str, cells)) + " |"


def markdown(header: list[str], rows: Iterable[list[Any]]) -> str:
    return "\n".join(_lines(header, rows))


def print_table(header: list[str], rows: Iterable[list[Any]]) -> None:
    """Each row as soon as it is measured."""
    for line in _lines(header, rows):
        print(line, flush=True)
    print()


def seconds(value: float) -> str:
    return f"{value:.{(value < 20) + (value < 1)}f} s"
