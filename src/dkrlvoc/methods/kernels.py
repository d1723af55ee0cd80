"""Distances and the RBF kernel, with its width under either convention."""

import numpy as np

from dkrlvoc.arrays import Array

CONVENTIONS = ("equations", "released")
# From this many columns, the product of the rows costs more than the passes over its result.
WIDE_COLUMNS = 64
# Distances are worked on this many rows at a time, to stay in the processor's cache.
BLOCK_ROWS = 128


def squared_distances(A: Array, B: Array) -> Array:
    """Between each row of A and each row of B, in one matrix product."""
    # Centring keeps the expansion |a|² + |b|² - 2ab accurate when the data lie far from the origin.
    centre = B.sum(axis=0) / len(B)
    left, right = np.empty((len(A), A.shape[1] + 2)), np.empty((len(B), B.shape[1] + 2))
    a, b = np.subtract(A, centre, out=left[:, :-2]), np.subtract(B, centre, out=right[:, :-2])
    left[:, -2], left[:, -1] = np.einsum("ij,ij->i", a, a), 1
    right[:, -2], right[:, -1] = 1, np.einsum("ij,ij->i", b, b)
    b *= -2
    squared = left @ right.T
    return np.abs(squared, out=squared)


def squared_distances_within(rows: Array, n_first: int) -> Array:
    """Between each row and each of the first `n_first`."""
    if rows.shape[1] < WIDE_COLUMNS:
        squared = squared_distances(rows, rows[:n_first])
    else:
        centred = rows - rows[:n_first].sum(axis=0) / n_first
        first, norms = centred[:n_first], np.einsum("ij,ij->i", centred, centred)
        squared = np.empty((len(rows), n_first))
        # A matrix times its own transpose takes half the work.
        np.matmul(first, first.T, out=squared[:n_first])
        np.matmul(centred[n_first:], first.T, out=squared[n_first:])
        squared *= -2
        squared += norms[:, None]
        squared += norms[:n_first]
        np.abs(squared, out=squared)
    np.fill_diagonal(squared, 0)
    return squared


def mean_distance(squared: Array) -> float:
    """σ, from the training rows' squared distances. It is 1 where they are all one point and any width will do."""
    n, total = len(squared), 0.0
    # The matrix is symmetric, so each strip counts twice for what lies left of the diagonal's block.
    for start in range(0, n, BLOCK_ROWS):
        strip = squared[start : start + BLOCK_ROWS]
        block = np.sqrt(strip[:, start : start + BLOCK_ROWS])
        total += block.sum() - block.trace() + (2 * np.sqrt(strip[:, :start]).sum() if start else 0)
    return float(total) / max(1, n * (n - 1)) or 1.0


def kernel_width(squared: Array, conventions: str = "equations") -> float:
    """The w in exp(-d² / w), from the training rows' squared distances."""
    if conventions == "released":
        return float(squared.mean()) or 1.0
    return 2 * mean_distance(squared) ** 2


def rbf(squared: Array, width: float, out: Array | None = None) -> Array:
    kernel = np.multiply(squared, -1 / width, out=out)
    return np.exp(kernel, out=kernel)
