"""The kernel ridge layers of Gautam et al. 2020; numbers in brackets are its equations."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, lapack

from dkrlvoc.arrays import Array
from dkrlvoc.errors import NotComputable
from dkrlvoc.methods.clusters import cluster

# From this many values of C, one tridiagonal reduction beats a Cholesky factorisation for each.
SHARED_REDUCTION_FROM = 4
# From this many rows Lanczos's reduction is quicker, since it can stop once the solutions are exact to rounding.
LANCZOS_FROM, LANCZOS_TOLERANCE = 250, 1e-14
# Up to this many rows, a triangle is inverted whole.
SMALL_TRIANGLE = 64


def _checked(info: int) -> None:
    if info:
        raise NotComputable("the kernel matrix is numerically singular: use a smaller C")


def plus_identity(matrix: Array, amount: float) -> Array:
    shifted = matrix.copy()
    shifted.flat[:: len(matrix) + 1] += amount
    return shifted


def _triangular_inverse(lower: Array) -> Array:
    """By halves, which keeps the work in fast matrix products. LAPACK's own takes up to twice as long."""
    n, half = len(lower), len(lower) // 2
    if n <= SMALL_TRIANGLE:
        return lapack.dtrtri(lower, lower=True)[0]
    inverse = np.zeros((n, n), order="F")
    inverse[:half, :half] = first = _triangular_inverse(lower[:half, :half])
    inverse[half:, half:] = second = _triangular_inverse(lower[half:, half:])
    corner = blas.dtrmm(1, first, lower[half:, :half], side=1, lower=True)
    inverse[half:, :half] = blas.dtrmm(-1, second, corner, lower=True, overwrite_b=True)
    return inverse


def inverse_root(matrix: Array, amount: float) -> Array:
    """The lower triangle R with RᵀR = (matrix + amount I)⁻¹."""
    factor, info = lapack.dpotrf(plus_identity(matrix, amount).T, lower=True, overwrite_a=True)
    _checked(info)
    return _triangular_inverse(factor)


def symmetric_inverse(K: Array, C: float) -> Array:
    """(K + I / C)⁻¹."""
    lower, _ = lapack.dlauum(inverse_root(K, 1 / C), lower=True, overwrite_c=True)
    inverse = np.add(lower, lower.T, order="C")
    np.fill_diagonal(inverse, lower.diagonal())
    return inverse


def quadratic_forms(rows: Array, symmetric: Array) -> Array:
    """r A rᵀ for each row r. One triangle of A says it all, for half the work."""
    half = blas.dtrmm(2, symmetric.T, rows.T).T
    return np.einsum("ij,ij->i", half, rows) - np.einsum("ij,ij,j->i", rows, rows, symmetric.diagonal().copy())


class Scatter(NamedTuple):
    """M, which measures the spread within clusters: a diagonal matrix, but for a few orthonormal `axes`."""

    diagonal: Array
    axes: Array
    # The diagonal's value on each axis, and M's own.
    plain: Array
    own: Array


def scatter(K: Array, X: Array, n_clusters: int, conventions: str, seed: int | None) -> Scatter:
    """Of the layer's input X."""
    if conventions == "released":
        # The authors' loop visits only the first sample, which leaves M = v vᵀ + 1e-8 I.
        members = cluster(K, n_clusters, seed)
        own = members[members[:, 0].argmax()]
        v = K[:, 0] - K @ own / own.sum()
        return Scatter(np.full(len(K), 1e-8), v[None] / (np.linalg.norm(v) or 1), np.array([1e-8]), 1e-8 + v[None] @ v)
    # (36) with each cluster's own mean: a block (N_p / N)(I - 11ᵀ / N_p) for each cluster.
    members = cluster(X, n_clusters, seed)
    sizes = members.sum(axis=1)
    return Scatter(sizes @ members / len(K), members / np.sqrt(sizes)[:, None], sizes / len(K), np.zeros(len(sizes)))


def _solve(matrix: Array, Y: Array) -> Array:
    """For a positive definite matrix, which it overwrites. LAPACK reads these C-ordered arrays as their transposes."""
    factor, info = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True, clean=False)
    _checked(info)
    # Solving from the right needs no copy in another order, and is the faster side in OpenBLAS.
    half = blas.dtrsm(1, factor, Y.T, side=1, lower=True, trans_a=True)
    return blas.dtrsm(1, factor, half, side=1, lower=True, overwrite_b=True).T


