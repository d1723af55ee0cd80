"""The kernel ridge layers of Gautam et al. 2020; numbers in brackets are its equations."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import lapack

from dkrlvoc.arrays import Array
from dkrlvoc.errors import NotComputable
from dkrlvoc.methods.clusters import cluster

# From this many values of C, one tridiagonal reduction beats a Cholesky factorisation for each.
SHARED_REDUCTION_FROM = 4


def _checked(info: int) -> None:
    if info:
        raise NotComputable("the kernel matrix is numerically singular: use a smaller C")


def plus_identity(matrix: Array, amount: float) -> Array:
    shifted = matrix.copy()
    shifted.flat[:: len(matrix) + 1] += amount
    return shifted


def symmetric_inverse(K: Array, C: float) -> Array:
    """(K + I / C)⁻¹. Inverting the triangular factor keeps all the work in fast matrix products."""
    factor, info = lapack.dpotrf(plus_identity(K, 1 / C).T, lower=True, overwrite_a=True)
    _checked(info)
    inverse_factor, _ = lapack.dtrtri(factor, lower=True, overwrite_c=True)
    return inverse_factor.T @ inverse_factor


def scatter_product(K: Array, X: Array, n_clusters: int, conventions: str, seed: int | None) -> Array:
    """M K, where M measures the spread within the clusters of the layer's input X."""
    if conventions == "released":
        # The authors' loop visits only the first sample, which leaves M = v vᵀ + 1e-8 I.
        members = cluster(K, n_clusters, seed)
        own = members[members[:, 0].argmax()]
        v = K[:, 0] - K @ own / own.sum()
        return np.outer(v, v @ K) + 1e-8 * K
    # (36) with each cluster's own mean: a block (N_p / N)(I - 11ᵀ / N_p) for each cluster.
    members = cluster(X, n_clusters, seed)
    sizes = members.sum(axis=1) @ members
    return (sizes[:, None] * K - members.T @ (members @ K)) / len(K)


def embedded_weights(K: Array, MK: Array, Y: Array, C: float, graph_reg: float) -> Array:
    """(K + M K / C + (λ / C) I)⁻¹ Y, as in (18) and (43). The matrix is not symmetric."""
    matrix = MK / C
    matrix += K
    matrix.flat[:: len(K) + 1] += graph_reg / C
    # LAPACK reads these C-ordered arrays as their transposes.
    factors, pivots, info = lapack.dgetrf(matrix.T, overwrite_a=True)
    _checked(info)
    return lapack.dgetrs(factors, pivots, Y, trans=1)[0]


def ridge_weights(K: Array, Y: Array, C: float) -> Array:
    """(K + I / C)⁻¹ Y, as in (51) and (54)."""
    if 2 * Y.shape[1] > len(K):
        return symmetric_inverse(K, C) @ Y
    _, weights, info = lapack.dposv(plus_identity(K, 1 / C).T, Y, lower=True, overwrite_a=True)
    _checked(info)
    return weights


def one_class_weights(K: Array, penalties: Sequence[float]) -> Array:
    """(K + I / C)⁻¹ 1 (54), a column for each C."""
    n, count = len(K), len(penalties)
    if count < SHARED_REDUCTION_FROM or n < 3:
        return np.hstack([ridge_weights(K, np.ones((n, 1)), C) for C in penalties])
    # K = Q T Qᵀ with T tridiagonal, so each C costs one tridiagonal solve. All are stacked into a single one.
    packed, diagonal, beside, scales, _ = lapack.dsytrd(K.T, lower=True, lwork=32 * n)
    reflectors = np.asfortranarray(packed[1:, :-1])
    ones = np.ones((n, 1))
    ones[1:] = lapack.dormqr("L", "T", reflectors, scales, ones[1:], lwork=1)[0]
    shifted = diagonal + 1 / np.asarray(penalties, dtype=float)[:, None]
    couplings = np.zeros((count, n))
    couplings[:, :-1] = beside
    *_, solved, info = lapack.dptsv(shifted.ravel(), couplings.ravel()[:-1], np.tile(ones, (count, 1)))
    _checked(info)
    weights = solved.reshape(count, n).T
    weights[1:] = lapack.dormqr("L", "N", reflectors, scales, weights[1:], lwork=count)[0]
    return weights


def row_coordinates(X: Array) -> Array:
    """X in at most N columns, with the same lengths and angles.

    An auto-encoder's outputs stay in the row space of X, and the next layer sees only their distances.
    """
    return np.transpose(np.linalg.qr(X.T, mode="r")) if X.shape[1] > len(X) else X
