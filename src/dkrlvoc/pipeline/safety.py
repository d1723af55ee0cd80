"""Stops a run before its first job if that run could destroy a file of the user's.

Snakemake deletes a job's outputs before it starts the job, so a later check would come too late.
"""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from dkrlvoc.errors import InputError
from dkrlvoc.pipeline.ledger import Ledger, in_the_way
from dkrlvoc.pipeline.released import released_files


def check_output(
    output: Path, folders: list[Path], inputs: Iterable[Path], is_output: Callable[[Path], bool], kept: set[Path]
) -> list[Path]:
    """`folders` are those in `output` that jobs write to, and `kept` are former results that this run only reads.

    Returns the results that have yet to enter the ledger.
    """
    if blocking := [path for path in (output, *folders) if os.path.lexists(path) and not path.is_dir()]:
        raise in_the_way(blocking)
    ledger = Ledger(output)
    below = [Path(root, name) for top in folders for root, inner, files in os.walk(top) for name in inner + files]
    found = sorted([*output.glob("*"), *below])
    released = released_files(output, found, lambda path: is_output(path) or path in kept)
    found = [path for path in found if path not in kept]

    results = [path for path in found if is_output(path) or ledger.note(path).exists()] + list(set(released) - kept)
    places = {_place(path) for path in results if path.exists()}
    if taken := [path for path in inputs if path.exists() and _place(path) in places]:
        raise InputError(f"{taken[0]} is an input, but a result belongs in its place. Move it, and name it there.")
    if strangers := ledger.strangers(sorted(set(found) - set(released)), is_output):
        raise in_the_way(strangers)
    return released


def _place(path: Path) -> tuple[int, int]:
    """The same for every spelling of a path, and for links to it."""
    status = path.stat()
    return status.st_dev, status.st_ino
