import numpy as np
import pytest

from dkrlvoc import KNearestNeighbours, OneClassSearch
from dkrlvoc.selection.metrics import auroc
from dkrlvoc.selection.preparation import prepare, standard_preparation


def correlated(rng, n):
    return np.exp(0.4 * (2 * rng.normal(size=(n, 1)) + rng.normal(size=(n, 8))))


def with_gaps(rng, X):
    return np.where(rng.random(X.shape) < 0.3, np.nan, X)


def filled(training, X):
    return prepare(standard_preparation(scale=False).learn(training), X)


def test_filled_rows_have_the_spread_skew_and_correlations_of_measured_ones():
    rng = np.random.default_rng(0)
    X = with_gaps(rng, correlated(rng, 2000))
    result = filled(X, X)
    np.testing.assert_array_equal(result[~np.isnan(X)], X[~np.isnan(X)])
    assert np.log(result[np.isnan(X)]).std() == pytest.approx(0.4 * 5**0.5, rel=0.05)
    assert np.corrcoef(np.log(result).T)[np.triu_indices(8, 1)].mean() == pytest.approx(0.8, abs=0.03)


@pytest.mark.parametrize("side", ["controls", "patients"])
def test_gaps_on_one_side_do_not_tell_the_sides_apart(side):
    rng, areas = np.random.default_rng(0), []
    for _ in range(8):
        controls, patients = correlated(rng, 260), correlated(rng, 200)
        if side == "controls":
            controls = with_gaps(rng, controls)
        else:
            patients = with_gaps(rng, patients)
        model = OneClassSearch(KNearestNeighbours(threshold="training"), {}, cv=2, scale=True).fit(controls[:60])
        areas.append(auroc(-model.score_samples(np.vstack([controls[60:], patients])), np.arange(400) >= 200))
    assert np.mean(areas) == pytest.approx(0.5, abs=0.04)


def test_a_feature_that_hardly_any_target_has_says_nothing_and_a_constant_one_stays():
    X = np.column_stack([np.random.default_rng(0).normal(size=(30, 2)), np.full(30, 7.0)])
    X[2:, 0] = np.nan
    np.testing.assert_array_equal(filled(X, np.array([[50, 1, np.nan]])), [[0, 1, 7]])
