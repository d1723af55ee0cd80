"""Each comparison method against an answer reached in another way."""

from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import approx_fprime, linprog, minimize
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist, pdist
from scipy.stats import norm
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import NearestNeighbors
from sklearn.svm import OneClassSVM
from sklearn.tree import DecisionTreeRegressor

from dkrlvoc.methods import autoencoder, naive_parzen, ocrf
from dkrlvoc.methods.kcenters import KCenters
from dkrlvoc.methods.kmeans import KMeansDetector
from dkrlvoc.methods.knn import KNearestNeighbours
from dkrlvoc.methods.lpdd import LPDD
from dkrlvoc.methods.mpm import MPM
from dkrlvoc.methods.mst import MST
from dkrlvoc.methods.nn import NearestNeighbour
from dkrlvoc.methods.ocelm import OCELM, hidden_layer
from dkrlvoc.methods.ocsvm import OCSVM, SVDD, WHOLE_KERNEL_ROWS
from dkrlvoc.methods.pca import PCADetector

RNG = np.random.default_rng(0)
X = RNG.normal(size=(40, 4)) * [3, 2, 1, 0.3]
NEW = RNG.normal(size=(200, 4)) * [3, 2, 1, 1]
WIDTH = 2 * pdist(X).mean() ** 2


def fitted(method, rows=X, **params):
    return method(threshold="training", **params).fit(rows)


def anomaly(model, rows=NEW):
    return -model.score_samples(rows)


def kernel(rows):
    return np.exp(-cdist(rows, X, "sqeuclidean") / WIDTH)


@pytest.mark.parametrize(("width", "reject"), [(1, 0.1), (0.5, 0.3), (2, 0.01)])
def test_ocsvm_equals_scikit_learns(width, reject):
    ours = fitted(OCSVM, width=width, reject=reject)
    theirs = OneClassSVM(gamma=1 / (WIDTH * width**2), nu=reject).fit(X)
    assert_array_equal(ours.predict(NEW), theirs.predict(NEW))
    assert_allclose(np.exp(ours.decision_function(NEW)), theirs.score_samples(NEW) / theirs.offset_, rtol=1e-6)


def test_ocsvm_takes_the_released_width():
    theirs = OneClassSVM(gamma=1 / cdist(X, X, "sqeuclidean").mean(), nu=0.1).fit(X)
    assert_array_equal(fitted(OCSVM, conventions="released").predict(NEW), theirs.predict(NEW))


@pytest.mark.parametrize("conventions", ["equations", "released"])
@pytest.mark.parametrize(("width", "reject"), [(1, 0.01), (0.2, 0.1), (1, 0.9)])
def test_ocsvm_on_the_rim_of_many_rows_equals_scikit_learns_on_all(width, reject, conventions):
    # The rim of two clusters is not where the search starts, which is far from the mean.
    rows = np.random.default_rng(2).normal(size=(WHOLE_KERNEL_ROWS + 200, 2))
    rows[::2] += 8
    rows, new = rows[100:], rows[:100] * 1.1
    base = {"equations": 2 * pdist(rows).mean() ** 2, "released": cdist(rows, rows, "sqeuclidean").mean()}
    theirs = OneClassSVM(gamma=1 / (base[conventions] * width**2), nu=reject, tol=1e-6).fit(rows)
    ours = fitted(OCSVM, rows, width=width, reject=reject, conventions=conventions)
    assert_allclose(np.exp(ours.decision_function(new)), theirs.score_samples(new) / theirs.offset_, atol=3e-3)
    assert_allclose(ours.grid_scores([{"reject": 0.5}, {}], rows, new)[1][1], anomaly(ours, new))


def test_svdd_is_the_smallest_ball_of_its_own_dual():
    K, n, bound = kernel(X), len(X), 1 / (0.2 * len(X))
    alpha = minimize(
        lambda a: (a @ K @ a - a @ K.diagonal(), 2 * K @ a - K.diagonal()),
        np.full(n, 1 / n),
        jac=True,
        bounds=[(0, bound)] * n,
        constraints={"type": "eq", "fun": lambda a: a.sum() - 1},
        tol=1e-12,
    ).x

    def to_centre(rows):
        return 1 - 2 * kernel(rows) @ alpha + alpha @ K @ alpha

    radius = to_centre(X[(alpha > 1e-6) & (alpha < bound - 1e-6)]).mean()
    outside = to_centre(NEW) - radius
    clear = np.abs(outside) > 1e-3
    assert clear.mean() > 0.95
    assert_array_equal(fitted(SVDD, reject=0.2).predict(NEW)[clear], -np.sign(outside[clear]))


