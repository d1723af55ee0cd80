import pandas as pd
import pytest
from made_up import study_of, visits
from sklearn.metrics import roc_auc_score

from dkrlvoc.config.settings import Method, Settings
from dkrlvoc.datasets.keys import Cases
from dkrlvoc.datasets.new_cases import load_new_cases
from dkrlvoc.deployment.fitting import fit_models
from dkrlvoc.deployment.outside_cohort import outside_metrics
from dkrlvoc.deployment.scoring import score_cases
from dkrlvoc.pipeline.steps.apply import METRIC_COLUMNS

STUDIED = visits()
OUTSIDE = visits(12, 8, shift=1, seed=5).replace({"person-": "other-", "visit-": "scan-"}, regex=True)


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outside")
    study, spec = study_of(folder, STUDIED)
    _, _, model = next(fit_models(study, Settings.of(spec).fitting, Method("knn")))

    def judge(table, **keys):
        table.to_csv(folder / "cases.csv", index=False)
        cases = load_new_cases(model.recipe, Cases(path=[str(folder / "cases.csv")], **keys), 1)
        scored = score_cases(model, cases)
        metrics = pd.DataFrame(outside_metrics(model, cases, scored, study, seed=0), columns=METRIC_COLUMNS)
        return metrics.set_index(["level", "metric"]), scored

    return judge


def test_labelled_cases_get_their_metrics_with_intervals(judge):
    metrics, scored = judge(OUTSIDE)
    ill, estimates = OUTSIDE["label"] == "ill", metrics["estimate"]
    assert estimates["sample", "auroc"] == pytest.approx(roc_auc_score(ill, scored["anomaly_score"]))
    assert estimates["sample", "detection_rate"] == pytest.approx(scored["flagged"][ill].mean())
    assert estimates["patient", "false_alarm_rate"] == pytest.approx(scored["patient_flagged"][~ill].mean())
    assert ((metrics["low"] <= estimates) & (estimates <= metrics["high"])).all()
    assert metrics.loc[("patient", "auroc"), ["n_target", "n_outlier", "n_shared_patients"]].tolist() == [12, 8, 0]


def test_the_studys_own_samples_and_placeholders_are_no_test(judge):
    extra = pd.concat([STUDIED.iloc[[0, -1]], visits(1, 0, seed=9).assign(label="unknown", visit=["u1", "u2"])])
    metrics, _ = judge(pd.concat([OUTSIDE, extra]))
    pd.testing.assert_series_equal(metrics["estimate"], judge(OUTSIDE)[0]["estimate"])
    assert set(metrics["n_left_out"]) == {2}


def test_patients_alone_give_a_detection_rate_and_no_labels_give_nothing(judge):
    metrics, scored = judge(OUTSIDE.query("label == 'ill'"))
    assert metrics["estimate"]["sample"].to_dict() == {"detection_rate": pytest.approx(scored["flagged"].mean())}
    assert judge(OUTSIDE.drop(columns="label"))[0].empty


def test_other_words_for_the_labels_need_a_map(judge):
    renamed = OUTSIDE.replace({"healthy": "control", "ill": "case"}).rename(columns={"label": "dx"})
    assert "`label_map`" in judge(renamed, label="dx")[0]["status"].item()
    mapped, _ = judge(renamed, label="dx", label_map={"control": "healthy"})
    pd.testing.assert_frame_equal(mapped, judge(OUTSIDE)[0])
