"""The folder that a benchmark's first argument names. It keeps the made-up inputs for the next time."""

import shutil
import sys
from pathlib import Path

SCRATCH = Path(sys.argv[1]).resolve() if sys.argv[1:] else sys.exit(sys.modules["__main__"].__doc__)


def made(name, write, *arguments):
    if not (folder := SCRATCH / "inputs" / name).exists():
        shutil.rmtree(unfinished := folder.with_suffix(".partial"), ignore_errors=True)
        write(unfinished, *arguments)
        unfinished.rename(folder)
    return folder


def fresh(name):
    shutil.rmtree(folder := SCRATCH / "runs" / name, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder
