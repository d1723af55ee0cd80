"""Tells the lock of a run that was killed from that of one that is alive, which Snakemake cannot."""

import atexit
import fcntl
import os
import shutil
import socket
from contextlib import suppress
from functools import cache
from pathlib import Path

from dkrlvoc.files import write_text
from dkrlvoc.pipeline.state import SHARED, STATE

# A note for each run, which only a kill leaves behind. It is named for the place of the jobs, and holds the output.
_RUNS = STATE / "runs"
_LOCKS = Path(".snakemake/locks")


@cache
def _presence() -> int:
    STATE.mkdir(parents=True, exist_ok=True)
    return os.open(STATE / "alive", os.O_RDWR | os.O_CREAT, 0o666)


def show_alive() -> None:
    """Every run and every job holds a shared lock, which the system drops however the process ends."""
    with suppress(OSError):  # Some shared file systems have no locks. There, no run counts as dead.
        fcntl.flock(_presence(), fcntl.LOCK_SH)


def _alone() -> bool:
    try:
        fcntl.flock(_presence(), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return False
    return True


def _clear_killed_runs(host: str) -> None:
    notes = list(_RUNS.glob("[!.]*"))
    # A run on another machine may be alive, and a cluster's jobs outlive the run that submitted them.
    if all(note.stem == host for note in notes):
        outputs = tuple(note.read_text(encoding="utf-8") for note in notes)
        for lock in _LOCKS.glob("*.lock"):
            if any(path.startswith(outputs) for path in lock.read_text().splitlines()):
                lock.unlink()
    if not any(_LOCKS.glob("*.lock")):
        for note in notes:
            note.unlink()


@cache
def begin_run(output: str, on_cluster: bool) -> None:
    """Remove the locks of killed runs, if nothing of them can still be writing, and leave this run's note."""
    host = socket.gethostname()
    if _alone():
        _clear_killed_runs(host)
    show_alive()
    note = (_RUNS / f"{'cluster jobs' if on_cluster else host}.{os.urandom(8).hex()}").absolute()
    write_text(note, "" if output == "." else f"{output}/")
    atexit.register(note.unlink, missing_ok=True)
    # A killed run's may have come from other code.
    shutil.rmtree(SHARED, ignore_errors=True)
    if not on_cluster:
        SHARED.mkdir(exist_ok=True)
        atexit.register(shutil.rmtree, SHARED.absolute(), ignore_errors=True)
