from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from made_up import FEATURES, outcomes_of, splits_for, study_of, visits
from sklearn.metrics import f1_score, roc_auc_score

from dkrlvoc import Ensemble
from dkrlvoc.config.settings import Method, Settings
from dkrlvoc.errors import InputError
from dkrlvoc.evaluation import protocols, training
from dkrlvoc.evaluation.setup import make_setup
from dkrlvoc.evaluation.splits import rounds
from dkrlvoc.evaluation.tables import metrics_table, predictions_table
from dkrlvoc.selection.folds import splits_of
from dkrlvoc.tsv import write_tsv


def by_sample(study, outcomes):
    return metrics_table(study, outcomes).query("level == 'sample'").iloc[0]


def test_the_paper_split_takes_a_share_of_each_label_and_folds_the_rest(tmp_path):
    study, spec = study_of(tmp_path, visits(67, 127, 1), protocols=["paper"])
    counts = pd.crosstab(*splits_for(study, spec)[["label", "fold"]].to_numpy().T)
    assert counts["test"].tolist() == [33, 63]
    assert np.ptp(counts.drop(columns="test").to_numpy(), axis=1).max() == 1


@pytest.mark.parametrize(("healthy", "n_folds"), [(20, 5), (3, 3)])
def test_strict_folds_keep_patients_and_identical_rows_together(tmp_path, healthy, n_folds):
    table = visits(healthy)
    table.loc[1, "label"] = "ill"
    table.loc[len(table) - 1, FEATURES] = table.loc[2, FEATURES]
    study, spec = study_of(tmp_path, table, protocols=["strict"], repeats=5)
    for _, draw in splits_for(study, spec).groupby("repeat"):
        assert draw.groupby("group")["fold"].nunique().max() == 1
        assert draw["fold"].iloc[2] == draw["fold"].iloc[-1]
        assert draw["fold"].nunique() == draw.query("label == 'healthy'")["fold"].nunique() == n_folds


def test_saved_splits_are_reused_whatever_the_seed(tmp_path):
    study, spec = study_of(tmp_path, visits())
    splits = splits_for(study, spec)
    write_tsv(splits, tmp_path / "splits.tsv")
    again = spec | {"seed": 1, "splits": tmp_path / "splits.tsv"}
    assert (
        splits_for(study, again)["fold"].tolist()
        == splits["fold"].tolist()
        != splits_for(study, spec | {"seed": 1})["fold"].tolist()
    )
    write_tsv(splits[1:], tmp_path / "splits.tsv")
    with pytest.raises(InputError, match="visit-0"):
        splits_for(study, again)


@pytest.mark.parametrize(
    ("method", "protocol"),
    [
        *product([Method("dkrlvoc", {"n_clusters": [1, 2]}), Method("ensemble")], ["paper", "strict"]),
        (Method("guided"), "strict"),
    ],
    ids=str,
)
def test_test_rows_change_no_scaler_choice_or_threshold(tmp_path, monkeypatch, method, protocol):
    table = visits().assign(age=np.arange(60) * 7 % 31, site=["north", "south", "west"] * 20)
    table.loc[::7, "x0"] = np.nan
    study, spec = study_of(tmp_path, table, covariates=["age", "site"])
    splits = splits_for(study, spec)
    division = next(rounds(study, splits, protocol))
    monkeypatch.setattr(protocols, "rounds", lambda *_: [division])
    fits = []
    monkeypatch.setattr(protocols, "train", lambda *given: fits.extend(training.train(*given)) or fits[-1:])

    def learnt(rows):
        features, covariates = study.cohort.features["all"].copy(), study.cohort.covariates.copy()
        features[rows] = np.random.default_rng(1).normal(50, 20, size=(rows.sum(), 6))
        covariates.loc[rows, ["age", "site"]] = 99.0, "north"
        changed = replace(study, cohort=replace(study.cohort, features={"all": features}, covariates=covariates))
        assert (
            protocols.evaluate(changed, splits, Settings.of(spec).fitting, method, ["all"], [protocol])[0].status
            == "ok"
        )
        return [fits[-1].model.state_, fits[-1].params, fits[-1].cv_score, fits[-1].model.offset_]

    untouched = learnt(np.zeros(60, dtype=bool))
    np.testing.assert_equal(learnt(division.test), untouched)
    assert learnt(~division.test)[-1] != untouched[-1]


