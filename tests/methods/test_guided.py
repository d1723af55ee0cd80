import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from dkrlvoc import Ensemble, Guided, OneClassSearch
from dkrlvoc.methods import direction, guidance, guided


def cohort(targets=100, outliers=20, features=10, shift=3.0, rows=1, seed=0):
    """Outliers differ in the first feature. A patient's rows share most of their noise."""
    rng = np.random.default_rng(seed)
    groups = np.repeat(np.arange(targets + outliers), rows)
    X = 0.8 * rng.normal(size=(targets + outliers, features))[groups] + 0.6 * rng.normal(size=(len(groups), features))
    X[groups >= targets, 0] += shift
    return X, np.where(groups < targets, 1, -1), groups


def auroc(model, X, y):
    return roc_auc_score(y, model.score_samples(X))


def test_it_finds_a_shift_that_is_lost_among_other_features():
    X, y, _ = cohort(features=60, shift=2.5)
    new, labels, _ = cohort(500, 500, features=60, shift=2.5, seed=1)
    one_class = Ensemble(threshold="training").fit(X[y == 1])
    assert auroc(Guided().fit(X, y), new, labels) > 0.85 > 0.7 > auroc(one_class, new, labels)


def test_it_learns_a_boundary_that_bends():
    def ring(seed):
        X, y, _ = cohort(150, 150, shift=0, seed=seed)
        X[y == -1, :2] *= 0.15
        return X, y

    assert auroc(Guided().fit(*ring(0)), *ring(1)[:2]) > 0.9


@pytest.mark.parametrize(("targets", "features"), [(25, 5), (100, 20), (300, 30)])
def test_a_row_8_sd_away_at_right_angles_is_flagged(targets, features):
    X, y, _ = cohort(targets, features=features)
    ways = np.vstack([np.eye(features)[1:], np.random.default_rng(1).normal(size=(50, features))])
    ways[:, 0] = 0
    assert (Guided().fit(X, y).predict(8 * ways / np.linalg.norm(ways, axis=1, keepdims=True)) == -1).all()


def test_a_far_row_is_flagged_on_the_healthy_side_too_and_in_one_feature_of_many():
    X, y, _ = cohort(features=200)
    far = np.zeros((2, 200))
    far[0, 0], far[1, 7] = -12, 8
    assert Guided().fit(X, y).predict(far).tolist() == [-1, -1]


def test_an_absurd_row_outranks_every_case_of_the_disease():
    X, y, _ = cohort(shift=6)
    model = Guided().fit(X, y)
    assert model.score_samples([1000 * np.eye(10)[4]]) < model.score_samples(X).min()


def test_false_alarms_keep_their_level_on_new_patients():
    shares = []
    for seed in range(12):
        X, y, groups = cohort(40, 10, features=60, rows=3, seed=seed)
        new = cohort(300, 0, features=60, seed=100 + seed)[0]
        shares.append(np.mean(Guided().fit(X, y, groups).predict(new) == -1))
    assert 0.05 < np.mean(shares) < 0.13


def test_a_held_out_patients_outliers_are_held_out_too(monkeypatch):
    X, y, _ = cohort(15, 15)
    groups, seen = np.tile(np.arange(15), 2), []
    monkeypatch.setattr(guided, "learn_guidance", lambda *given: seen.append(given) or guidance.learn_guidance(*given))
    Guided().fit(X, y, groups)
    assert sorted(len(patients) for *_, patients in seen) == [24] * 5 + [30]
    for _, is_outlier, patients in seen:
        assert set(patients[is_outlier]) == set(patients[~is_outlier])


def test_a_refit_that_loses_every_outlier_is_one_class():
    X, *_ = cohort(30, 0)
    state = guidance.learn_guidance(X, np.zeros(30, dtype=bool), np.arange(30))
    typical, far = guidance.guided_scores(state, np.array([[0] * 10, [4] * 10]))
    assert typical < 1 < 4 < far


@pytest.mark.filterwarnings("ignore::dkrlvoc.CalibrationWarning")
@pytest.mark.parametrize("targets", [2, 12])
@pytest.mark.parametrize("one_patient", [False, True])
def test_constant_and_perfect_features_and_lone_patients_give_finite_scores(targets, one_patient):
    X, y, groups = cohort(targets, 3)
    X[:, 1], X[:, 2] = 7, y
    scores = Guided().fit(X, y, groups * (y == -1) if one_patient else groups).score_samples(X)
    assert np.isfinite(scores).all() and scores[y == -1].max() < scores[y == 1].min()


def test_units_do_not_matter_and_it_is_an_estimator():
    X, y, _ = cohort()
    model = Guided(reject=0.2).fit(X, y)
    rescaled = pd.DataFrame(X * np.logspace(-4, 5, 10) + 3, columns=list("abcdefghij"))
    np.testing.assert_allclose(clone(model).fit(rescaled, y).score_samples(rescaled), model.score_samples(X), 1e-6)
    np.testing.assert_array_equal(make_pipeline(StandardScaler(), clone(model)).fit_predict(X, y), model.predict(X))
    np.testing.assert_array_equal(model.predict(X) == -1, model.p_values(X) <= 0.2)
    assert model.n_labelled_patients_ == 20


def test_a_large_cohort_is_sampled_with_its_rare_outliers(monkeypatch):
    monkeypatch.setattr(guidance, "MAX_ROWS", 400)
    monkeypatch.setattr(direction, "KERNEL_ROWS", (50, 100))
    model = Guided().fit(*cohort(6000, 15))
    new, labels, _ = cohort(2000, 200, seed=1)
    assert len(model.state_["direction"]["rows"]) == 100
    assert auroc(model, new, labels) > 0.95
    assert np.mean(model.predict(new[labels == 1]) == -1) == pytest.approx(0.1, abs=0.03)


def test_what_cannot_guide_it_is_refused():
    X, y, groups = cohort(20, 2, rows=4)
    with pytest.raises(ValueError, match="at least 3 patients are needed; got 2"):
        Guided().fit(X, y, groups)
    with pytest.raises(ValueError, match=r"\+1 for targets and -1"):
        Guided().fit(X, y == 1)
    with pytest.raises(ValueError, match="use Ensemble"):
        Guided().fit(X)
    with pytest.raises(ValueError, match="nothing to search"):
        OneClassSearch(Guided()).fit(X, y)
