"""Naive Parzen density estimation: one kernel density for each feature."""

from functools import cache

import numpy as np

from dkrlvoc.arrays import Array
from dkrlvoc.methods.extent import measure_extent
from dkrlvoc.methods.parameterless import Parameterless
from dkrlvoc.selection.detector import State

# Widths are chosen on values rounded to this many steps of their range, which makes the cost linear in the rows.
STEPS = 100
# The candidates, as shares of the range. The first is the floor: on repeated values the likelihood has no maximum.
WIDTHS = np.geomspace(1 / STEPS, 1, 21)
# Differences held at once while scoring; few enough to stay in the processor's cache.
BLOCK_VALUES = 100_000
# Kernel values stop at exp(-300). That is lost in any sum that matters, and exp is slow where it underflows.
LARGEST_EXPONENT = 300


@cache
def _kernels_between_steps() -> Array:
    """For each width, the kernel between different steps."""
    steps = np.linspace(0, 1, STEPS + 1)
    exponents = ((steps[:, None] - steps) / WIDTHS[:, None, None]) ** 2 / 2
    return np.exp(-np.minimum(exponents, LARGEST_EXPONENT)) * (1 - np.eye(STEPS + 1))


def likeliest_widths(X: Array) -> Array:
    """The width with the highest leave-one-out likelihood, for each column. All columns must vary."""
    n, n_features = X.shape
    ranges = np.ptp(X, axis=0)
    steps = np.rint((X - X.min(axis=0)) / ranges * STEPS).astype(np.intp)
    cells = (steps + np.arange(n_features) * (STEPS + 1)).ravel()
    counts = np.bincount(cells, minlength=n_features * (STEPS + 1)).reshape(n_features, STEPS + 1).astype(float)
    same_step = np.maximum(counts - 1, 0)
    likelihoods = [
        np.einsum("ij,ij->i", counts, np.log(counts @ kernel + same_step)) - n * np.log(width)
        for width, kernel in zip(WIDTHS, _kernels_between_steps(), strict=True)
    ]
    return ranges * WIDTHS[np.argmax(likelihoods, axis=0)]


class NaiveParzen(Parameterless):
    """Minus the sum of the features' log densities, each a Gaussian Parzen estimate with its own width."""

    max_rows = 10_000

    def learn(self, X: Array) -> State:
        # A constant column has no range of its own, so its floor comes from the rows' spread.
        widths = np.full(X.shape[1], WIDTHS[0] * measure_extent(X)["spread"])
        varying = np.ptp(X, axis=0) > 0
        widths[varying] = likeliest_widths(X[:, varying])
        return {"rows": X, "widths": widths}

    def anomaly(self, state: State, X: Array) -> Array:
        rows, widths = state["rows"], state["widths"]
        scale = 1 / (np.sqrt(2) * widths)
        training, new = (rows - rows[0]) * scale, (X - rows[0]) * scale
        scores = np.full(len(X), np.log(len(rows) * np.sqrt(2 * np.pi) * widths).sum())
        block = max(1, BLOCK_VALUES // rows.size)
        for start in range(0, len(X), block):
            exponents = np.square(training[:, None] - new[start : start + block])
            # Taking out the nearest row's term keeps the logarithm finite at any distance.
            nearest = exponents.min(axis=0)
            np.maximum(np.subtract(nearest, exponents, out=exponents), -LARGEST_EXPONENT, out=exponents)
            sums = np.exp(exponents, out=exponents).sum(axis=0)
            scores[start : start + block] += (nearest - np.log(sums)).sum(axis=1)
        return scores