def ridge_layer(K: Array, Y: Array, C: float) -> tuple[Array, Array]:
    """The weights B = (K + I / C)⁻¹ Y of (51) and (54), and the training rows' outputs K B."""
    weights = _solve(plus_identity(K, 1 / C), Y)
    return weights, Y - weights / C


def embedded_layer(K: Array, M: Scatter, Y: Array, C: float, graph_reg: float) -> tuple[Array, Array]:
    """The weights B = (K + M K / C + (λ / C) I)⁻¹ Y of (18) and (43), and the training rows' outputs K B.

    With G = (C I + M)⁻¹, which has M's simple form, that is the symmetric system (K + λ G) B = C G Y.
    """
    diagonal, axes = 1 / (C + M.diagonal), M.axes.T * (1 / (C + M.own) - 1 / (C + M.plain))

    def times_G(values: Array, factor: float) -> Array:
        product = (factor * axes) @ (M.axes @ values)
        product += (factor * diagonal)[:, None] * values
        return product

    matrix = (graph_reg * axes) @ M.axes
    matrix += K
    matrix.flat[:: len(K) + 1] += graph_reg * diagonal
    outputs = times_G(Y, C)
    weights = _solve(matrix, outputs)
    outputs -= times_G(weights, graph_reg)
    return weights, outputs


def _shifted_solves(diagonal: Array, beside: Array, start: Array, penalties: Sequence[float]) -> Array:
    """(T + I / C)⁻¹ start for a tridiagonal T, a column for each C. All are stacked into a single solve."""
    shifted = diagonal + 1 / np.asarray(penalties, dtype=float)[:, None]
    couplings = np.zeros(shifted.shape)
    couplings[:, :-1] = beside
    *_, solved, info = lapack.dptsv(shifted.ravel(), couplings.ravel()[:-1], np.resize(start, shifted.size))
    _checked(info)
    return solved.reshape(shifted.shape).T


def _lanczos_weights(K: Array, penalties: Sequence[float]) -> Array:
    n, least_ridge = len(K), 1 / max(penalties)
    basis, diagonal, beside = np.empty((n + 1, n)), np.empty(n), np.empty(n)
    basis[0], residual, carried = 1 / np.sqrt(n), 1.0, 0.0
    for step in range(n):
        known, product = basis[: step + 1], blas.dsymv(1, K.T, basis[step])
        diagonal[step] = product @ basis[step]
        # Twice, since once leaves rounding errors that grow.
        product -= (known @ product) @ known
        product -= (known @ product) @ known
        beside[step] = np.sqrt(product @ product)
        # The residual of the hardest of the systems follows from the pivots of its factorisation.
        pivot = diagonal[step] + least_ridge - carried
        residual, carried = residual * beside[step] / pivot, beside[step] ** 2 / pivot
        if abs(residual) < LANCZOS_TOLERANCE:
            break
        basis[step + 1] = product / beside[step]
    return known.T @ _shifted_solves(diagonal[: step + 1], beside[:step], known.sum(axis=1), penalties)


def one_class_weights(K: Array, penalties: Sequence[float]) -> Array:
    """(K + I / C)⁻¹ 1 (54), a column for each C. K = Q T Qᵀ with T tridiagonal, so each costs one quick solve."""
    n, count = len(K), len(penalties)
    if count < SHARED_REDUCTION_FROM or n < 3:
        return np.hstack([ridge_layer(K, np.ones((n, 1)), C)[0] for C in penalties])
    if n >= LANCZOS_FROM:
        return _lanczos_weights(K, penalties)
    packed, diagonal, beside, scales, _ = lapack.dsytrd(K.T, lower=True, lwork=8 * n)
    reflectors = np.asfortranarray(packed[1:, :-1])
    ones = np.ones((n, 1))
    ones[1:] = lapack.dormqr("L", "T", reflectors, scales, ones[1:], lwork=1)[0]
    weights = _shifted_solves(diagonal, beside, ones[:, 0], penalties)
    weights[1:] = lapack.dormqr("L", "N", reflectors, scales, weights[1:], lwork=count)[0]
    return weights


def row_coordinates(X: Array) -> Array:
    """X in at most N columns, with the same lengths and angles.

    An auto-encoder's outputs stay in the row space of X, and the next layer sees only their distances.
    """
    return np.transpose(np.linalg.qr(X.T, mode="r")) if X.shape[1] > len(X) else X
