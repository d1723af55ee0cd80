import pandas as pd
import pytest
from brain_files import brain_table, by_sample, load, load_cases, qc_of, recipe_of, saved, spec_of

from dkrlvoc.datasets.freesurfer.kind import FreeSurfer
from dkrlvoc.errors import InputError


def patients(keys):
    return load(keys).samples["group"].tolist()


def names_patients(keys):
    return FreeSurfer.from_dict(keys).facts(load(keys)).names_patients


@pytest.mark.parametrize(
    "names",
    [
        ["OAS1_0001_MR1", "OAS1_0001_MR2", "OAS1_0002_MR1"],
        ["OAS2_0001_MR1", "OAS2_0001_MR3", "OAS2_0002_MR1"],
        ["OAS30001_Freesurfer53_d0129", "OAS30001_MR_d0757", "OAS30002_MR_d0129"],
        ["OAS42000_MR_d3016", "OAS42000_MR_d3400", "OAS42001_MR_d3016"],
        ["OAS1_0001_MR1", "sub-OASIS10001_ses-M000", "sub-OASIS20001_ses-M000"],
        ["P01_tp1", "P01_tp2", "P02_tp1"],
        ["017-baseline", "017-followup", "018-baseline"],
    ],
)
def test_the_person_in_a_scans_name(tmp_path, names):
    first, second, other = patients(saved(tmp_path, brain_table(names)))
    assert first == second != other


@pytest.mark.parametrize(("name", "count"), [("K1_scan{:02d}", 15), ("site1_scan{:02d}", 6), ("AD1_MRI_{:03d}", 6)])
def test_a_sites_numbered_scans_are_no_visits(tmp_path, name, count):
    keys = saved(tmp_path, brain_table([name.format(number) for number in range(count)]))
    assert len(set(patients(keys))) == count
    assert not names_patients(keys)


def test_a_column_of_patients_in_the_sheet_or_the_table(tmp_path):
    table = brain_table(list("abc"))
    sheet = "subject,patient,label\na,P 1,CN\nb,p1,CN\nc,P2,AD\n"
    assert patients(saved(tmp_path, table, sheet)) == ["P 1", "P 1", "P2"]
    assert patients(saved(tmp_path, table.assign(patient_id=["x", "y", "x"]))) == ["x", "y", "x"]
    assert names_patients(saved(tmp_path, table, "subject,patient,label\na,1,CN\nb,2,CN\nc,3,AD\n"))
    assert not names_patients(saved(tmp_path, table, "subject,label\na,CN\nb,CN\nc,AD\n"))


def test_fastsurfers_template_names_its_visits(tmp_path):
    keys = spec_of(tmp_path, ["first", "later", "template", "other"])
    (tmp_path / "subjects/template/base-tps.fastsurfer").write_text("first\nlater\n")
    assert by_sample(load(keys), "group") == {"first": "template", "later": "template", "other": "other"}


@pytest.mark.parametrize("column", ["sub_id", "code"])
def test_row_numbers_never_join_tables(tmp_path, column):
    table = brain_table(["p0", "p1", "p2", "p3"]).rename_axis(column)
    table.filter(like="lh_").reset_index().to_csv(tmp_path / "lh.csv")
    table.filter(like="rh_")[::-1].reset_index().to_csv(tmp_path / "rh.csv")
    cohort = load({"path": str(tmp_path)})
    assert cohort.samples["sample"].tolist() == list(table.index)
    insulae = table.filter(like="insula").sum(axis=1)
    assert cohort.features["all"]["thickness_insula"].tolist() == pytest.approx(insulae.tolist())
    table.filter(like="rh_").reset_index(drop=True).to_csv(tmp_path / "rh.csv")
    with pytest.raises(InputError, match=r"rh\.csv has no column of subjects.*numbers the rows"):
        load({"path": str(tmp_path)})


def test_one_sheet_names_the_patients_of_another(tmp_path):
    keys = saved(tmp_path, brain_table(list("abc")), "scan,patient,visit,iq\na,P1,v1,90\nb,P1,v2,95\nc,P2,v1,99\n")
    (tmp_path / "dx.csv").write_text("patient,visit,label\nP1,v1,CN\nP1,v2,AD\nP2,v1,CN\n")
    cohort = load(keys | {"labels": [keys["labels"], str(tmp_path / "dx.csv")], "covariates": ["iq"]})
    assert cohort.samples[["label", "group"]].to_numpy().tolist() == [["CN", "P1"], ["AD", "P1"], ["CN", "P2"]]
    assert cohort.covariates["iq"].tolist() == [90, 95, 99]
    assert set(qc_of(cohort).values()) == {"ok: "}


def test_new_cases_take_an_id_and_leave_the_rest_of_the_sheet_alone(tmp_path):
    recipe = recipe_of(load(saved(tmp_path, brain_table(list("xyz")))))
    path = saved(tmp_path, brain_table(["1", "2"]))["path"]
    pd.DataFrame({"number": range(1, 9), "patient": list("AABBCCDD")}).to_csv(tmp_path / "all.csv", index=False)
    sheet = {"labels": str(tmp_path / "all.csv")}
    cases = load_cases([path], recipe, sheet | {"id": "number"})
    assert by_sample(cases, "group") == {"1": "A", "2": "A"} and len(cases.qc) == 2
    with pytest.raises(InputError, match=r"names none of the samples.*'number'"):
        load_cases([path], recipe, sheet)
    with pytest.raises(InputError, match="no column 'numbr'"):
        load_cases([path], recipe, sheet | {"id": "numbr"})
