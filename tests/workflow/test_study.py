"""One run over awkward input, checked from several sides."""

import re
from urllib.parse import unquote

import pandas as pd
import pytest
from made_up import CLINIC, visits
from running import run_workflow

from dkrlvoc.demo.brains import write_brains
from dkrlvoc.tsv import read_tsv

pytestmark = pytest.mark.xdist_group("study")

NAME, HEALTHY, ILL = "Zoë's clinic", "=well/é", 'ill <b>"a b"</b>'
OWN_DETECTOR = """
import numpy as np
from sklearn.base import BaseEstimator

class FromCentre(BaseEstimator):
    def __init__(self, power=2):
        self.power = power

    def fit(self, X, y=None):
        self.centre_ = X.mean(axis=0)
        return self

    def score_samples(self, X):
        return -np.linalg.norm(X - self.centre_, self.power, axis=1)
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my study")
    table = visits(20, 12).replace({"healthy": HEALTHY, "ill": ILL, "visit-0": "=1+1", "visit-1": "007"})
    table.loc[60:62, "label"], table.loc[63, "label"] = "borderline", "lone"
    table.to_csv(folder / "the visits {1}.csv", index=False)
    (folder / "detectors.py").write_text(OWN_DETECTOR)
    tasks = [{"target": HEALTHY, "outlier": ILL}, {"target": "lone", "outlier": ILL}]
    config = {
        "datasets": {NAME: CLINIC | {"path": "the visits {1}.csv", "tasks": tasks, "repeats": 1}},
        "methods": ["ocsvm", "svdd", {"name": "mine", "estimator": "detectors.FromCentre", "grid": {"power": [1, 2]}}],
        "models": ["knn"],
        "test_size_sweep": [0.3, 0.6],
    }
    done = run_workflow(folder, config)
    return (
        folder / "results",
        next(path for path in (folder / "results").iterdir() if unquote(path.name) == NAME),
        done.stdout,
    )


def test_a_task_that_cannot_be_computed_is_named_and_the_others_finish(run):
    metrics = read_tsv(run[0] / "metrics.tsv")
    lone = metrics["task"].str.startswith("lone")
    assert metrics["status"][lone].str.startswith("not evaluable: ").all()
    assert (metrics["status"][~lone] == "ok").all()
    assert metrics["f1"].isna().tolist() == lone.tolist()
    assert set(metrics["method"]) == {"ocsvm", "svdd", "mine", "accept_all"}
    assert read_tsv(run[1] / "models/index.tsv")["status"].str.startswith("no model").tolist() == [False, True]


def test_the_f1_table_is_the_papers(run):
    table = read_tsv(run[1] / "f1/all.paper.tsv").set_index("task")
    assert table.loc["Average", "accept_all"] == pytest.approx(100 * 2 * 20 / (2 * 20 + 10))
    assert table.loc["Average", "svdd"] == table.loc["Average", "ocsvm"]
    assert not list((run[0] / "logs").rglob("*svdd*"))


def test_a_users_detector_is_searched_and_calibrated(run):
    chosen = read_tsv(run[0] / "parameters.tsv").query("method == 'mine'")
    assert len(chosen) == 6 and set(chosen["power"]) <= {1, 2}
    predictions = read_tsv(run[1] / "predictions.tsv").query("method == 'mine' and protocol == 'strict'")
    assert (predictions["flagged"] == (predictions["p_value"] <= 0.1)).all()


def test_text_stays_text(run):
    assert read_tsv(run[1] / "qc.tsv")["sample"][:2].tolist() == ["=1+1", "007"]
    for path in run[0].rglob("*.tsv"):
        assert not re.search(r'(^|\t)"?=', path.read_text(encoding="utf-8"), re.MULTILINE), path
    assert [unquote(path.name) for path in (run[1] / "models").glob("*.npz")] == [f"{HEALTHY}_vs_{ILL}.all.knn.npz"]
    assert '<b>"a b"' not in (run[0] / "report.html").read_text(encoding="utf-8")


def test_unused_labels_are_scored_and_the_run_says_where_to_look(run):
    scored = read_tsv(run[1] / "new_cases.tsv")
    assert scored["label"].tolist() == ["borderline"] * 3
    assert scored["p_value"].notna().all()
    assert "61 used, 3 unused, 0 excluded" in run[2]
    assert "Report: results/report.html" in run[2]


def test_the_sweeps_have_their_tables(run):
    assert set(read_tsv(run[0] / "f1_by_test_size.tsv")["test_size"]) == {0.3, 0.6}
    key = ["task", "method", "reject"]
    chosen = read_tsv(run[0] / "parameters.tsv").query("protocol == 'paper'")[key]
    at_chosen = chosen.merge(read_tsv(run[0] / "f1_by_reject.tsv"), on=key)
    reported = read_tsv(run[0] / "metrics.tsv").query("protocol == 'paper' and level == 'sample'")
    both = pd.merge(at_chosen, reported, on=["task", "method"])
    assert len(both) == 3 and both["f1_x"].tolist() == both["f1_y"].tolist()


def test_too_many_exclusions_stop_the_run_and_leave_the_reasons(tmp_path):
    write_brains(tmp_path, n_per_label=5)
    for number in (1, 2):
        (tmp_path / f"subjects/synthetic-00{number}/stats/aseg.stats").unlink()
    config = {"datasets": {"adni": {"kind": "freesurfer", "path": "subjects", "labels": "diagnoses.csv"}}}
    done = run_workflow(tmp_path, config, check=False)
    assert done.returncode != 0
    assert "2 of 5 samples labelled 'CN' were excluded" in done.stdout
    assert "Traceback" not in done.stdout
    assert (read_tsv(tmp_path / "results/adni/qc.tsv")["status"] == "excluded").sum() == 2
    assert not (tmp_path / "results/adni/work/outcomes").exists()
    assert "2 excluded" in run_workflow(tmp_path, config | {"max_excluded": 0.5}, "features").stdout
