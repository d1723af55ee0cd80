"""Focal loss: a feature that is further the way of the disease than the row's other features predict.

One shrunken region hides in an average over all of them, and in the normal range of brain sizes. It stands out
against its neighbours and its twin in the other hemisphere.
"""

import numpy as np

from dkrlvoc.arrays import Array
from dkrlvoc.methods.layers import symmetric_inverse
from dkrlvoc.selection.detector import State

# The matrix of correlations grows with the square of the features, so only this many are looked at.
MAX_FEATURES = 2000


def _contrasts(state: State, pulls: Array) -> Array:
    """Each feature alone, and then with its twin: a loss on both sides would otherwise explain itself."""
    harm = pulls * state["signs"]
    return np.hstack([harm, harm + harm[:, state["twins"]]])


def learn_focal(z: Array, signs: Array) -> tuple[State, Array]:
    """From the targets' z-scores. Also returns `focal_deviations` of each, as if it had been left out."""
    columns = np.flatnonzero(signs)[:MAX_FEATURES]
    z = z[:, columns]
    scatter = z.T @ z
    # Shrunk as if by one uncorrelated row for each feature, which also serves a cohort smaller than its features.
    precision = symmetric_inverse(scatter, 1 / len(columns))
    likeness = scatter * signs[columns] * signs[columns, None]
    np.fill_diagonal(likeness, -np.inf)
    state = {"columns": columns, "signs": signs[columns], "precision": precision, "twins": likeness.argmax(axis=1)}
    # Sherman and Morrison's formula takes a row out of the inverse, and out of the mean that z was centred on.
    pulls, n = z @ precision, max(len(z), 2)
    contrasts = _contrasts(state, pulls / ((n - 1) / n - np.einsum("ij,ij->i", pulls, z))[:, None])
    # Mean absolute sizes, since one failed segmentation would blunt a region's standard deviation.
    sizes = np.abs(contrasts) * np.sqrt(np.pi / 2)
    total = sizes.sum(axis=0)
    state["per_sd"] = _inverse(total / n)
    return state, _by_feature(contrasts * _inverse((total - sizes) / (n - 1)))


def _inverse(spread: Array) -> Array:
    """Zero for what never varied in training, which then shows no focal loss."""
    return (spread > 1e-12) / np.maximum(spread, 1e-12)


def _by_feature(contrasts: Array) -> Array:
    alone, paired = np.hsplit(contrasts, 2)
    # A feature shares in its pair's loss only if it adds to it, so that a healthy twin is not blamed.
    return np.where(alone > 0, np.maximum(alone, paired), alone)


def focal_deviations(state: State, z: Array) -> Array:
    """For each of the state's `columns`, in SD and positive the way of the disease."""
    return _by_feature(_contrasts(state, z[:, state["columns"]] @ state["precision"]) * state["per_sd"])


def focal_floor(surprise: Array) -> Array:
    """The least that a row scores, given the surprise, -ln(p), of its worst focal deviation.

    Above p = 0.1 it is nothing, so ordinary rows keep their order. By p = 0.07 it has risen to about a threshold of
    10%. From there it rises slowly, so that a healthy person's one odd region does not outrank widespread disease.
    """
    return np.minimum(8 * (surprise - 2.2), 1.3 + surprise / 2)
