"""What every script does first: its output goes to its log, and its files into the ledger."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from traceback import print_exception
from types import TracebackType
from typing import Any

from dkrlvoc.errors import ERROR_PREFIX, InputError
from dkrlvoc.files import before_replacing
from dkrlvoc.pipeline.fingerprints import of_files
from dkrlvoc.pipeline.ledger import LOG_START, RECORDS, JobNote, Ledger
from dkrlvoc.pipeline.resuming import show_alive
from dkrlvoc.pipeline.state import STATE
from dkrlvoc.threads import ONE_THREAD, available_cores


@dataclass
class Job:
    workers: int
    ledger: Ledger
    log: Path
    note: JobNote

    @contextmanager
    def folder(self, path: Path, draft: Path | None = None) -> Iterator[Path]:
        """An empty folder for files whose names only the job knows. They go to `path` when the block has finished.

        As a `directory()` output, `path` would be emptied by Snakemake, with whatever the user keeps in it.
        """
        scratch = draft or STATE / "drafts" / os.urandom(8).hex()
        scratch.mkdir(parents=True, exist_ok=True)
        yield scratch
        self.note.wrote += map(str, self.ledger.publish(scratch, path))
        self.ledger.remember(self.log, self.note)
        if not draft:
            shutil.rmtree(scratch)

    def log_error(self, error_type: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if isinstance(error, InputError):
            print(f"{ERROR_PREFIX}{error}")
        else:
            print_exception(error, file=sys.stdout)
            print(f"{ERROR_PREFIX}{error_type.__name__}: {error} (details in {self.log})")


def start(snakemake: Any) -> Job:
    os.environ.update(ONE_THREAD)
    # A user's own estimator may live beside their config, and be named like one of the scripts.
    sys.path.insert(sys.path.index(snakemake.scriptdir) - 1, os.getcwd())
    show_alive()

    log = Path(snakemake.log[0])
    sys.stdout = sys.stderr = log.open("w", encoding="utf-8", errors="replace", buffering=1)
    print(f"{LOG_START}{sys.executable}")
    if "SLURM_JOB_ID" in os.environ:
        print(f"Slurm job: {os.environ['SLURM_JOB_ID']}")

    ledger = Ledger(next(folder for folder in log.parents if (folder / RECORDS).is_dir()))
    read = list(snakemake.input.get("tables", []))
    note = JobNote(snakemake.params.get("redo", 0), read, of_files(read), [])
    ledger.remember(log, note)
    before_replacing.append(ledger.claim)
    job = Job(min(snakemake.threads, available_cores()), ledger, log, note)
    sys.excepthook = job.log_error
    return job
