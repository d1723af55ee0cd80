import pytest
from made_up import CLINIC, visits
from pages import text_in
from running import run_workflow

from dkrlvoc.tsv import read_tsv


@pytest.mark.slow
def test_the_answer_goes_on_to_the_users_split_and_outside_cohort(tmp_path):
    studied = visits()
    studied.to_csv(tmp_path / "study.csv", index=False)
    (tmp_path / "test.txt").write_text("\n".join(studied["visit"][::5]))
    visits(12, 8, seed=3).to_csv(tmp_path / "other.csv", index=False)
    dataset = CLINIC | {"path": "study.csv", "splits": {"test": "test.txt"}, "apply_to": "other.csv", "repeats": 1}
    printed = run_workflow(
        tmp_path, {"datasets": {"d": dataset}, "methods": ["knn"], "models": ["knn"]}, "report"
    ).stdout
    text = text_in((tmp_path / "results/report.html").read_text(encoding="utf-8"))
    own = read_tsv(tmp_path / "results/metrics.tsv").query("protocol == 'paper' and method == 'knn'").iloc[0]
    outside = read_tsv(tmp_path / "results/d/new_cases.metrics.tsv").set_index(["level", "metric"])["estimate"]
    assert "(48 samples for training and 12 for testing)" in text
    assert f"Its AUROC was {own['auroc']:.2f}. Its threshold is the paper's" in text
    assert "12 patients lie on both sides" in text
    assert f"of 12 healthy patients. Its AUROC was {outside['patient', 'auroc']:.2f}" in text
    assert "The study has the IDs of 20 patients of this cohort too" in text
    assert "On your own split" in printed
    assert "On the outside cohort" in printed
