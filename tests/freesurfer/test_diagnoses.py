import math

import pytest
from brain_files import by_sample, load, qc_of, spec_of

from dkrlvoc.errors import InputError

ADNIMERGE = """RID,PTID,VISCODE,EXAMDATE,DX_bl,DX,MMSE
295,002_S_0295,bl,2006-04-18,CN,CN,30
295,002_S_0295,m12,2007-04-20,CN,MCI,-4
295,002_S_0295,m24,2008-04-22,CN,Dementia,21
295,002_S_0295,m26,2008-06-20,CN,,20
413,002_S_0413,bl,2006-05-02,CN,CN,29
413,002_S_0413,m06,2006-11-02,CN,,28
"""


def clinica(subject, session):
    return f"{subject}/{session}/t1/freesurfer_cross_sectional/{subject}_{session}"


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("002_S_0295_bl", "CN"),
        ("002_S_0295_sc", "CN"),
        ("002_S_0295_m24", "AD"),
        ("002_S_0295_m26", "AD"),
        (clinica("sub-ADNI002S0295", "ses-M012"), "MCI"),
        ("sub-ADNI002S0295/ses-M24", "AD"),
        ("002_S_0295/MPRAGE/2008-07-21_08_20_30.0/I45108", "AD"),
        ("002_S_0295_20070301", "MCI"),
        ("002_S_0295_2008-07-22", None),
        ("002_S_0295_m48", None),
        ("002_S_0295", None),
        ("ADNI_002_S_0295_MR_MPR_Br_20060418113623975_S13408_I45108", None),
        ("002_S_0413_m06", "CN"),
        ("0413", "CN"),
    ],
)
def test_a_changing_diagnosis_is_that_of_the_scan(tmp_path, name, label):
    cohort = load(spec_of(tmp_path, [name, "sub-ADNI002S0413"], ADNIMERGE))
    scan = cohort.qc[cohort.qc["source"] == str(tmp_path / "subjects" / name)].iloc[0]
    if label:
        assert scan["label"] == label and scan["status"] in ("ok", "warning")
    else:
        assert scan["status"] == "excluded" and "ambiguous" in scan["reason"]


def test_visits_are_one_patient_with_their_own_covariates(tmp_path):
    names = ["002_S_0295_bl", "002_S_0295_m12", "sub-ADNI002S0295_ses-M024", "002_S_0413"]
    cohort = load(spec_of(tmp_path, names, ADNIMERGE, covariates=["mmse"]))
    assert cohort.samples["group"].tolist() == ["002_S_0295", "002_S_0295", "002_S_0413", "002_S_0295"]
    assert cohort.covariates["mmse"].tolist() == pytest.approx([30, math.nan, math.nan, 21], nan_ok=True)
    assert len(qc_of(cohort)) == 6
    assert "mmse is missing" in qc_of(cohort)["002_S_0413"]


@pytest.mark.parametrize(
    "sheet",
    [
        "PHASE,RID,VISCODE,VISCODE2,DIAGNOSIS\nADNI2,295,v03,bl,1\nADNI2,295,v11,m12,3\nADNI2,295,v21,m24,-4\n",
        "Image Data ID,Subject,Group,Visit,Acq Date\nI45108,002_S_0295,AD,x,4/5/2006\nI9999,002_S_0295,CN,y,4/6/2005\n",
        "participant_id\tsession_id\tdiagnosis\nsub-ADNI002S0295\tses-M00\tCN\nsub-ADNI002S0295\tses-M12\tAD\n",
        "subject,label\n295,AD\n",
    ],
)
def test_adni_sheets_need_no_keys(tmp_path, sheet):
    assert load(spec_of(tmp_path, ["002_S_0295_m12_I45108"], sheet)).samples["label"].tolist() == ["AD"]


def test_own_columns_and_label_map(tmp_path):
    sheet = "code;wave;family;dx\nP1;v1;F;0\nP1;v2;F;1\n007;v1;F;1\n7;v1;G;0\n"
    keys = {"id": "code", "visit": "wave", "group": "family", "label": "dx", "label_map": {0: "CN", 1: "AD"}}
    cohort = load(spec_of(tmp_path, ["P1_v1", "P1_v2", "007", "sub-7"], sheet, **keys))
    assert by_sample(cohort, "label") == {"P1_v1": "CN", "P1_v2": "AD", "007": "AD", "sub-7": "CN"}
    assert by_sample(cohort, "group") == {"P1_v1": "F", "P1_v2": "F", "007": "F", "sub-7": "G"}


