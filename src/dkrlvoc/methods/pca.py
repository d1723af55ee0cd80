"""Reconstruction from principal components."""

from collections.abc import Sequence
from typing import ClassVar, Self

import numpy as np

from dkrlvoc.arrays import Array
from dkrlvoc.methods.extent import measure_extent, normalised, overshoot
from dkrlvoc.methods.shared_grid import SharedGrid
from dkrlvoc.selection.detector import Grid, State, parameters, require

# A residual below this share of the rows' spread is rounding error.
IN_SUBSPACE = 1e-9


def principal_axes(centred: Array) -> tuple[Array, Array]:
    """The sums of squares along the axes that have any, largest first, and those axes as rows."""
    # The smaller of the two Gram matrices is several times cheaper to decompose than the rows themselves.
    wide = centred.shape[1] > len(centred)
    squares, vectors = np.linalg.eigh(centred @ centred.T if wide else centred.T @ centred)
    order = np.flatnonzero(squares > 1e-12 * squares[-1])[::-1]
    squares, axes = squares[order], vectors.T[order]
    return squares, axes @ centred / np.sqrt(squares)[:, None] if wide else axes


@parameters
class PCADetector(SharedGrid):
    """The distance from the subspace of the fewest components that hold the share `variance` of the variance."""

    default_grid: ClassVar[Grid] = {"variance": (0.8, 0.9, 0.95)}
    positive_params = ("variance",)

    variance: float = 0.9
    reject: float = 0.1
    threshold: str = "calibrated"

    def check_params(self) -> None:
        super().check_params()
        require("variance", self.variance, self.variance <= 1, "at most 1")

    def complexity(self) -> float:
        return self.variance

    def _learn_all(self, models: Sequence[Self], X: Array) -> list[State]:
        extent = measure_extent(X)
        squares, axes = principal_axes(normalised(extent, X))
        needed = 1 + np.searchsorted(np.cumsum(squares), [model.variance * squares.sum() for model in models])
        # With a component for every varying column there would be no residual to score.
        most = max(0, int(np.count_nonzero(np.ptp(X, axis=0))) - 1)
        return [{"extent": extent, "axes": axes[: min(count, most)]} for count in needed]

    def anomaly(self, state: State, X: Array) -> Array:
        extent, axes = state["extent"], state["axes"]
        rows = normalised(extent, X)
        residual = np.linalg.norm(rows - rows @ axes.T @ axes, axis=1)
        # The subspace has no end, so the guard is all that sees a distant row inside it.
        return extent["spread"] * (np.where(residual > IN_SUBSPACE, residual, 0) + overshoot(extent, X))
