"""Runs one step of the workflow, with its output going to its log."""

import json
import os
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from importlib import import_module
from traceback import print_exc
from typing import Any

from dkrlvoc.errors import InputError
from dkrlvoc.threads import available_cores

ERROR_PREFIX = "Error: "


@dataclass
class Job:
    input: Any
    output: Any
    settings: dict[str, Any]
    workers: int


def run(snakemake: Any) -> None:
    # Set before NumPy loads. One BLAS thread is the fastest at these sizes, and gives the same digits on any --cores.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[variable] = "1"
    # A user's own estimator may live beside their config.
    sys.path.append(os.getcwd())
    settings = json.loads(snakemake.params.step)
    job = Job(snakemake.input, snakemake.output, settings, min(snakemake.threads, available_cores()))
    path = snakemake.log[0]
    with (
        open(path, "w", encoding="utf-8", errors="replace", buffering=1) as log,
        redirect_stdout(log),
        redirect_stderr(log),
    ):
        print(f"Python: {sys.executable}")
        try:
            getattr(import_module(settings["module"]), settings["function"])(job)
        except InputError as error:
            print(f"{ERROR_PREFIX}{error}")
            sys.exit(1)
        except Exception as error:
            print_exc()
            print(f"{ERROR_PREFIX}{type(error).__name__}: {error} (details in {path})")
            sys.exit(1)
