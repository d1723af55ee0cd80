"""What holds for every comparison method."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid
from sklearn.utils.estimator_checks import check_estimator

from dkrlvoc.arrays import load_tree, save_tree
from dkrlvoc.errors import NotComputable
from dkrlvoc.methods.registry import METHODS, import_class

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "ignore:.*too few for reject")

NAMES = "ocrf naive_parzen kmeans nn knn autoencoder pca mst kcenters mpm lpdd ocsvm ocelm".split()  # noqa: SIM905
COSTLY = ["ocrf", "autoencoder", "kcenters", "lpdd"]
CHEAPER = {"ocrf": {"n_trees": 20}, "autoencoder": {"max_steps": 10}, "kcenters": {"n_starts": 2}}
every_method = pytest.mark.parametrize("name", NAMES)


def method(name, **params):
    return import_class(METHODS[name])(**{**CHEAPER.get(name, {}), **params})


def normal(n_rows, n_features, seed=0):
    return np.random.default_rng(seed).normal(size=(n_rows, n_features))


AWKWARD = {
    "two rows": normal(2, 3),
    "three rows": normal(3, 3),
    "duplicates": np.repeat(normal(3, 3), 4, axis=0),
    "all equal": np.tile([0.1, 0.7, -1.3], (7, 1)),
    "all zero": np.zeros((4, 2)),
    "constant columns": np.column_stack([normal(10, 2), np.full(10, 0.1), np.zeros(10)]),
    "wide": normal(6, 40),
    "one feature": normal(12, 1),
    "on a line": normal(10, 1) * [1, 2, -1],
    # Held out, its score lies where kernels and votes have saturated, and it sets the threshold.
    "one wild target": np.vstack([normal(11, 2), [100, 100]]),
}


def check(model):
    check_estimator(model, expected_failed_checks=model.expected_failed_checks, on_skip=None)


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.slow if name in COSTLY else ()) for name in [*NAMES, "svdd"]]
)
def test_defaults_pass_scikit_learns_checks(name):
    check(import_class(METHODS[name])())


@pytest.mark.parametrize("name", COSTLY)
def test_costly_methods_pass_scikit_learns_checks_without_refits(name):
    check(method(name, threshold="training"))


@every_method
@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_classes_score_finitely_and_flag_distant_rows(name, case):
    X = AWKWARD[case]
    directions = np.vstack([np.eye(X.shape[1])[:3], np.ones(X.shape[1]), normal(10, X.shape[1]), X[1] - X[0] + 1e-9])
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    far = X.mean(axis=0) + 1000 * (X.std(axis=0).max().round(9) or 1) * np.vstack([directions, -directions])
    for threshold in ("calibrated", "training"):
        model = method(name, threshold=threshold).fit(X)
        assert np.isfinite(model.decision_function(np.vstack([X, far]))).all()
        assert (model.predict(far) == -1).all()


@every_method
@pytest.mark.parametrize("threshold", ["calibrated", "training"])
@pytest.mark.parametrize("n_rows", [3, 7, 11])
def test_a_class_of_one_point_accepts_that_point(name, threshold, n_rows):
    X = np.tile([0.1, 0.7, -1.3], (n_rows, 1))
    assert (method(name, threshold=threshold).fit(X).predict(X[:2]) == 1).all()


@every_method
def test_one_row_cannot_be_calibrated_but_can_be_fitted(name):
    row = normal(1, 3)
    with pytest.raises(NotComputable, match="at least 2 targets"):
        method(name).fit(row)
    assert_array_equal(method(name, threshold="training").fit(row).predict(np.vstack([row, row + 1000])), [1, -1])


@every_method
def test_a_row_scores_the_same_in_any_batch(name):
    # Whole numbers make duplicates and equally near neighbours.
    X = normal(40, 4).round()
    model = method(name, threshold="training").fit(X[:30])
    alone = [model.score_samples(row[None])[0] for row in X]
    assert_allclose(model.score_samples(np.vstack([X, X + 1e6]))[: len(X)], alone, rtol=1e-9)


@every_method
@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_units_and_origin_change_no_decision(name, unit):
    X, new = normal(30, 8), normal(40, 8, seed=1) * np.linspace(0.1, 6, 40)[:, None]
    expected = method(name, threshold="training").fit(X).predict(new)
    assert set(expected) == {-1, 1}
    assert_array_equal(method(name, threshold="training").fit((X + 100) * unit).predict((new + 100) * unit), expected)


@every_method
@pytest.mark.parametrize("shape", [(30, 4), (4, 9)])
def test_the_grid_equals_plain_refits(name, shape):
    X, new = normal(*shape), normal(15, shape[1], seed=1) * 2
    base = method(name, threshold="training")
    candidates = list(ParameterGrid({**base.default_grid, "reject": [0.05, 0.3]}))
    for params, training, scores in zip(candidates, *base.grid_scores(candidates, X, new), strict=True):
        refit = clone(base).set_params(**params).fit(X)
        assert_allclose(training, refit.reference_scores_, rtol=1e-7)
        assert_allclose(scores, -refit.score_samples(new), rtol=1e-7)


@pytest.mark.parametrize("name", [name for name in NAMES if method(name).default_grid])
def test_grids_run_from_simple_to_complex_so_that_ties_go_to_the_simplest(name):
    base = method(name)
    complexity = [base.with_params(params).complexity() for params in ParameterGrid(base.default_grid)]
    assert (np.diff(complexity) > 0).all()


@every_method
def test_the_state_survives_saving(name, tmp_path):
    model, new = method(name, threshold="training").fit(normal(25, 4)), normal(10, 4, seed=1) * 3
    save_tree(tmp_path / "state.npz", model.state_)
    assert_array_equal(model.anomaly(load_tree(tmp_path / "state.npz"), new), -model.score_samples(new))


@every_method
def test_each_parameter_is_checked(name):
    for parameter in method(name).get_params().keys() - {"random_state"}:
        for value in (0, "many"):
            with pytest.raises(ValueError, match=f"^{parameter} must be"):
                method(name, **{parameter: value}).fit(normal(10, 2))


@pytest.mark.parametrize("name", [name for name in NAMES if method(name).max_rows])
def test_too_many_rows_are_refused(name):
    model = method(name)
    with pytest.raises(NotComputable, match="at most"):
        model.fit(np.zeros((model.max_rows + 1, 1)))
