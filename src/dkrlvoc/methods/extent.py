"""Where the training rows lie and how far they reach, for methods that need a scale or miss distant rows."""

import numpy as np

from dkrlvoc.arrays import Array
from dkrlvoc.selection.detector import State

# The guard leaves scores alone within this many radii of the centre.
GUARD_RADII = 3


def mean_row(X: Array) -> Array:
    # Averaging differences keeps a constant column exactly at its value.
    return X[0] + (X - X[0]).mean(axis=0)


def measure_extent(X: Array) -> State:
    """The mean row, and the root mean square (`spread`) and largest (`radius`) distance from it."""
    centre = mean_row(X)
    distances = np.linalg.norm(X - centre, axis=1)
    spread = np.sqrt(np.mean(distances**2)) or np.linalg.norm(centre) or 1.0
    return {"centre": centre, "spread": float(spread), "radius": float(distances.max())}


def normalised(extent: State, X: Array) -> Array:
    """Centred and divided by one number, so that the features keep their relative scales."""
    return (X - extent["centre"]) / extent["spread"]


def overshoot(extent: State, X: Array) -> Array:
    """The guard: zero anywhere near the training rows, then rising without bound."""
    beyond = np.linalg.norm(X - extent["centre"], axis=1) - GUARD_RADII * extent["radius"]
    return np.maximum(beyond, 0) / extent["spread"]
