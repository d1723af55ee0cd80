"""Runs one step of the workflow, with its output going to its log."""

import glob
import json
import os
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from traceback import print_exc
from typing import Any

from dkrlvoc.errors import InputError
from dkrlvoc.pipeline.folders import record_contents
from dkrlvoc.pipeline.resuming import show_alive
from dkrlvoc.threads import available_cores

ERROR_PREFIX = "Error: "


@dataclass
class Job:
    input: Any
    output: Any
    settings: dict[str, Any]
    workers: int


def _perform(job: Job) -> None:
    outputs = [Path(path) for path in job.output]
    # What a killed attempt was writing.
    for scratch in (one for path in outputs for one in path.parent.glob(f".{glob.escape(path.name)}.*.partial")):
        scratch.unlink(missing_ok=True)
    getattr(import_module(job.settings["module"]), job.settings["function"])(job)
    for folder in filter(Path.is_dir, outputs):
        record_contents(folder)


def run(snakemake: Any) -> None:
    # Set before NumPy loads. One BLAS thread is the fastest at these sizes, and gives the same digits on any --cores.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[variable] = "1"
    # A user's own estimator may live beside their config.
    sys.path.append(os.getcwd())
    show_alive()
    settings = json.loads(snakemake.params.step)
    job = Job(snakemake.input, snakemake.output, settings, min(snakemake.threads, available_cores()))
    path = snakemake.log[0]
    with (
        open(path, "w", encoding="utf-8", errors="replace", buffering=1) as log,
        redirect_stdout(log),
        redirect_stderr(log),
    ):
        print(f"Python: {sys.executable}")
        if "SLURM_JOB_ID" in os.environ:
            print(f"Slurm job: {os.environ['SLURM_JOB_ID']}")
        try:
            _perform(job)
        except InputError as error:
            print(f"{ERROR_PREFIX}{error}")
            sys.exit(1)
        except Exception as error:
            print_exc()
            print(f"{ERROR_PREFIX}{type(error).__name__}: {error} (details in {path})")
            sys.exit(1)