@pytest.mark.parametrize("reject", [0.01, 0.22])
def test_lpdd_solves_the_programme_on_dissimilarities(reject):
    def dissimilarity(rows):
        return 2 / (1 + np.exp(-cdist(rows, X, "sqeuclidean") / WIDTH)) - 1

    n = len(X)
    rho, *rest = linprog(
        np.r_[1, np.zeros(n), np.full(n, 1 / (reject * n))],
        A_ub=np.column_stack([-np.ones(n), dissimilarity(X), -np.eye(n)]),
        b_ub=np.zeros(n),
        A_eq=[np.r_[0, np.ones(n), np.zeros(n)]],
        b_eq=[1],
    ).x
    output, model = dissimilarity(NEW) @ rest[:n], fitted(LPDD, reject=reject)
    assert_array_equal(model.predict(NEW), np.where(output <= rho, 1, -1))
    assert_allclose(np.exp(model.decision_function(NEW)), (1 - output) / (1 - rho), rtol=1e-6)


def test_mpm_has_the_least_variance_for_its_mean():
    K = kernel(X)
    covariance = np.cov(K, rowvar=False, bias=True) + 0.01 * np.eye(len(X))
    weights = minimize(
        lambda w: (w @ covariance @ w, 2 * covariance @ w),
        np.zeros(len(X)),
        jac=True,
        constraints={"type": "eq", "fun": lambda w: K.mean(axis=0) @ w - 1},
        tol=1e-15,
        options={"maxiter": 500},
    ).x
    assert_allclose(fitted(MPM, ridge=0.01).score_samples(NEW), kernel(NEW) @ weights, atol=1e-5)


@pytest.mark.parametrize("k", [1, 4])
def test_knn_equals_scikit_learns_neighbours(k):
    rows = np.vstack([X, X[:3]])
    model, theirs = fitted(KNearestNeighbours, rows, n_neighbors=k), NearestNeighbors(n_neighbors=k).fit(rows)
    assert_allclose(anomaly(model), theirs.kneighbors(NEW)[0][:, -1])
    assert_allclose(model.reference_scores_, theirs.kneighbors()[0][:, -1])


def test_nn_by_hand():
    # The duplicate of 0 does not make its spacing 0.
    model = fitted(NearestNeighbour, [[0], [0], [2], [7]])
    assert_allclose(anomaly(model, [[-1], [3], [17], [7]]), [1 / 2, 1 / 2, 10 / 5, 0])


def test_nn_training_scores_equal_refits_without_the_row():
    rows = np.vstack([X[:15], X[:2]])
    left_out = [anomaly(fitted(NearestNeighbour, np.delete(rows, i, axis=0)), rows[[i]])[0] for i in range(len(rows))]
    assert_allclose(fitted(NearestNeighbour, rows).reference_scores_, left_out)


def test_mst_by_hand():
    model = fitted(MST, [[0, 0], [4, 0], [4, 3], [4, 3]])
    assert_allclose(anomaly(model, [[2, 1], [6, 2], [-3, -4], [4, 1]]), [1, 2, 5, 0])
    assert_allclose(np.sort(model.reference_scores_), [0, 3, 4])


def test_mst_equals_the_nearest_of_many_points_on_scipys_tree():
    tree = minimum_spanning_tree(cdist(X, X)).tocoo()
    points = np.linspace(X[tree.row], X[tree.col], 300).reshape(-1, X.shape[1])
    model = fitted(MST)
    assert_allclose(np.sort(model.reference_scores_), np.sort(tree.data))
    assert_allclose(anomaly(model), cdist(NEW, points).min(axis=1), atol=1e-3)


def test_kmeans_equals_scikit_learns_on_clear_clusters():
    rows = X + 100 * np.eye(5, 4)[np.arange(len(X)) % 5]
    theirs = KMeans(5, n_init=5, random_state=0).fit(rows)
    assert_allclose(anomaly(fitted(KMeansDetector, rows), NEW * 30), theirs.transform(NEW * 30).min(axis=1))


@pytest.mark.parametrize("k", [1, 2, 3])
def test_kcenters_finds_the_smallest_radius_of_all_choices(k):
    distances = cdist(X[:20], X[:20])
    smallest = min(distances[list(centres)].min(axis=0).max() for centres in combinations(range(20), k))
    assert anomaly(fitted(KCenters, X[:20], n_clusters=k), X[:20]).max() == pytest.approx(smallest)


@pytest.mark.parametrize("repeats", [1, 20], ids=["tall", "wide"])
@pytest.mark.parametrize("variance", [0.5, 0.9])
def test_pca_equals_scikit_learns(variance, repeats):
    rows, new = np.tile(X, repeats), np.tile(NEW, repeats)
    theirs = PCA(variance, svd_solver="full").fit(rows)
    residual = np.linalg.norm(new - theirs.inverse_transform(theirs.transform(new)), axis=1)
    assert_allclose(anomaly(fitted(PCADetector, rows, variance=variance), new), residual)


