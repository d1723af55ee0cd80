"""Runs one step of the workflow, with its output going to its log."""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from traceback import print_exc
from typing import Any

from dkrlvoc.errors import InputError
from dkrlvoc.files import before_replacing
from dkrlvoc.pipeline.ledger import LOG_START, RECORDS, Ledger
from dkrlvoc.pipeline.resuming import STATE, show_alive
from dkrlvoc.threads import available_cores

ERROR_PREFIX = "Error: "


@dataclass
class Job:
    input: Any
    output: Any
    settings: dict[str, Any]
    workers: int
    ledger: Ledger
    log: Path
    redo: int

    @contextmanager
    def folder(self, path: Path, draft: Path | None = None) -> Iterator[Path]:
        """An empty folder for files whose names only the job knows. They go to `path` when the block has finished.

        As a `directory()` output, `path` would be emptied by Snakemake, with whatever the user keeps in it.
        """
        scratch = draft or STATE / "drafts" / os.urandom(8).hex()
        scratch.mkdir(parents=True, exist_ok=True)
        yield scratch
        self.ledger.remember(self.log, self.redo, self.ledger.publish(scratch, path))
        if not draft:
            shutil.rmtree(scratch)


def run(snakemake: Any) -> None:
    # Set before NumPy loads. One BLAS thread is the fastest at these sizes, and gives the same digits on any --cores.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[variable] = "1"
    # A user's own estimator may live beside their config.
    sys.path.append(os.getcwd())
    show_alive()
    settings = json.loads(snakemake.params.step)
    path = Path(snakemake.log[0])
    ledger = Ledger(next(folder for folder in path.parents if (folder / RECORDS).is_dir()))
    before_replacing.append(ledger.claim)
    workers = min(snakemake.threads, available_cores())
    job = Job(snakemake.input, snakemake.output, settings, workers, ledger, path, snakemake.params.get("redo", 0))
    with (
        open(path, "w", encoding="utf-8", errors="replace", buffering=1) as log,
        redirect_stdout(log),
        redirect_stderr(log),
    ):
        print(f"{LOG_START}{sys.executable}")
        if "SLURM_JOB_ID" in os.environ:
            print(f"Slurm job: {os.environ['SLURM_JOB_ID']}")
        try:
            getattr(import_module(settings["module"]), settings["function"])(job)
        except InputError as error:
            print(f"{ERROR_PREFIX}{error}")
            sys.exit(1)
        except Exception as error:
            print_exc()
            print(f"{ERROR_PREFIX}{type(error).__name__}: {error} (details in {path})")
            sys.exit(1)
