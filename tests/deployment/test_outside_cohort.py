import pandas as pd
import pytest
from brain_files import brain_table
from image_helpers import tissue, write
from made_up import model_of, read_study, spec_of, study_of, visits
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


def outside_test(dataset, cases):
    """The metrics by sample and by patient."""
    spec = spec_of(dataset)
    study = read_study(spec)
    model = model_of(study, spec, "knn")
    read = load_new_cases(model.recipe, cases, 1)
    metrics = pd.DataFrame(outside_metrics(model, read, score_cases(model, read), study, seed=0))
    return metrics.query("metric == 'auroc'").set_index("level")[["estimate", "n_target", "n_outlier", "n_left_out"]]


def test_outside_images_are_labelled_by_their_folders(tmp_path):
    for folder, seeds in {"study/healthy": range(12), "outside/healthy": range(11, 17)}.items():
        for seed in seeds:
            write(tmp_path / folder / f"{seed}.png", tissue(seed))
    for folder, seeds in {"study/ill": range(20, 23), "outside/Ill": range(30, 36)}.items():
        for seed in seeds:
            write(tmp_path / folder / f"{seed}.png", tissue(seed) // 2)
    dataset = {"kind": "images", "path": str(tmp_path / "study"), "features": ["stain"]}
    found = outside_test(dataset | {"tasks": [{"target": "healthy"}]}, Cases(path=[str(tmp_path / "outside")]))
    assert found.loc["sample"].tolist() == [1, 5, 6, 1]


def test_outside_brains_are_labelled_by_their_sheet_and_counted_by_person(tmp_path):
    def cohort(name, people, seed):
        scans = [f"sub-{name}{person}_ses-{visit}" for person in range(people) for visit in (1, 2)]
        table = brain_table(scans, seed)
        table.loc[scans[-12:], ["Left-Hippocampus", "Right-Hippocampus"]] *= 0.4
        table.to_csv(tmp_path / f"{name}.csv")
        sheet = pd.DataFrame({"subject": scans, "label": ["CN"] * (len(scans) - 12) + ["AD"] * 12})
        sheet.to_csv(tmp_path / f"{name}_labels.csv", index=False)
        return str(tmp_path / f"{name}.csv"), str(tmp_path / f"{name}_labels.csv")

    (path, labels), (outside, sheet) = cohort("study", 20, 0), cohort("outside", 11, 1)
    dataset = {"kind": "freesurfer", "path": path, "labels": labels, "features": ["subcortical"]}
    found = outside_test(dataset | {"tasks": [{"target": "CN"}]}, Cases(path=[outside], labels=[sheet]))
    assert found.T.to_dict("list") == {"sample": [1, 10, 12, 0], "patient": [1, 5, 6, 0]}
