"""Kernel ridge layers for large cohorts: the weights sit on a sample of landmark rows (Nyström's method)."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import cho_factor, cho_solve, lapack

from dkrlvoc.arrays import Array
from dkrlvoc.methods.kernels import rbf, squared_distances
from dkrlvoc.methods.layers import plus_identity
from dkrlvoc.selection.detector import CHUNK_ROWS

# Up to this many training rows the solvers are exact.
MAX_EXACT_ROWS = 4000
# Beyond it, this many rows stand for all in distances to neighbours, and the first POOL_ROWS of them in the
# kernel's width and the choice of landmarks.
SAMPLE_ROWS, POOL_ROWS = 10_000, 2500
# Fitting costs rows × landmarks², so larger cohorts get fewer landmarks, within these bounds.
LANDMARKS, BUDGET = (600, 1000), 1.5e11


def sample_rows(n_rows: int, seed: int | None) -> Array:
    return np.random.default_rng(seed).permutation(n_rows)[:SAMPLE_ROWS]


def choose_landmarks(pool_kernel: Array, n_rows: int) -> Array:
    """Each is the pool's row that the others so far explain least. A random choice would miss the rare kinds."""
    _, pivots, rank, _ = lapack.dpstrf(pool_kernel.T, tol=1e-9, lower=True)
    return pivots[: min(rank, int(np.clip(np.sqrt(BUDGET / n_rows), *LANDMARKS)))] - 1


def normal_equations(
    X: Array, Y: Array, kernel: Callable[[Array], Array], boost: Array | None = None
) -> tuple[Array, Array]:
    """Φᵀ diag(1 + boost) Φ and Φᵀ Y, where Φ = kernel(X) has a column for each landmark and is built in chunks."""
    gram, moments = np.zeros(()), np.zeros(())
    for start in range(0, len(X), CHUNK_ROWS):
        rows = slice(start, start + CHUNK_ROWS)
        features = kernel(X[rows])
        moments = moments + features.T @ Y[rows]
        if boost is not None:
            features *= np.sqrt(1 + boost[rows, None])
        gram = gram + features.T @ features
    return gram, moments


def solve(gram: Array, landmark_kernel: Array, moments: Array, ridge: float) -> Array:
    """(ΦᵀΦ + ridge K)⁻¹ moments. The jitter stands in for the directions that the landmarks do not span."""
    matrix = gram + ridge * landmark_kernel
    return cho_solve(cho_factor(plus_identity(matrix, 1e-14 * matrix.trace()), lower=True), moments)


def weights(
    X: Array, Y: Array, landmarks: Array, width: float, C: float, graph_reg: float, members: Array | None
) -> Array:
    """The optimum of a layer's objective (37) among weights on the landmarks; without `members` there is no M."""

    def kernel(rows: Array) -> Array:
        squared = squared_distances(rows, landmarks)
        return rbf(squared, width, out=squared)

    landmark_kernel = kernel(landmarks)
    if members is None:
        gram, moments = normal_equations(X, Y, kernel)
        return solve(gram, landmark_kernel, moments, 1 / C)
    # Φᵀ M Φ is a weighted Φᵀ Φ less the outer products of each cluster's sum, which ride along as targets.
    boost = members.sum(axis=1) @ members / (len(X) * C)
    gram, moments = normal_equations(X, np.hstack([Y, members.T]), kernel, boost)
    moments, sums = np.hsplit(moments, [Y.shape[1]])
    return solve(gram - sums @ sums.T / (len(X) * C), landmark_kernel, moments, graph_reg / C)
