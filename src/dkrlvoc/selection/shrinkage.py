"""Ridge regression of many columns at once, with penalties chosen by marginal likelihood."""

from dataclasses import dataclass

import numpy as np

from dkrlvoc.arrays import Array

# A penalty counts as that many patients who show no effect.
PENALTY_LIMITS = (0.01, 1e5)
# A few of MacKay's updates, from a strong penalty: a clear effect throws it off at once, and a doubtful one does not.
FIRST_PENALTY, UPDATES = 100.0, 4


@dataclass
class Ridge:
    """A fit in the coordinates that make it diagonal: `slopes = rotation @ (gains * moments)`."""

    slopes: Array
    rotation: Array
    # Rotated regressors down, columns across: the variance of each slope, in units of the column's noise.
    gains: Array
    # The number of slopes that each column has in effect.
    freedom: Array


def _block_penalties(gram: Array, moments: Array, n: float, blocks: Array) -> Array:
    """One for each block of regressors, shared by all columns: large where the data show no effect."""
    penalties = np.full(len(gram), FIRST_PENALTY)
    for _ in range(UPDATES):
        inverse = np.linalg.inv(gram + np.diag(penalties))
        slopes = inverse @ moments
        noise = np.maximum(n - (slopes * moments).sum(axis=0), 1e-9 * n) / max(n - 1, 1)
        determined = np.bincount(blocks, 1 - penalties * inverse.diagonal())
        size = np.bincount(blocks, (slopes * slopes) @ (1 / noise)) / len(noise)
        penalties = np.clip(determined / (size + 1e-12), *PENALTY_LIMITS)[blocks]
    return penalties


def ridge(design: Array, Y: Array, weights: Array, blocks: Array, factors: tuple[float, ...] = (1.0,)) -> Ridge:
    """`design` and `Y` are centred. Each column of Y takes the likeliest of `factors` times the shared penalties."""
    n, weighted = weights.sum(), design.T * weights
    size = np.sqrt(weights @ (Y * Y) / n)
    size[size == 0] = 1
    gram, moments = weighted @ design, weighted @ Y / size
    root = _block_penalties(gram, moments, n, blocks) ** -0.5
    eigenvalues, axes = np.linalg.eigh(gram * root * root[:, None])
    eigenvalues, rotation = np.maximum(eigenvalues, 0)[:, None], axes * root[:, None]
    moments = rotation.T @ moments
    gains = 1 / (eigenvalues + factors)
    unexplained = np.maximum(n - gains.T @ (moments * moments), 1e-9 * n)
    cost = (n - 1) * np.log(unexplained) + np.log1p(eigenvalues / factors).sum(axis=0)[:, None]
    # A prior for the shared penalty, so that noise alone does not move a column off it.
    gains = gains[:, (cost + np.abs(np.log(factors))[:, None]).argmin(axis=0)]
    return Ridge(rotation @ (gains * moments) * size, rotation, gains, (gains * eigenvalues).sum(axis=0))
