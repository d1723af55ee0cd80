"""The closed forms for leaving a patient out, against refits."""

import numpy as np
import pytest

from dkrlvoc.methods.ridge import WHITENING_SHRINKAGE, kernel_ridge, learn_whitening, linear_ridge, whitened_distances
from dkrlvoc.selection.folds import in_turns

N = 30
PATIENTS = np.random.default_rng(0).integers(0, 12, N) * 3
tall_and_wide = pytest.mark.parametrize("n_features", [5, 50])


def data(n_features):
    rng = np.random.default_rng(n_features)
    return rng.normal(size=(N, n_features)) + rng.normal(size=(N, 1)) + 2, rng.integers(0, 2, N).astype(float)


def left_out(score):
    """`score(kept)` scores every row."""
    scores = np.empty(N)
    for patient in np.unique(PATIENTS):
        own = patient == PATIENTS
        scores[own] = score(~own)[own]
    return scores


def scatter(z, shrinkage):
    centred = z - z.mean(axis=0)
    return centred.T @ centred + N * shrinkage / (1 - shrinkage) * np.eye(z.shape[1])


@tall_and_wide
def test_linear_ridge(n_features):
    z, y = data(n_features)

    def plain(kept):
        centred = z - z[kept].mean(axis=0)
        return y[kept].mean() + centred @ np.linalg.solve(scatter(z[kept], 0.4), centred[kept].T @ y[kept])

    state, scores = linear_ridge(z, y, PATIENTS, 0.4)
    np.testing.assert_allclose(z @ state["slopes"] + state["intercept"], plain(np.ones(N, dtype=bool)))
    np.testing.assert_allclose(scores, left_out(plain), atol=1e-6)


@tall_and_wide
def test_whitening(n_features):
    z, _ = data(n_features)

    def plain(kept):
        centred = z - z[kept].mean(axis=0)
        return np.sqrt((centred @ np.linalg.inv(scatter(z[kept], WHITENING_SHRINKAGE)) * centred).sum(axis=1))

    state, distances = learn_whitening(z, PATIENTS)
    np.testing.assert_allclose(whitened_distances(state, z), plain(np.ones(N, dtype=bool)))
    np.testing.assert_allclose(distances, left_out(plain), atol=1e-6)


def test_kernel_ridge():
    z, y = data(5)
    K = np.exp(-np.linalg.norm(z[:, None] - z, axis=2))

    def plain(kept):
        return K[:, kept] @ np.linalg.solve(K[kept][:, kept] + 0.3 * np.eye(kept.sum()), y[kept])

    weights, scores = kernel_ridge(K.copy(), y, PATIENTS, 0.3)
    np.testing.assert_allclose(K @ weights, plain(np.ones(N, dtype=bool)))
    np.testing.assert_allclose(scores, left_out(plain), atol=1e-9)


def test_a_sample_keeps_the_rare_class_and_every_patient():
    patients = np.repeat(np.arange(13), [900, *[5] * 12])
    is_outlier = patients >= 11
    sample = in_turns(100, is_outlier, patients)
    assert len(set(sample)) == 100
    assert np.bincount(patients[sample]).tolist() == [40, *[5] * 12]
