import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from dkrlvoc import DKRLVOC, OCKELM, CalibrationWarning, Ensemble
from dkrlvoc.selection import calibration
from dkrlvoc.selection.calibration import HeldOut
from dkrlvoc.selection.detector import Detector, Training, parameters
from dkrlvoc.selection.folds import patients_and_units

score_lists = st.lists(st.integers(-5, 20).map(float), min_size=1, max_size=40).map(np.array)


@given(score_lists, score_lists, st.sampled_from([0.01, 0.05, 0.1, 0.25, 0.5]))
def test_a_row_is_flagged_exactly_when_its_p_value_is_at_most_reject(held_out, scores, reject):
    held_out = np.sort(held_out)
    p = HeldOut(held_out).p_values(scores)
    np.testing.assert_allclose(p, [(1 + np.sum(held_out >= score)) / (len(held_out) + 1) for score in scores])
    level = max(reject, 1 / (len(held_out) + 1))
    np.testing.assert_array_equal(scores > HeldOut(held_out).threshold(reject), p <= level + 1e-12)


@given(score_lists)
def test_surprise_keeps_the_order_of_all_scores(reference):
    assert (np.diff(calibration.surprise(np.sort(reference), np.linspace(-30, 60, 181))) > 0).all()


@pytest.mark.parametrize("model", [OCKELM(C=32), DKRLVOC(C=32, C_final=32), Ensemble()], ids=repr)
def test_reject_is_the_share_of_new_targets_flagged(model):
    rng = np.random.default_rng(0)
    shares = [
        np.mean(model.fit(rng.normal(size=(60, 30))).predict(rng.normal(size=(200, 30))) == -1) for _ in range(25)
    ]
    assert 0.06 < np.mean(shares) < 0.13


def test_the_level_holds_behind_a_scaler_fitted_on_the_same_rows():
    rng, model = np.random.default_rng(0), make_pipeline(StandardScaler(), OCKELM(C=2**-5))
    shares = [
        np.mean(model.fit(rng.normal(size=(30, 300))).predict(rng.normal(size=(100, 300))) == -1) for _ in range(30)
    ]
    assert 0.04 < np.mean(shares) < 0.13


def test_with_groups_the_level_holds_for_new_patients():
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(30), 4)

    def cohort():
        return rng.normal(size=(30, 10))[groups] + 0.1 * rng.normal(size=(120, 10))

    def false_alarms(**fit):
        return np.mean([OCKELM(C=32).fit(cohort(), **fit).predict(cohort()) == -1 for _ in range(10)])

    assert false_alarms(groups=groups) < 0.15 < 0.5 < false_alarms()


def test_a_patient_with_many_rows_weighs_no_more_than_the_others():
    rng, patients = np.random.default_rng(0), np.r_[np.arange(19), np.full(80, 19)]
    cohorts = rng.normal(size=(300, 20))[:, patients] + 0.1 * rng.normal(size=(300, 99))
    thresholds = [HeldOut.of(scores, patients).threshold(0.1) for scores in cohorts]
    assert 0.07 < np.mean(rng.normal(size=(200, 1)) > thresholds) < 0.11


def test_a_patient_with_one_stray_image_does_not_set_the_threshold_for_those_with_many():
    patients = np.r_[np.arange(6).repeat(15), 6]
    scores = np.r_[np.random.default_rng(0).random(90), 50]
    assert 0.06 < np.mean(scores[:90] > HeldOut.of(scores, patients).threshold(0.1)) < 0.1


@pytest.mark.parametrize(("trained", "new"), [(1, 1), (12, 12), (12, 1), (12, 3)])
def test_reject_is_the_share_of_new_patients_flagged_however_many_rows_they_have(trained, new):
    rng = np.random.default_rng(0)

    def cohort(n, size):
        patients = np.arange(n).repeat(size)
        return rng.normal(size=n)[patients] + 2 * rng.normal(size=n * size), patients

    shares = []
    for _ in range(150):
        held_out, (scores, patients) = HeldOut.of(*cohort(29, trained)), cohort(100, new)
        shares.append(held_out.patient_calls(held_out.surprise(scores), patients, 0.1)[1].mean())
    assert 0.08 < np.mean(shares) < 0.12


def test_copies_of_rows_are_held_out_together():
    rng = np.random.default_rng(0)
    cohorts = (rng.normal(size=(30, 8)).repeat(3, axis=0) for _ in range(12))
    assert 0.04 < np.mean([OCKELM(C=32).fit(X).predict(rng.normal(size=(200, 8))) == -1 for X in cohorts]) < 0.14


def test_equal_rows_are_one_patient_unless_the_scales_are_coarse_enough_for_chance():
    rng = np.random.default_rng(0)
    measured, ticked = rng.normal(size=(20, 3)).repeat(3, axis=0), 1.0 * rng.integers(0, 3, (60, 3))
    assert [len(set(numbers)) for numbers in patients_and_units(measured, None)] == [20, 20]
    assert [len(set(numbers)) for numbers in patients_and_units(ticked, None)] == [60, len(np.unique(ticked, axis=0))]


def test_a_method_is_two_functions_and_a_held_out_patient_takes_their_outliers_along():
    seen = []

    @parameters
    class Midway(Detector):
        reject: float = 0.1
        threshold: str = "calibrated"

        def learn_from(self, training):
            seen.append((set(training.groups), set(training.outlier_groups)))
            return {"direction": training.outliers.mean(axis=0) - training.X.mean(axis=0)}

        def anomaly(self, state, X):
            return X @ state["direction"]

    X, patients = np.random.default_rng(0).normal(size=(12, 3)), np.arange(12)
    model = Midway().fit_training(Training(X, patients, X + 5, patients))
    assert (model.predict(X + 5) == -1).all()
    assert [len(targets) for targets, _ in seen] == [12] + [11] * 12
    assert all(targets == outliers for targets, outliers in seen)


def test_reject_changes_without_a_refit():
    X, new = np.random.default_rng(0).normal(size=(2, 100, 3))
    model = DKRLVOC().fit(X)
    few = (model.predict(new) == -1).sum()
    np.testing.assert_array_equal(model.set_params(reject=0.4).predict(new), DKRLVOC(reject=0.4).fit(X).predict(new))
    assert (model.predict(new) == -1).sum() > few


def test_too_few_targets_warn_and_give_the_smallest_attainable_p_value():
    with pytest.warns(CalibrationWarning, match="8 targets are too few"):
        model = OCKELM().fit(np.random.default_rng(0).normal(size=(8, 3)))
    assert model.p_values([[1000, 0, 0]]) == pytest.approx(1 / 9)


def test_the_training_threshold_offers_no_p_values():
    with pytest.raises(ValueError, match="calibrated"):
        OCKELM(threshold="training").fit(np.eye(5)).p_values(np.eye(5))


@pytest.mark.parametrize("unknown", [None, np.nan])
def test_a_row_without_a_patient_is_refused(unknown):
    with pytest.raises(ValueError, match="groups has missing values"):
        OCKELM().fit(np.eye(30), groups=["a", "b", unknown] * 10)