def test_contradicting_and_empty_labels_exclude(tmp_path):
    qc = qc_of(load(spec_of(tmp_path, list("abc"), "subject,label\na,CN\na,CN\nb,CN\nb,AD\nc,\n")))
    assert (qc["a"], qc["c"]) == ("ok: ", "excluded: has no label in labels.csv")
    assert "ambiguous" in qc["b"]


def test_runs_that_share_a_name(tmp_path):
    names = ["x/sub-01", "y/sub-01", "P2/freesurfer", "P3/freesurfer", "sub-CN_1", "sub-CN_2"]
    sheet = "subject,label\nsub-01,CN\ny/sub-01,AD\nP2,CN\nP3,AD\nsub-CN_1,CN\nsub-CN_2,CN\n"
    cohort = load(spec_of(tmp_path, names, sheet))
    assert "call this one x/sub-01" in qc_of(cohort)["x/sub-01"]
    assert cohort.samples["label"].tolist() == ["CN", "AD", "CN", "CN", "AD"]
    assert cohort.samples["group"].is_unique


def test_awkward_ids_stay_text(tmp_path):
    cohort = load(spec_of(tmp_path, ["=1+1", "Zoë o'x"], "subject,label\n=1+1,a/b\nZoë o'x,=é\n"))
    assert by_sample(cohort, "label") == {"=1+1": "a/b", "Zoë o'x": "=é"}


def test_the_order_of_day_and_month_is_never_guessed(tmp_path):
    sheet = "subject,label,date\nsub-1,CN,01/02/2010\nsub-1,AD,{}/02/2012\n"
    spec = spec_of(tmp_path, ["sub-1_ses-20120210"], sheet.format(13))
    assert load(spec).samples["label"].tolist() == ["AD"]
    (tmp_path / "labels.csv").write_text(sheet.format(11))
    with pytest.raises(InputError, match=r"line 2.*day or the month first"):
        load(spec)


@pytest.mark.parametrize("day", ["2012-02-20", "20120220", "20.02.2012", "2/20/12", "20-Feb-12", "2012-02-20 09:30"])
def test_spellings_of_a_date(tmp_path, day):
    spec = spec_of(tmp_path, ["sub-1_ses-20120210"], f"subject,label,date\nsub-1,CN,2011-12-01\nsub-1,AD,{day}\n")
    assert load(spec).samples["label"].tolist() == ["AD"]


COLLECTION = """Image Data ID,Subject,Group
I45108,002_S_0295,CN
I40966,002_S_0295,CN
I48617,002_S_0619,AD
"""


@pytest.mark.parametrize("keys", [{}, {"id": "Image Data ID"}])
def test_runs_named_by_image_number_find_their_label_and_patient(tmp_path, keys):
    cohort = load(spec_of(tmp_path, ["I45108", "I40966", "I48617"], COLLECTION, **keys))
    assert by_sample(cohort, "label") == {"I45108": "CN", "I40966": "CN", "I48617": "AD"}
    assert by_sample(cohort, "group") == {"I45108": "002_S_0295", "I40966": "002_S_0295", "I48617": "002_S_0619"}


def test_a_column_of_people_joins_scans_that_have_ids_of_their_own(tmp_path):
    sheet = "Subject ID,MRI ID,Group\nA,A_MR1,CN\nA,A_MR2,CN\nB,B_MR1,AD\n"
    cohort = load(spec_of(tmp_path, ["A_MR1", "A_MR2", "B_MR1"], sheet, id="MRI ID"))
    assert cohort.samples["group"].tolist() == ["A", "A", "B"]


def test_screening_and_baseline_keep_their_own_diagnoses(tmp_path):
    sheet = "PTID,VISCODE2,DIAGNOSIS\n002_S_0413,sc,1\n002_S_0413,bl,2\n"
    cohort = load(spec_of(tmp_path, ["002_S_0413_sc", "002_S_0413_bl", "002_S_0413_m00"], sheet))
    assert by_sample(cohort, "label") == {"002_S_0413_sc": "CN", "002_S_0413_bl": "MCI"}


def test_a_scan_long_after_the_last_exam_is_a_warning(tmp_path):
    qc = qc_of(load(spec_of(tmp_path, ["002_S_0413_2006-06-01", "002_S_0413_2015-06-01"], ADNIMERGE)))
    assert qc["002_S_0413_2006-06-01"] == "ok: "
    assert qc["002_S_0413_2015-06-01"].startswith("warning: the nearest diagnosis is 3317 days")
