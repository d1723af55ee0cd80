"""Ridge regression and whitening, with closed forms for leaving out one patient at a time.

Both rest on the hat matrix H. Without a patient's rows g, their residuals are (I - H_gg)⁻¹ times the fitted ones,
and their leverages are the diagonal of (I - H_gg)⁻¹, less 1.
"""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.linalg import blas

from dkrlvoc.arrays import Array
from dkrlvoc.methods.layers import inverse_root, symmetric_inverse
from dkrlvoc.selection.detector import State

# How far the correlations between features are shrunk towards none.
WHITENING_SHRINKAGE = 0.3

# Given row numbers (patients × rows), the blocks of I - H (patients × rows × rows).
Blocks = Callable[[Array], Array]


def _blocks_of(matrix: Array) -> Blocks:
    return lambda rows: matrix[rows[:, :, None], rows[:, None, :]]


def _inverse_blocks(blocks: Blocks, patients: Array) -> Iterator[tuple[Array, Array]]:
    """Patients with equally many rows are inverted in one call."""
    order = np.argsort(patients, kind="stable")
    _, starts, sizes = np.unique(patients[order], return_index=True, return_counts=True)
    for size in np.unique(sizes):
        rows = order[starts[sizes == size, None] + np.arange(size)]
        yield rows, 1 / blocks(rows) if size == 1 else np.linalg.inv(blocks(rows))


def _left_out(blocks: Blocks, patients: Array, residuals: Array) -> Array:
    left_out = np.empty(len(patients))
    for rows, inverses in _inverse_blocks(blocks, patients):
        left_out[rows] = (inverses @ residuals[rows, None])[..., 0]
    return left_out


def _factorise(centred: Array, shrinkage: float) -> tuple[Array, Blocks, float]:
    """A root of the smaller Gram matrix's inverse, the blocks of I - H with an intercept, and the penalty."""
    n, p = centred.shape
    penalty = n * shrinkage / (1 - shrinkage)
    # The intercept is held back by a hair, so that a lone row or patient can be left out too.
    intercept = 1 / (n + 1e-6)
    if n < p:
        root = inverse_root(centred @ centred.T, penalty)
        return root, _blocks_of(penalty * (root.T @ root) - intercept), penalty
    root = inverse_root(centred.T @ centred, penalty)
    white = blas.dtrmm(1, root, centred.T, lower=True).T

    def blocks(rows: Array) -> Array:
        own = white[rows]
        return np.eye(rows.shape[1]) - intercept - own @ own.swapaxes(1, 2)

    return root, blocks, penalty


def linear_ridge(z: Array, y: Array, patients: Array, shrinkage: float) -> tuple[State, Array]:
    """The fit, and each row's prediction without its patient. The covariance of `z` is shrunk towards I."""
    mean = z.mean(axis=0)
    centred, wanted = z - mean, y - y.mean()
    root, blocks, _ = _factorise(centred, shrinkage)
    wide = len(z) < z.shape[1]
    slopes = root.T @ (root @ wanted) @ centred if wide else root.T @ (root @ (wanted @ centred))
    state = {"slopes": slopes, "intercept": y.mean() - mean @ slopes}
    return state, y - _left_out(blocks, patients, wanted - centred @ slopes)


def kernel_ridge(kernel: Array, y: Array, patients: Array, penalty: float) -> tuple[Array, Array]:
    """The weights of the training rows, and each row's prediction without its patient."""
    inverse = symmetric_inverse(kernel, 1 / penalty)
    weights = inverse @ y
    return weights, y - _left_out(_blocks_of(inverse), patients, weights)


def learn_whitening(z: Array, patients: Array) -> tuple[State, Array]:
    """What `whitened_distances` needs, and each row's distance from the rows of the other patients."""
    mean = z.mean(axis=0)
    centred = z - mean
    root, blocks, penalty = _factorise(centred, WHITENING_SHRINKAGE)
    wide = len(z) < z.shape[1]
    state = {"mean": mean, "axes": root @ centred if wide else root, "penalty": penalty if wide else None}
    leverages = np.empty(len(z))
    for rows, inverses in _inverse_blocks(blocks, patients):
        intercept = 1 / (len(z) - rows.shape[1] + 1e-6)
        leverages[rows] = inverses.diagonal(axis1=1, axis2=2) - 1 - intercept
    return state, np.sqrt(np.maximum(leverages, 0))


def whitened_distances(state: State, z: Array) -> Array:
    """Proportional to the Mahalanobis distance under the shrunk covariance."""
    centred = z - state["mean"]
    squares = np.square(centred @ state["axes"].T).sum(axis=1)
    if state["penalty"] is not None:
        # With fewer rows than features, the axes span what the rows explain, and the distance is the rest.
        squares = np.maximum(np.square(centred).sum(axis=1) - squares, 0) / state["penalty"]
    return np.sqrt(squares)
