import numpy as np
import pytest
from equations import accepted
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import zscore
from sklearn.base import BaseEstimator, clone
from sklearn.metrics import f1_score, precision_score, recall_score, roc_auc_score
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import LocalOutlierFactor

from dkrlvoc import DKRLVOC, MLOCKELM, OCKELM, VOCKELM, OneClassSearch
from dkrlvoc.selection.folds import deal, linked
from dkrlvoc.selection.search import Problem, search

PENALTIES, REJECTS = [0.125, 1, 4, 32], [0.01, 0.2]
GRIDS = [
    (OCKELM(), {"C": PENALTIES}),
    (VOCKELM(), {"C": [0.5, 8], "n_clusters": [1, 3]}),
    (MLOCKELM(guard=False), {"C": [0.5, 8], "C_final": PENALTIES}),
    (DKRLVOC(guard=False), {"C": [8], "C_final": PENALTIES, "n_clusters": [1, 3], "n_autoencoders": [1, 2]}),
]


def labelled(n_features, seed=0):
    y = np.repeat([1, -1], [36, 24])
    X = np.random.default_rng(seed).normal(size=(60, n_features)) * np.where(y == 1, 1, 1.5)[:, None] + 2
    return X, y, list(StratifiedKFold(3, shuffle=True, random_state=0).split(X, y))


def plain_score(model, X, y, train, validation):
    targets = X[train[y[train] == 1]]
    kept = accepted(model, *(zscore_by(targets, rows) for rows in (targets, X[validation])))
    truth = y[validation] == 1
    if model.conventions == "equations":
        return f1_score(truth, kept)
    return np.sqrt(precision_score(truth, kept) * recall_score(truth, kept)) if kept.any() else np.nan


def zscore_by(targets, rows):
    return (rows - targets.mean(axis=0)) / targets.std(axis=0, ddof=1)


@pytest.mark.parametrize("conventions", ["equations", "released"])
@pytest.mark.parametrize("n_features", [3, 40])
@pytest.mark.parametrize(("model", "grid"), GRIDS, ids=[type(model).__name__ for model, _ in GRIDS])
def test_the_fast_search_equals_plain_refits(model, grid, n_features, conventions):
    X, y, splits = labelled(n_features)
    model = clone(model).set_params(threshold="training", conventions=conventions)
    fitted = OneClassSearch(model, grid | {"reject": REJECTS}, cv=splits, scale=True).fit(X, y)
    candidates = fitted.cv_results_["params"]
    means = np.array(
        [np.mean([plain_score(model.with_params(p), X, y, *split) for split in splits]) for p in candidates]
    )
    np.testing.assert_allclose(fitted.cv_results_["mean_test_score"], means, atol=1e-12)
    best = [params for params, mean in zip(candidates, means, strict=True) if mean > np.nanmax(means) - 1e-12]
    assert fitted.best_params_ == min(
        best, key=lambda p: [p.get(name, 0) for name in ("reject", "n_clusters", "C_final", "C")]
    )


@pytest.mark.parametrize("scoring", ["auto", "f1"])
def test_a_calibrated_search_equals_fits_of_the_estimator(scoring):
    X, y, splits = labelled(5)
    fitted = OneClassSearch(DKRLVOC(), {"C": [0.5, 8], "reject": [0.1, 0.3]}, cv=splits, scoring=scoring).fit(X, y)
    for params, mean in zip(fitted.cv_results_["params"], fitted.cv_results_["mean_test_score"], strict=True):
        scores = []
        for train, rows in splits:
            model = DKRLVOC(**params).fit(X[train[y[train] == 1]])
            by_auroc = roc_auc_score(y[rows], model.score_samples(X[rows]))
            scores.append(by_auroc if scoring == "auto" else f1_score(y[rows], model.predict(X[rows])))
        assert mean == pytest.approx(np.mean(scores))


