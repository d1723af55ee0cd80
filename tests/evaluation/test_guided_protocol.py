import numpy as np
import pandas as pd
import pytest
from made_up import FEATURES, outcomes_of, spec_of, splits_for, study_of, visits

from dkrlvoc import InputError, predict
from dkrlvoc.config.settings import Method, Settings
from dkrlvoc.deployment.fitting import fit_models
from dkrlvoc.evaluation.f1_table import f1_table
from dkrlvoc.evaluation.left_out import left_out_table
from dkrlvoc.evaluation.outcomes import load_outcomes, save_outcomes
from dkrlvoc.evaluation.ranks import ranks_table
from dkrlvoc.evaluation.tables import metrics_table
from dkrlvoc.pipeline.steps.tabulate import all_outcomes

TOO_FEW = "labelled outliers from at least 3 patients are needed; got 2"


def two_diseases(rare_patients):
    """`ill` raises the first feature, and `rare` the second."""
    table = visits(25, 10 + rare_patients, shift=0)
    table.loc[70:, "label"] = "rare"
    for label, feature in zip(["ill", "rare"], FEATURES, strict=False):
        table.loc[table["label"] == label, feature] += 3.5
    return table


def test_it_is_a_default_but_not_under_paper(tmp_path):
    def names(what, **settings):
        return [method["name"] for method in spec_of({"kind": "table", "path": "data"}, **settings)[what]]

    assert "guided" in names("methods") and "guided" in names("models")
    assert "guided" not in names("methods", protocols=["paper"]) + names("methods", protocols=["paper"], methods="all")
    with pytest.raises(InputError, match="guided does not run under `paper`"):
        names("methods", protocols=["paper"], methods=["guided"])
    assert outcomes_of(*study_of(tmp_path, visits()), "guided", "paper") == []


def test_a_task_with_too_few_outlier_patients_is_skipped_alone_and_guided_is_never_ranked(tmp_path):
    tasks = [{"name": label, "target": "healthy", "outlier": label} for label in ("rare", "ill")]
    study, spec = study_of(tmp_path, two_diseases(2), tasks=tasks)
    methods = {name: name for name in ("guided", "knn", "deviation")}
    fitted = [outcome for name in methods for outcome in outcomes_of(study, spec, name)]
    metrics = metrics_table(study, all_outcomes(study, fitted, methods, splits_for(study, spec), ["strict"], None))
    own = metrics.query("method == 'guided' and level == 'sample'")
    assert own["status"].tolist() == [f"skipped: {TOO_FEW}", "ok"]
    assert metrics["n_labelled_patients"].dropna().tolist() == [8, 8]
    assert set(ranks_table(metrics.assign(dataset="data"), {})["method"]) == {"knn", "deviation", "accept_all"}
    assert list(f1_table(metrics, metrics["task"] == "").f1) == ["knn", "deviation", "accept_all"]

    rare, ill = (model for *_, model in fit_models(study, Settings.of(spec).fitting, Method("guided")))
    assert rare == TOO_FEW
    assert ill.n_labelled_patients == 10


def test_a_label_is_left_out_of_training_and_compared_on_the_same_samples(tmp_path):
    table = two_diseases(8)
    study, spec = study_of(tmp_path, table)
    save_outcomes(outcomes_of(study, spec, "guided"), tmp_path / "outcomes.npz")
    outcomes = load_outcomes(tmp_path / "outcomes.npz")

    # Whatever the rare patients' features are, the model that never saw them scores all others alike.
    table.loc[table["label"] == "rare", FEATURES] *= -1
    for before, after in zip(outcomes, outcomes_of(*study_of(tmp_path, table), "guided"), strict=True):
        others = before.rows < 70
        np.testing.assert_array_equal(*(one.left_out["rare"]["scores"][others] for one in (before, after)))
        assert not np.allclose(before.scores[others], after.scores[others])

    outcomes += outcomes_of(study, spec, "ensemble", grid={"members": [["neighbours:zscore"]]})
    found = left_out_table(study, outcomes, 0).set_index(["label", "method", "metric"])["estimate"]
    assert len(found) == 12
    for method, flags in {
        "guided": [pd.Series(one.left_out["rare"]["flagged"], one.rows) for one in outcomes[:5]],
        "ensemble": [pd.Series(one.flagged, one.rows) for one in outcomes[5:]],
    }.items():
        assert found["rare", method, "detection_rate"] == pd.concat(flags).sort_index()[70:].mean()


def test_labels_are_left_out_on_the_set_that_leads_whatever_the_others_are_called(tmp_path):
    study, spec = study_of(tmp_path, two_diseases(8), feature_sets={"stain": FEATURES[:2], "all": FEATURES})
    assert spec["headline_features"] == "all"
    assert set(left_out_table(study, outcomes_of(study, spec, "guided"), 0)["features"]) == {"all"}


def test_a_label_that_leaves_too_few_is_not_left_out(tmp_path):
    study, spec = study_of(tmp_path, two_diseases(2))
    table = left_out_table(study, outcomes_of(study, spec, "guided"), 0)
    assert table.query("label == 'ill'")["status"].tolist() == [f"skipped: {TOO_FEW}"]
    assert table.query("label == 'rare'")["estimate"].notna().sum() == 3


def test_shuffled_labels_score_chance(tmp_path):
    aurocs = []
    for seed in range(12):
        study, spec = study_of(tmp_path, visits(15, 15, 4, shift=0, seed=seed))
        aurocs.append(metrics_table(study, outcomes_of(study, spec, "guided"))["auroc"][0])
    assert np.mean(aurocs) == pytest.approx(0.5, abs=0.08)


def test_a_model_knows_the_outliers_that_it_learnt_from(tmp_path):
    study, spec = study_of(tmp_path, visits())
    ((*_, model),) = fit_models(study, Settings.of(spec).fitting, Method("guided"))
    pd.concat([visits().tail(2), visits(1, 1, shift=4, seed=1)]).to_csv(tmp_path / "cases.csv", index=False)
    scored = predict(model, tmp_path / "cases.csv")
    assert scored["trained_on"].tolist() == [True] * 2 + [False] * 4
    assert "learnt this row's label" in scored["reason"][0]
    assert scored["flagged"][4:].all()
