"""How many threads to use, and how to keep small matrices cheap."""

import os
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

# Below this many rows, BLAS threads cost more than they save.
SMALL_MATRIX_ROWS = 1000
# A job's environment before NumPy loads. It is the fastest at these sizes, and gives the same digits on any --cores.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _thread_pools() -> Any:
    import scipy.linalg  # noqa: F401  (the controller sees only the libraries already loaded)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@cache
def reuse_freed_memory() -> None:
    """Once glibc has seen a block this large freed, it keeps smaller ones instead of handing them back to the system.

    A search frees thousands of matrices, and fetching their pages anew took a fifth of its time.
    """
    bytes(30_000_000)


def threads_for(n_rows: int) -> AbstractContextManager[Any]:
    """A context with one BLAS thread if the matrices are small."""
    return _thread_pools().limit(limits=1) if n_rows < SMALL_MATRIX_ROWS else nullcontext()
