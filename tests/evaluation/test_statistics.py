from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up import outcomes_of, study_of, visits
from scipy.stats import binomtest, friedmanchisquare
from sklearn.metrics import roc_auc_score

from dkrlvoc.evaluation import intervals
from dkrlvoc.evaluation.deviations import deviations_table
from dkrlvoc.evaluation.f1_table import f1_table
from dkrlvoc.evaluation.ranks import friedman, ranks_table
from dkrlvoc.evaluation.tables import interval_records, intervals_table
from dkrlvoc.selection.metrics import auroc


@given(st.lists(st.tuples(st.integers(0, 5), st.booleans(), st.integers(0, 3))))
def test_weighted_auroc_equals_scikit_learns(samples):
    scores, is_outlier, weights = np.array([*samples, (2, False, 1), (3, True, 1)]).T
    assert auroc(scores, is_outlier == 1, weights) == pytest.approx(
        roc_auc_score(is_outlier, scores, sample_weight=weights)
    )


def test_copies_of_a_patients_sample_do_not_narrow_the_interval():
    is_outlier = np.arange(40) >= 20
    scores = np.random.default_rng(0).normal(size=40) + is_outlier

    def bounds(copies, patients):
        tested = intervals.Tested(is_outlier.repeat(copies), patients, scores.repeat(copies), np.zeros(40 * copies))
        record = next(interval_records({"m": [tested]}, 0))
        return record["low"], record["high"]

    assert bounds(10, np.arange(40).repeat(10)) == pytest.approx(bounds(1, np.arange(40)))
    assert np.ptp(bounds(10, np.arange(400))) < np.ptp(bounds(1, np.arange(40))) / 2


def test_differences_are_paired_and_a_perfect_rate_keeps_its_doubt(tmp_path):
    study, spec = study_of(tmp_path, visits(shift=6))
    outcomes = outcomes_of(study, spec, "knn")
    table = intervals_table(study, outcomes + [replace(one, method="dkrlvoc") for one in outcomes], 0)
    rows = table.query("method == 'knn' and level == 'sample'").set_index("metric")
    assert rows.loc["false_alarm_rate", "low"] < rows.loc["false_alarm_rate", "high"]
    assert (rows[["difference", "difference_low", "difference_high"]] == 0).all(axis=None)
    assert rows.loc["detection_rate", ["estimate", "low"]].tolist() == pytest.approx([1, 0.025**0.1])


def false_alarm_interval(flagged):
    """`flagged` has a row for each patient."""
    patients = np.arange(len(flagged)).repeat(flagged.shape[1])
    tested = intervals.Tested(np.zeros(flagged.size, bool), patients, np.zeros(flagged.size), 1.0 * flagged.ravel())
    draws = intervals.resample({"m": [tested]}, np.random.default_rng(0))["m"]["false_alarm_rate"]
    return intervals.rate_interval(draws, flagged.mean(), flagged.size, len(flagged))


@pytest.mark.parametrize("count", [0, 1, 10, 19, 20])
def test_a_rate_of_single_samples_has_the_exact_binomial_interval(count):
    exact = binomtest(count, 20).proportion_ci()
    assert false_alarm_interval(np.arange(20)[:, None] < count) == pytest.approx(tuple(exact))


def test_a_rates_interval_covers_the_truth_with_few_and_unlike_patients():
    rng = np.random.default_rng(0)
    # Each patient has a rate of their own; the mean is 0.1.
    cohorts = rng.random((300, 9, 10)) < rng.beta(0.2, 1.8, (300, 9, 1))
    assert np.mean([low <= 0.1 <= high for low, high in map(false_alarm_interval, cohorts)]) > 0.93


def test_the_interval_of_auroc_covers_the_truth_when_a_few_patients_give_most_samples():
    rng, covered = np.random.default_rng(0), []
    for _ in range(60):
        patients = np.arange(40).repeat(np.where(np.arange(40) % 10, 1, 12))
        scores = rng.normal(size=40)[patients]
        record = next(interval_records({"m": [intervals.Tested(patients >= 20, patients, scores, 0 * scores)]}, 0))
        covered.append(record["low"] <= 0.5 <= record["high"])
    assert np.mean(covered) >= 0.92


def test_there_is_no_interval_below_five_patients_a_class(tmp_path):
    study, spec = study_of(tmp_path, visits(ill=4, each=5))
    table = intervals_table(study, outcomes_of(study, spec), 0)
    assert table["estimate"].notna().all()
    assert table[["low", "high"]].isna().all(axis=None)
    assert table["status"].str.contains("fewer than 5").all()


def test_a_feature_that_is_constant_in_the_targets_has_no_size_in_their_sd(tmp_path):
    study, _ = study_of(tmp_path, visits())
    X, is_target = study.cohort.features["all"], study.cohort.samples["label"].isin(study.tasks[0].target)
    X["dose"] = 500.0 * ~is_target
    expected = (X[~is_target].mean() - X[is_target].mean()) / X[is_target].std().replace(0, np.nan)
    np.testing.assert_allclose(deviations_table(study, "all")["mean_z"], expected)


def test_friedman_equals_scipys_with_ties():
    f1 = pd.DataFrame(np.random.default_rng(0).integers(0, 5, size=(12, 4)))
    assert friedman(f1.rank(axis=1)) == pytest.approx(tuple(friedmanchisquare(*f1.to_numpy().T)))


def test_friedman_of_two_methods_is_the_sign_test_without_the_ties():
    assert friedman(pd.DataFrame([[1, 2]] * 7 + [[2, 1], [1.5, 1.5]]))[0] == pytest.approx((7 - 1) ** 2 / 8)


def test_two_names_for_one_model_are_ranked_as_one_method():
    f1 = pd.DataFrame(np.random.default_rng(0).random((8, 3)), columns=["knn", "ocsvm", "dkrlvoc"])
    rows = f1.assign(svdd=f1["ocsvm"]).reset_index(names="task").melt("task", var_name="method", value_name="f1")
    ranks = ranks_table(rows.assign(dataset="d", features="all", protocol="paper", level="sample"), {})
    assert ranks["friedman_p"].tolist() == pytest.approx([friedmanchisquare(*f1.to_numpy().T).pvalue] * 4)
    assert ranks["mean_rank"].tolist() == f1.rank(axis=1, ascending=False).mean().iloc[[0, 1, 2, 1]].tolist()


def test_the_average_skips_tasks_without_results_but_not_a_methods_failure():
    f1 = {"a": [0.8, 0.6, np.nan], "b": [0.9, np.nan, np.nan], "accept_all": [0.5, 0.5, np.nan]}
    metrics = pd.DataFrame(f1, index=["t1", "t2", "t3"]).melt(ignore_index=False, var_name="method", value_name="f1")
    metrics = metrics.reset_index(names="task").assign(level="sample", protocol="strict", calibrated=False)
    average = f1_table(metrics, metrics["task"] == "pooled").for_file().set_index("task").loc["Average"]
    assert average["note"] == "mean of only 2 of 3; uncalibrated for new patients: a"
    np.testing.assert_allclose(average[["a", "b", "accept_all"]].astype(float), [70, np.nan, 50])
