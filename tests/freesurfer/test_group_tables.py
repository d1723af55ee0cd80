import pandas as pd
import pytest
from brain_files import by_sample, group_tables, load, qc_of, write_runs, write_tables

from dkrlvoc.errors import InputError


@pytest.fixture
def subjects(tmp_path):
    return write_runs(tmp_path, ["007", "7", "a", "b"])


@pytest.mark.parametrize("sep", ["\t", " ", ",", ";"])
def test_tables_give_the_features_of_their_runs(tmp_path, subjects, sep):
    tables = group_tables(subjects)
    tables["rh.aparc"] = tables["rh.aparc"].iloc[::-1]
    tables["intensity"] = (tables["aseg"] / 50).rename_axis("Measure:mean")
    tables["dkt"] = (tables["lh.aparc"] * 1.1).rename_axis("lh.aparc.DKTatlas.thickness")
    cohort = load({"path": write_tables(tmp_path / "tables", tables, sep)})
    pd.testing.assert_frame_equal(cohort.features["all"], load({"path": str(subjects)}).features["all"])
    assert {name for name, line in qc_of(cohort).items() if line.startswith("unused")} == {"intensity.txt", "dkt.txt"}


def test_zeros_gaps_and_contradictions_exclude(tmp_path):
    tables = group_tables(write_runs(tmp_path, list("abcdef")))
    tables["aseg"].loc["a", "Left-Amygdala"] = 0
    tables["wmparc"] = tables["wmparc"].drop("b")
    lh = tables["lh.aparc"]
    tables["lh.aparc"] = pd.concat([lh, lh.loc[["c"]] * 1.1, lh.loc[["d"]]])
    qc = qc_of(load({"path": write_tables(tmp_path / "tables", tables)}))
    assert qc["a"] == "excluded: lacks Left-Amygdala"
    assert qc["b"].startswith("excluded: lacks wm-") and "disagree" in qc["c"]
    assert (qc["d"], qc["d (line 9)"]) == ("ok: ", "unused: repeats an earlier row")


def test_a_table_may_carry_labels_and_covariates(tmp_path, subjects):
    tables = group_tables(subjects)
    tables["aseg"] = tables["aseg"].assign(label=["CN", "AD", "CN", "AD"], age=[60, 70, 80, 90])
    cohort = load({"path": write_tables(tmp_path / "tables", tables), "covariates": ["age"]})
    assert by_sample(cohort, "label") == {"007": "CN", "7": "AD", "a": "CN", "b": "AD"}
    assert cohort.covariates["age"].tolist() == [60, 70, 80, 90]


def test_tables_that_cannot_be_used_are_refused(tmp_path, subjects):
    tables = group_tables(subjects)
    with pytest.raises(InputError, match="--transpose"):
        load({"path": write_tables(tmp_path / "turned", {"aseg": tables["aseg"].T.rename_axis("Measure:volume")})})
    with pytest.raises(InputError, match="both hemispheres"):
        load({"path": write_tables(tmp_path / "left", {"lh": tables["lh.aparc"]})})


def test_ucsf_table_with_adni_diagnoses(tmp_path):
    (tmp_path / "ucsf.csv").write_text(
        "RID,VISCODE,EXAMDATE,IMAGEUID,OVERALLQC,ST10CV,ST29SV,ST88SV,ST24TA,ST83TA,ST147SV,ST148SV\n"
        "295,sc,2006-04-10,1001,Pass,1500000,3500,4000,3.1,3.2,200000,250000\n"
        "295,v11,2008-05-01,1002,Pass,1500000,3000,3000,2.9,2.8,200000,210000\n"
        "295,v21,2009-05-01,1003,Fail,1500000,3000,3000,2.9,2.8,200000,210000\n"
        "413,sc,2006-05-01,1004,Pass,1400000,-4,3000,2.9,2.8,200000,210000\n"
    )
    (tmp_path / "merge.csv").write_text(
        "PTID,VISCODE,EXAMDATE,DX\n002_S_0295,bl,2006-04-18,CN\n002_S_0295,m24,2008-04-22,Dementia\n"
        "002_S_0413,bl,2006-05-02,CN\n"
    )
    cohort = load({"path": str(tmp_path), "labels": str(tmp_path / "merge.csv")})
    assert by_sample(cohort, "label") == {"295_sc_I1001": "CN", "295_v11_I1002": "AD"}
    assert set(cohort.samples["group"]) == {"002_S_0295"}
    assert cohort.features["all"].iloc[0].to_dict() == pytest.approx(
        {"thickness_entorhinal": 6.3, "volume_Cerebral-Cortex": 0.3, "volume_Hippocampus": 0.005}
    )
    assert qc_of(cohort)["295_v21_I1003"] == "excluded: OVERALLQC is Fail"
    assert qc_of(cohort)["413_sc_I1004"] == "excluded: lacks Left-Hippocampus"


def test_the_column_of_subjects_need_not_come_first(tmp_path, subjects):
    group_tables(subjects)["aseg"].reset_index().iloc[:, ::-1].to_csv(tmp_path / "aseg.csv")
    assert load({"path": str(tmp_path / "aseg.csv")}).samples["sample"].tolist() == ["007", "7", "a", "b"]


def test_a_tables_own_diagnoses_are_not_overlooked(tmp_path):
    tables = group_tables(write_runs(tmp_path, ["a", "b", "c"]))
    tables["aseg"]["Dx"] = ["CN", "AD", "CN"]
    assert load({"path": write_tables(tmp_path / "tables", tables)}).samples["label"].tolist() == ["CN", "AD", "CN"]


def test_a_stats_file_is_not_taken_for_a_broken_table(tmp_path):
    with pytest.raises(InputError, match="one file of a run"):
        load({"path": str(write_runs(tmp_path, ["a"]) / "a/stats/aseg.stats")})


def test_a_code_for_missing_is_no_volume(tmp_path):
    tables = group_tables(write_runs(tmp_path, list("abcdefghijk")))
    tables["aseg"].loc["a", "Left-Hippocampus"] = 9999
    tables["aseg"].loc["b", "Left-Hippocampus"] = -999
    keys = {"path": write_tables(tmp_path / "tables", tables)}
    with pytest.raises(InputError, match=r"missing_values: \[9999\]"):
        load(keys)
    qc = qc_of(load(keys | {"missing_values": [9999]}))
    assert qc["a"] == qc["b"] == "excluded: lacks Left-Hippocampus"