def test_tasks_searched_together_choose_as_they_do_alone():
    X, y, splits = labelled(5)
    tasks = [(y == -1) & (np.arange(60) % 2 == half) for half in (0, 1)]
    model, grid = DKRLVOC(threshold="training", guard=False), {"C": PENALTIES, "reject": REJECTS}
    together = search(model, grid, Problem(X, y == 1, tasks, splits), "f1")
    for task, choice in zip(tasks, together, strict=True):
        (alone,) = search(model, grid, Problem(X, y == 1, [task], splits), "f1")
        np.testing.assert_array_equal(choice.fold_scores, alone.fold_scores)
    assert not np.array_equal(together[0].fold_scores, together[1].fold_scores)


def test_without_outliers_the_most_complex_consistent_model_is_chosen():
    X = zscore(np.random.default_rng(0).normal(size=(100, 30)))
    splits = list(StratifiedKFold(5).split(X, np.ones(100)))
    penalties = [2.0**power for power in range(-5, 6)]
    fitted = OneClassSearch(OCKELM(), {"C": penalties}, cv=splits).fit(X)
    rejected = [np.mean([~accepted(OCKELM(C), X[train], X[rows]) for train, rows in splits]) for C in penalties]
    consistent = [C for C, share in zip(penalties, rejected, strict=True) if share <= 0.1 + 2 * np.sqrt(0.09 / 20)]
    assert fitted.scoring_ == "consistency"
    assert penalties[0] < fitted.best_params_["C"] == max(consistent) < penalties[-1]


def test_groups_keep_a_patient_out_of_both_sides():
    rng, patients = np.random.default_rng(0), np.repeat(np.arange(40), 5)
    X, y = rng.normal(size=(40, 20))[patients] + 0.05 * rng.normal(size=(200, 20)), np.where(patients < 20, 1, -1)
    fitted = OneClassSearch(OCKELM(), {"C": [32]})
    assert fitted.fit(X, y, groups=patients).best_score_ < 0.7 < 0.95 < fitted.fit(X, y).best_score_


def test_any_scikit_learn_detector_can_be_searched_and_calibrated():
    X, y, _ = labelled(10)
    fitted = OneClassSearch(LocalOutlierFactor(novelty=True), {"n_neighbors": [2, 10]}).fit(X, y)
    alone = LocalOutlierFactor(novelty=True, **fitted.best_params_).fit(X[y == 1])
    np.testing.assert_allclose(fitted.score_samples(X), alone.score_samples(X))
    assert fitted.p_values(X + 1000).max() == pytest.approx(1 / 37)


class Distance(BaseEstimator):
    """Higher is more anomalous, as in PyOD."""

    def fit(self, X):
        self.centre_ = X.mean(axis=0)
        return self

    def decision_function(self, X):
        return np.linalg.norm(X - self.centre_, axis=1)


def test_pyods_scores_are_turned_round_and_others_that_run_the_wrong_way_are_refused():
    X, y, _ = labelled(10)
    with pytest.raises(ValueError, match="Distance run the wrong way"):
        OneClassSearch(Distance()).fit(X, y)
    like_pyod = type("KNN", (Distance,), {"__module__": "pyod.models.knn"})
    assert OneClassSearch(like_pyod()).fit(X, y).best_score_ > 0.8
    # Outliers that lie closer to the centre than the targets are a result, and no fault of the estimator.
    assert OneClassSearch(like_pyod()).fit(X, -y).best_score_ < 0.3


def test_mistakes_are_named():
    X, y, _ = labelled(3)
    with pytest.raises(ValueError, match="Did you mean 'C_final'"):
        OneClassSearch(DKRLVOC(), {"Cfinal": [1]}).fit(X, y)
    with pytest.raises(ValueError, match=r"\+1 for targets"):
        OneClassSearch(OCKELM()).fit(X, (y + 1) // 2)


@given(st.lists(st.tuples(st.integers(0, 15), st.integers(0, 30), st.booleans()), min_size=1), st.integers(1, 5))
def test_folds_keep_linked_samples_together_and_spread_the_targets(samples, n_folds):
    patients, digests, is_outlier = np.array(samples).T
    units = linked(patients, digests)
    folds = deal(units, is_outlier, n_folds, np.random.default_rng(0))
    for grouping in (patients, digests):
        assert all(len(set(folds[grouping == value])) == 1 for value in grouping)
    assert len(set(folds[is_outlier == 0])) == min(n_folds, len(set(units[is_outlier == 0])))