def test_metrics_follow_from_the_predictions(tmp_path):
    study, spec = study_of(tmp_path, visits(shift=1))
    outcomes = outcomes_of(study, spec)
    predictions, metrics = predictions_table(study, outcomes), metrics_table(study, outcomes).set_index("level")
    assert sorted(predictions["sample"]) == sorted(study.cohort.samples["sample"])
    assert (predictions["flagged"] == (predictions["p_value"] <= 0.1)).all()
    assert (predictions["patient_flagged"] == (predictions["patient_p_value"] <= 0.1)).all()
    predictions = predictions.assign(ill=predictions["label"] == "ill")
    for level, key, call in (("sample", "sample", "flagged"), ("patient", "group", "patient_flagged")):
        cases = predictions.groupby(key)[["ill", call, "anomaly_score"]].mean().astype(float)
        flagged, ill = cases[call] == 1, cases["ill"] == 1
        expected = [
            roc_auc_score(ill, cases["anomaly_score"]),
            f1_score(~ill, ~flagged),
            flagged[~ill].mean(),
            flagged[ill].mean(),
        ]
        assert metrics.loc[level, ["auroc", "f1", "false_alarm_rate", "detection_rate"]].tolist() == pytest.approx(
            expected
        )
    assert metrics["calibrated"].all()


def test_shuffled_labels_score_chance_under_strict_but_not_under_paper(tmp_path):
    aurocs = {"paper": [], "strict": []}
    for seed in range(12):
        study, spec = study_of(tmp_path, visits(12, 12, 5, shift=0, seed=seed), test_size=0.2)
        for protocol, found in aurocs.items():
            found.append(by_sample(study, outcomes_of(study, spec, "knn", protocol))["auroc"])
    assert np.mean(aurocs["strict"]) == pytest.approx(0.5, abs=0.08)
    assert np.mean(aurocs["paper"]) > 0.85


def test_few_patients_are_marked_and_one_is_not_evaluable(tmp_path):
    results = {}
    for healthy, each in ((1, 24), (2, 12), (10, 2), (6, 1)):
        study, spec = study_of(tmp_path, visits(healthy, 4, each))
        results[healthy] = by_sample(study, outcomes_of(study, spec))
    assert "one patient" in results[1]["status"]
    assert [results[n]["status"] for n in (2, 10)] == ["ok", "ok"]
    assert not any(result["calibrated"] for result in results.values())
    assert "smallest attainable p-value" in results[6]["status"]
    assert np.isnan(results[6]["false_alarm_rate"])
    assert results[6]["auroc"] > 0.5


