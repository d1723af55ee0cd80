"""Arrays that one job of a local run leaves for the others, named by what they were computed from.

They last only as long as the run. A job that finds none computes the same values, so no result depends on them.
"""

import hashlib
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from dkrlvoc.arrays import Array
from dkrlvoc.pipeline.state import SHARED

MOST_KILOBYTES = 500_000


def shared(inputs: Sequence[Array], shape: tuple[int, ...], compute: Callable[[], Array]) -> Array:
    """`compute` gives float64 of this shape."""
    if not SHARED.is_dir():
        return compute()
    # Another run in this folder may have other code or libraries.
    digest = hashlib.sha256(repr([__file__, sys.prefix, *((one.dtype.str, one.shape) for one in inputs)]).encode())
    for one in inputs:
        digest.update(one.tobytes())
    path = SHARED / digest.hexdigest()
    # It may be missing, or only half written.
    with suppress(OSError, ValueError):
        return np.fromfile(path).reshape(shape)
    values = compute()
    # All jobs add a byte to one file for each kilobyte that they leave.
    with suppress(OSError), (SHARED / "tally").open("ab") as tally:
        if tally.tell() + values.nbytes // 1000 <= MOST_KILOBYTES:
            with path.open("xb") as file:
                file.write(values.tobytes())
            tally.write(bytes(1 + values.nbytes // 1000))
    return values