def test_pca_leaves_one_direction_to_score():
    last_axis = PCA().fit(X).transform(NEW)[:, -1]
    assert_allclose(anomaly(fitted(PCADetector, variance=1.0)), np.abs(last_axis))


def test_ocelm_equals_ridge_regression_on_its_hidden_layer():
    model = fitted(OCELM, C=4.0)
    ridge = Ridge(alpha=1 / 4, fit_intercept=False).fit(hidden_layer(model.state_, X), np.ones(len(X)))
    assert_allclose(anomaly(model), np.abs(ridge.predict(hidden_layer(model.state_, NEW)) - 1), atol=1e-9)


def test_naive_parzen_equals_the_sum_of_log_densities():
    model = fitted(naive_parzen.NaiveParzen)
    densities = norm.pdf(NEW[:, None], X, model.state_["widths"]).mean(axis=1)
    assert_allclose(model.score_samples(NEW), np.log(densities).sum(axis=1))


def test_naive_parzen_widths_are_near_the_exact_leave_one_out_optimum():
    def likelihood(column, width):
        others = norm.pdf(column[:, None], column, width) * (1 - np.eye(len(column)))
        return np.log(others.sum(axis=1)).mean()

    two_humps = X[:, 2] + 20 * (np.arange(len(X)) % 2)
    rows = np.column_stack([X, two_humps])
    for column, width in zip(rows.T, naive_parzen.likeliest_widths(rows), strict=True):
        best = max(likelihood(column, other) for other in np.ptp(column) * np.geomspace(0.01, 1, 100))
        assert likelihood(column, width) > best - 0.01


def test_naive_parzen_stops_at_its_floor_on_repeated_values():
    assert_allclose(naive_parzen.likeliest_widths(np.tile([[0.0], [5.0]], (10, 1))), [0.05])


def test_autoencoder_gradient_equals_finite_differences():
    weights = np.random.default_rng(1).normal(size=3 * 9 + 4)
    numerical = approx_fprime(weights, lambda w: autoencoder.loss_and_gradient(w, X, 0.1)[0])
    assert_allclose(autoencoder.loss_and_gradient(weights, X, 0.1)[1], numerical, atol=1e-5)


def test_autoencoder_with_one_unit_finds_the_distance_from_a_line():
    along, across = np.array([0.6, 0.8]), np.array([-0.8, 0.6])
    model = fitted(autoencoder.AutoEncoder, np.linspace(-1, 1, 30)[:, None] * along, n_hidden=1)
    offsets = np.array([0, 0.5, 2])
    assert_allclose(anomaly(model, 0.3 * along + offsets[:, None] * across), offsets, atol=0.02)


def test_exported_trees_vote_as_scikit_learns_do():
    columns = [np.array([2, 0]), np.array([1, 3, 2]), np.array([3])]
    labels = [X[:, 0] > X[:, 2], X[:, 1] * X[:, 3] > 0, np.ones(len(X))]
    trees = [DecisionTreeRegressor(min_samples_leaf=2).fit(X[:, c], y) for c, y in zip(columns, labels, strict=True)]
    expected = np.column_stack([tree.predict(NEW[:, c]) for tree, c in zip(trees, columns, strict=True)])
    assert_array_equal(ocrf.tree_votes(ocrf.export_trees([tree.tree_ for tree in trees], columns), NEW), expected)


def test_inverted_histogram_by_hand():
    # Two targets in bin 4 and one in bin 45, so those get 0 and 1 outliers for the other 48 bins' 2.
    expected = np.full(50, 2.0)
    expected[[4, 45]] = 0, 1
    assert_allclose(np.diff(ocrf.inverted_histogram(np.array([-0.5, -0.5, 0.5]))), expected / 97)


def test_ocrf_sees_the_gap_between_two_clusters_despite_a_constant_column():
    rng = np.random.default_rng(1)

    def around(centres):
        return np.column_stack([rng.normal(size=(len(centres), 2)) + np.c_[centres], np.ones(len(centres))])

    model = fitted(ocrf.OCRF, around([-8, 8] * 40), n_trees=30)
    new = around([-8, 8] * 100 + [0] * 50)
    assert roc_auc_score(np.arange(250) >= 200, anomaly(model, new)) > 0.97
    # In-bag votes would put the training threshold too low, and flag many new targets.
    assert 0 < np.mean(model.predict(new[:200]) == -1) < 0.2