def test_with_one_training_patient_inner_folds_fall_back_to_slides(tmp_path, monkeypatch):
    study, spec = study_of(tmp_path, visits(2, 4, 12))
    study.cohort.samples["slide"] = (np.arange(72) // 4).astype(str)
    seen = []
    monkeypatch.setattr(training, "splits_of", lambda folds: seen.append(folds) or splits_of(folds))
    outcomes_of(study, spec)
    assert [sorted(np.bincount(folds[:12])) for folds in seen] == [[4, 4, 4]] * 2
    assert all(len(set(folds[start : start + 4])) == 1 for folds in seen for start in (0, 4, 8))


@pytest.mark.parametrize("protocol", ["paper", "strict"])
def test_without_labels_there_is_a_false_alarm_rate_and_no_f1(tmp_path, protocol):
    study, spec = study_of(tmp_path, visits(40, 0).drop(columns="label"), label=None, tasks=None)
    outcomes = outcomes_of(study, spec, protocol=protocol)
    result = by_sample(study, outcomes)
    assert {outcome.scoring for outcome in outcomes} == {"consistency"}
    assert np.isnan(result["f1"])
    assert 0 < result["false_alarm_rate"] < 0.4
    assert result["status"].startswith("no outliers")


def test_covariates_remove_a_confound_and_an_unseen_site_is_counted(tmp_path):
    table = visits(40, 40, 1, shift=0).assign(age=np.r_[np.linspace(50, 70, 40), np.linspace(62, 82, 40)], site="north")
    table[FEATURES] += table[["age"]].to_numpy() / 2
    table.loc[[77, 78, 79], "site"] = "south"
    study, spec = study_of(tmp_path, table, covariates=["age", "site"])
    adjusted = by_sample(study, outcomes_of(study, spec, "knn"))
    study, spec = study_of(tmp_path, table, exclude_columns=["age", "site"])
    assert adjusted["auroc"] < 0.65 < 0.72 < by_sample(study, outcomes_of(study, spec, "knn"))["auroc"]
    assert adjusted["n_unseen_site"] == 3


def test_a_method_that_fails_is_named_with_its_reason(tmp_path):
    study, spec = study_of(tmp_path, visits())
    result = by_sample(study, outcomes_of(study, spec, "mine", estimator="sklearn.svm.OneClassSVM", grid={"nu": [7]}))
    assert result["status"].startswith("failed:")
    assert "'nu'" in result["status"]


def test_a_large_cohort_is_searched_on_a_sample_and_refitted_whole(tmp_path, monkeypatch):
    monkeypatch.setitem(training.SEARCH_LIMITS, "calibrated", (12, 100))
    study, spec = study_of(tmp_path, visits())
    outcome = outcomes_of(study, spec)[0]
    assert "random 12" in outcome.note
    assert outcome.p_values.min() == pytest.approx(1 / 33)
    # C weighs a sum over the rows, so what suited 12 of them is too large for 32.
    assert np.log2(outcome.params["C"] * 32 / 12) == pytest.approx(round(np.log2(outcome.params["C"] * 32 / 12)))
    assert outcomes_of(study, spec, grid={"C": [4]})[0].params["C"] == 4


def test_only_a_default_grid_outside_the_papers_protocol_is_coarse(tmp_path):
    study, spec = study_of(tmp_path, visits())

    def points(protocol, **grid):
        found = make_setup(Settings.of(spec).fitting, Method("dkrlvoc", grid), study.cohort, "all", protocol).grid
        return [len(found[name]) for name in ("C", "C_final", "n_clusters")]

    assert points("strict") == [6, 11, 1]
    assert points("paper") == [11, 11, 10]
    assert points("strict", C=[1, 2, 3, 4, 5]) == [5, 11, 10]


@pytest.mark.parametrize(("ill", "repeats", "expected"), [(20, None, 5), (250, None, 2), (250, 5, 5)])
def test_a_large_cohort_gets_fewer_repeats_unless_the_user_names_them(tmp_path, ill, repeats, expected):
    study, spec = study_of(tmp_path, visits(300, ill, 1), repeats=repeats, protocols=["strict"])
    assert splits_for(study, spec)["repeat"].max() == expected


def test_the_C_of_chosen_members_is_rescaled_too():
    chosen = Ensemble(["residual:soft:0.5:100", "variance:zscore:1:1", "neighbours:soft", "deviation:0.1"])
    expected = ["residual:soft:0.5:2.5", "variance:zscore:1:0.025", "neighbours:soft", "deviation:0.1"]
    assert chosen.for_fewer_rows(40) == {"members": expected}


def test_a_patient_is_not_called_by_a_model_of_too_few_patients(tmp_path):
    study, spec = study_of(tmp_path, visits(8, 4, 5))
    metrics = metrics_table(study, outcomes_of(study, spec, "knn")).set_index("level")
    assert metrics["false_alarm_rate"].isna().tolist() == [False, True]
    assert metrics.loc["patient", "status"].startswith("no calls")
    assert metrics.loc["patient", "auroc"] > 0.9


def test_a_mostly_empty_row_is_neither_trained_on_nor_tested(tmp_path):
    table = visits()
    table.loc[[0, 59], FEATURES[:4]] = table.loc[2, FEATURES[:3]] = np.nan
    study, spec = study_of(tmp_path, table)
    outcomes = outcomes_of(study, spec, "knn")
    assert sorted(np.concatenate([outcome.rows for outcome in outcomes])) == list(range(1, 59))
    assert sum(outcome.n_train for outcome in outcomes) == 4 * 39
    assert by_sample(study, outcomes)["note"].endswith("missing: 2 here")


def test_directions_apply_to_the_feature_sets_that_have_the_feature(tmp_path):
    sets = {"first": FEATURES[:3], "second": FEATURES[3:]}
    study, spec = study_of(tmp_path, visits(), feature_sets=sets, directions={"x0": "high", "x5": "low"})
    found = [make_setup(Settings.of(spec).fitting, Method("ensemble"), study.cohort, name, "strict") for name in sets]
    assert [setup.detector.detector.directions for setup in found] == [["high", 0, 0], [0, 0, "low"]]
