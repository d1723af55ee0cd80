import numpy as np
import pytest
from equations import accepted, kernel, laplacian, outputs
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, pdist

from dkrlvoc import DKRLVOC, MLOCKELM, OCKELM, VOCKELM
from dkrlvoc.methods import layers, nystrom
from dkrlvoc.methods.clusters import cluster
from dkrlvoc.methods.kernels import mean_distance

PAPER = {"threshold": "training"}
MODELS = [
    OCKELM(C=4, **PAPER),
    VOCKELM(C=0.5, graph_reg=2, n_clusters=3, **PAPER),
    MLOCKELM(C=2, C_final=8, guard=False, **PAPER),
    *(DKRLVOC(depth, C=2, C_final=0.5, graph_reg=0.5, n_clusters=3, guard=False, **PAPER) for depth in (0, 1, 2, 4)),
]
CONVENTIONS = ["equations", "released"]


def rows(n, d, seed=0):
    return np.random.default_rng(seed).normal(size=(n, d)) + 1


@pytest.mark.parametrize("conventions", CONVENTIONS)
@pytest.mark.parametrize("n_features", [4, 70])
@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_scores_and_calls_follow_the_equations(model, n_features, conventions):
    X, new = rows(40, n_features), rows(200, n_features, 1) * np.linspace(0.3, 1.5, 200)[:, None]
    model = model.with_params({"conventions": conventions}).fit(X)
    np.testing.assert_allclose(model.score_samples(new), -np.abs(outputs(model, X, new)[1] - 1), atol=1e-9)
    np.testing.assert_array_equal(model.predict(new) == 1, accepted(model, X, new))


def optimum(features, Y, penalty, C):
    """Minimises tr(WᵀPW) / 2 + C ‖HW - Y‖² / 2 over explicit features H, as one least-squares problem."""
    values, vectors = np.linalg.eigh(penalty)
    design = np.vstack([np.sqrt(C) * features, (vectors * np.sqrt(values)).T])
    return np.linalg.lstsq(design, np.vstack([np.sqrt(C) * Y, np.zeros((len(penalty), Y.shape[1]))]), rcond=None)[0]


@pytest.mark.parametrize("conventions", CONVENTIONS)
@pytest.mark.parametrize("n_clusters", [1, 4])
@pytest.mark.parametrize("C", [2.0**-5, 32.0])
def test_each_layer_is_the_optimum_of_its_objective(C, n_clusters, conventions):
    X, ones, identity = rows(30, 20), np.ones((30, 1)), np.eye(30)
    K = kernel(X, X, conventions)
    H = np.linalg.cholesky(K)
    scatter = H.T @ laplacian(X, K, n_clusters, conventions) @ H
    M = layers.scatter(K, X, n_clusters, conventions, 0)
    for weights, Y, penalty in [
        (layers.embedded_layer(K, M, X, C, 0.7)[0], X, scatter + 0.7 * identity),
        (layers.ridge_layer(K, X, C)[0], X, identity),
        (layers.one_class_weights(K, [C]), ones, identity),
        (layers.one_class_weights(K, [1, 2, 3, C])[:, 3:], ones, identity),
    ]:
        np.testing.assert_allclose(H.T @ weights, optimum(H, Y, penalty, C), atol=1e-9)


@pytest.mark.parametrize("distinct", [1, 3, 300])
def test_lanczos_gives_the_weights_of_a_solve_for_each_penalty(distinct):
    X, penalties = rows(distinct, 8).repeat(300 // distinct, axis=0), [2.0**-5, 1, 4, 32]
    K = np.exp(-((X[:, None] - X) ** 2).mean(axis=2))
    plain = [np.linalg.solve(K + np.eye(300) / C, np.ones(300)) for C in penalties]
    np.testing.assert_allclose(layers.one_class_weights(K, penalties).T, plain, atol=1e-10)


@pytest.mark.parametrize("n_clusters", [0, 3])
def test_with_every_row_a_landmark_the_approximation_is_exact(n_clusters):
    X = rows(30, 6)
    K, width = kernel(X, X, "equations"), 2 * pdist(X).mean() ** 2
    M = laplacian(X, K, n_clusters, "equations") if n_clusters else np.zeros((30, 30))
    ridge = 0.7 if n_clusters else 1
    weights = nystrom.weights(X, X, X, width, 2.0, ridge, cluster(X, n_clusters, 0) if n_clusters else None)
    np.testing.assert_allclose(K @ weights, K @ np.linalg.solve(K + M @ K / 2 + ridge / 2 * np.eye(30), X), atol=1e-6)


def test_the_guard_adds_the_distance_that_the_autoencoders_hide():
    X = rows(60, 4) - 1
    new = np.vstack([rows(20, 4, 1), np.full(4, 1000)])
    published, guarded = DKRLVOC(guard=False, **PAPER).fit(X), DKRLVOC(**PAPER).fit(X)
    assert published.score_samples(new)[-1] > published.score_samples(np.zeros((1, 4)))[0]
    added = np.maximum(0, cdist(new, X).min(axis=1) / pdist(X).mean() - 0.5)
    np.testing.assert_allclose(published.score_samples(new) - guarded.score_samples(new), added, atol=1e-9)


@pytest.mark.parametrize(("conventions", "flagged"), [("equations", 4), ("released", 6)])
def test_a_training_row_at_the_threshold_gets_the_same_call_in_any_batch(conventions, flagged):
    X = rows(50, 3)
    model = OCKELM(conventions=conventions, **PAPER).fit(X)
    assert (model.predict(X) == -1).sum() == sum(model.predict(row[None])[0] == -1 for row in X) == flagged


@given(st.integers(1, 40), st.integers(1, 12), st.integers(0, 100))
def test_clusters_are_a_fixed_point_of_k_means(n, k, seed):
    X = np.random.default_rng(seed).integers(0, 4, size=(n, 2)).astype(float)
    members = cluster(X, k, seed)
    assert (members.sum(axis=0) == 1).all()
    assert len(members) <= min(k, len(np.unique(X, axis=0)))
    distances = cdist(members @ X / members.sum(axis=1, keepdims=True), X)
    np.testing.assert_allclose((distances * members).sum(axis=0), distances.min(axis=0), atol=1e-9)


@pytest.mark.parametrize(
    "params",
    [{"C": 0}, {"n_clusters": 0}, {"n_autoencoders": -1}, {"reject": 10}, {"threshold": "x"}, {"conventions": 1}],
)
def test_a_parameter_out_of_range_is_named(params):
    with pytest.raises(ValueError, match=next(iter(params))):
        DKRLVOC(**params).fit(rows(20, 2))


@pytest.mark.parametrize("n", [2, 64, 65, 128, 301])
def test_work_on_half_of_a_symmetric_matrix_gives_the_plain_result(n):
    X = rows(n, 4)
    squared, new = cdist(X, X, "sqeuclidean"), rows(7, n, 1)
    K = np.exp(-squared / 8)
    inverse = np.linalg.inv(K + np.eye(n) / 10)
    np.testing.assert_allclose(layers.symmetric_inverse(K, 10), inverse, atol=1e-10)
    np.testing.assert_allclose(layers.quadratic_forms(new, inverse), np.diag(new @ inverse @ new.T))
    assert mean_distance(squared) == pytest.approx(pdist(X).mean(), rel=1e-12)
