"""What the kernel family, Deviation and Ensemble all promise."""

import warnings

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import check_estimator

from dkrlvoc import DKRLVOC, MLOCKELM, OCKELM, VOCKELM, ApproximationWarning, CalibrationWarning, Deviation, Ensemble

KERNEL_METHODS = [OCKELM, VOCKELM, MLOCKELM, DKRLVOC, Ensemble]
METHODS = [*KERNEL_METHODS, Deviation]
rng = np.random.default_rng(0)
AWKWARD = {
    "ordinary": rng.normal(size=(40, 5)),
    "two rows": rng.normal(size=(2, 5)),
    "duplicate rows": np.repeat(rng.normal(size=(3, 5)), 8, axis=0),
    "all rows equal": np.ones((12, 5)),
    "constant columns": np.column_stack([rng.normal(size=(25, 2)), np.zeros(25), np.full(25, 0.1)]),
    "more features than rows": rng.normal(size=(12, 300)),
    "one feature": rng.normal(size=(30, 1)),
}


@pytest.mark.filterwarnings("ignore::dkrlvoc.CalibrationWarning", "ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("method", METHODS)
def test_scikit_learn_accepts_it(method):
    check_estimator(method())


@pytest.mark.parametrize("case", AWKWARD)
@pytest.mark.parametrize("method", METHODS)
def test_a_row_1000_sd_away_is_flagged(method, case):
    X = AWKWARD[case]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.simplefilter("ignore", CalibrationWarning)
        model = method(**{"n_clusters": 10} if "n_clusters" in method().get_params() and len(X) < 10 else {}).fit(X)
        far = X.mean(axis=0) + 1000 * np.array([[1], [-1]]) * np.eye(X.shape[1])[0]
        assert np.isfinite(model.score_samples(np.vstack([X, far]))).all()
        assert list(model.predict(far)) == [-1, -1]


@pytest.mark.parametrize("method", METHODS)
def test_a_model_does_not_change_with_the_callers_array(method):
    X, new = AWKWARD["ordinary"].copy(), AWKWARD["ordinary"][:5] + 1
    model = method().fit(X)
    before = model.score_samples(new)
    X[:] = 0
    np.testing.assert_array_equal(model.score_samples(new), before)


@pytest.mark.parametrize("method", KERNEL_METHODS)
def test_past_its_limit_it_approximates_says_so_and_ranks_alike(method):
    rng = np.random.default_rng(1)
    X, new = rng.normal(size=(1000, 6)), rng.normal(size=(600, 6)) * np.repeat([1, 2], 300)[:, None]
    with pytest.warns(ApproximationWarning, match="Nyström"):
        approximate = method(threshold="training", max_exact_rows=999).fit(X)
    scores = [model.score_samples(new) for model in (approximate, method(threshold="training").fit(X))]
    assert not np.array_equal(*scores)
    aurocs = [roc_auc_score(np.repeat([1, 0], 300), values) for values in scores]
    assert aurocs[0] == pytest.approx(aurocs[1], abs=0.01)


@pytest.mark.filterwarnings("ignore::dkrlvoc.ApproximationWarning")
def test_an_approximate_model_is_calibrated_on_rows_that_it_never_saw():
    X = np.random.default_rng(2).normal(size=(600, 10))
    model = DKRLVOC(max_exact_rows=599).fit(X)
    unseen = ~np.isin(X[:, 0], model.state_["guard"]["rows"][:, 0])
    assert unseen.sum() == 60
    np.testing.assert_allclose(np.sort(-model.score_samples(X[unseen])), model.reference_scores_)
