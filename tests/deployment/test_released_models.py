"""Models saved by earlier releases, from made-up data. Add files for a new format, and never change these."""

from pathlib import Path

import pandas as pd
import pytest

from dkrlvoc import load_model, patient_summary, predict
from dkrlvoc.arrays import load_tree
from dkrlvoc.deployment.model import FORMAT_VERSION
from dkrlvoc.tsv import read_tsv

MODELS = sorted(Path(__file__).parent.glob("version_*/*/*.npz"))


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_each_version_has_a_model_of_each_kind(version):
    own = [path for path in MODELS if path.parts[-3] == f"version_{version}"]
    assert {path.parent.name for path in own} == {"table", "images", "brains"}
    assert {load_tree(path)["format_version"] for path in own} == {version}


TABLE = Path(__file__).parent / "version_1/table"


def test_a_version_1_model_saved_anew_is_version_2_with_the_same_scores(tmp_path):
    load_model(TABLE / "ensemble.npz").save(tmp_path / "model.npz")
    assert load_tree(tmp_path / "model.npz")["format_version"] == 2
    old, new = (predict(path, TABLE / "cases.csv") for path in (TABLE / "ensemble.npz", tmp_path / "model.npz"))
    pd.testing.assert_frame_equal(old, new, check_exact=True)


def test_version_1_models_and_tables_keep_the_majority_rule_and_are_not_calibrated_by_patient():
    scored = predict(TABLE / "ensemble.npz", TABLE / "cases.csv")
    assert (
        patient_summary(scored)["flagged"].tolist()
        == (scored.groupby("group", sort=False)["flagged"].mean() > 0.5).tolist()
    )
    assert not patient_summary(scored)["calibrated"].any()
    table = scored.loc[:, :"calibrated"].assign(group=list("aaabbc"), flagged=[True, True, False, True, False, True])
    patients = patient_summary(table)
    assert patients["flagged"].tolist() == [True, False, True]
    assert not patients["calibrated"].any()


@pytest.mark.parametrize("model", MODELS, ids=lambda path: "/".join(path.parts[-3:]))
def test_it_opens_and_gives_the_scores_it_gave(model):
    cases = next(model.parent.glob("cases*"))
    found, expected = predict(model, cases), read_tsv(model.with_suffix(".tsv"))
    # Image features are float32, whose last digit differs between processors.
    tolerance = 1e-3 if model.parent.name == "images" else 1e-7
    assert found["anomaly_score"].tolist() == pytest.approx(expected["anomaly_score"].tolist(), rel=tolerance)
    assert found["p_value"].tolist() == pytest.approx(expected["p_value"].tolist())
    assert found["flagged"].tolist() == expected["flagged"].tolist()
    assert found["deviations"].tolist() == expected["deviations"].tolist()
    if "patient_p_value" in expected:
        assert found["patient_p_value"].tolist() == pytest.approx(expected["patient_p_value"].tolist(), nan_ok=True)
