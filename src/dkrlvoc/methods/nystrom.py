"""Kernel ridge layers for large cohorts: the weights sit on a sample of landmark rows (Nyström's method)."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from dkrlvoc.arrays import Array
from dkrlvoc.methods.kernels import rbf, squared_distances
from dkrlvoc.methods.layers import plus_identity
from dkrlvoc.selection.detector import CHUNK_ROWS

# Up to this many training rows the solvers are exact.
MAX_EXACT_ROWS = 4000
LANDMARKS = 800


def note(n_rows: int, max_exact_rows: int) -> str:
    if n_rows <= max_exact_rows:
        return ""
    return f"more than {max_exact_rows:,} training rows: fitted by a Nyström approximation on {LANDMARKS} landmarks"


def landmark_rows(n_rows: int, seed: int | None) -> Array:
    return np.sort(np.random.default_rng(seed).permutation(n_rows)[:LANDMARKS])


def normal_equations(
    X: Array, Y: Array, landmarks: Array, width: float, boost: Array | None = None
) -> tuple[Array, Array]:
    """Φᵀ diag(1 + boost) Φ and Φᵀ Y, where Φ is the kernel between X and the landmarks, built in chunks."""
    gram, moments = np.zeros((len(landmarks), len(landmarks))), np.zeros((len(landmarks), Y.shape[1]))
    for start in range(0, len(X), CHUNK_ROWS):
        rows = slice(start, start + CHUNK_ROWS)
        squared = squared_distances(X[rows], landmarks)
        kernel = rbf(squared, width, out=squared)
        moments += kernel.T @ Y[rows]
        if boost is not None:
            kernel *= np.sqrt(1 + boost[rows, None])
        gram += kernel.T @ kernel
    return gram, moments


def solve(gram: Array, landmark_kernel: Array, moments: Array, ridge: float) -> Array:
    """(ΦᵀΦ + ridge K)⁻¹ moments. The jitter stands in for the directions that the landmarks do not span."""
    matrix = gram + ridge * landmark_kernel
    return cho_solve(cho_factor(plus_identity(matrix, 1e-14 * matrix.trace()), lower=True), moments)


def weights(
    X: Array, Y: Array, landmarks: Array, width: float, C: float, graph_reg: float, members: Array | None
) -> Array:
    """The optimum of a layer's objective (37) among weights on the landmarks; without `members` there is no M."""
    landmark_kernel = rbf(squared_distances(landmarks, landmarks), width)
    if members is None:
        gram, moments = normal_equations(X, Y, landmarks, width)
        return solve(gram, landmark_kernel, moments, 1 / C)
    # Φᵀ M Φ is a weighted Φᵀ Φ less the outer products of each cluster's sum, which ride along as targets.
    boost = members.sum(axis=1) @ members / (len(X) * C)
    gram, moments = normal_equations(X, np.hstack([Y, members.T]), landmarks, width, boost)
    moments, sums = np.hsplit(moments, [Y.shape[1]])
    return solve(gram - sums @ sums.T / (len(X) * C), landmark_kernel, moments, graph_reg / C)
