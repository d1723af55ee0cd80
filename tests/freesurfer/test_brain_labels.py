import pytest
from brain_files import brain_table, by_sample, load, load_cases, qc_of, recipe_of, saved, spec_of

from dkrlvoc.errors import InputError

EARLIER = "PTID,VISCODE,VISCODE2,DIAGNOSIS\n002_S_0295,m12,m12,1\n002_S_0295,init,m96,1\n"
ADNI4 = "002_S_0295,4_init,m180,2\n002_S_0295,4_m12,m192,3\n"


def test_adni4_has_visits_of_its_own(tmp_path):
    labels = {"m12": "CN", "init": "CN", "4_init": "MCI", "4_m12": "AD"}
    table = brain_table([f"002_S_0295_{visit}" for visit in labels])
    expected = dict(zip(table.index, labels.values(), strict=True))
    assert by_sample(load(saved(tmp_path, table, EARLIER + ADNI4)), "label") == expected
    qc = qc_of(load(saved(tmp_path, table, EARLIER)))
    assert qc["002_S_0295_4_m12"].startswith("excluded: ambiguous diagnosis: visit 4_m12 is of ADNI4")


@pytest.mark.parametrize("keys", [{}, {"label": "DXCURREN"}])
def test_the_older_dxsum_has_a_column_for_each_phase(tmp_path, keys):
    sheet = (
        "RID,VISCODE2,DXCHANGE,DXCURREN,DIAGNOSIS\n295,bl,,1,\n295,m48,4,-4,\n295,m60,5,,\n295,m72,9,,\n295,m96,,,3\n"
    )
    table = brain_table([f"002_S_0295_{visit}" for visit in ("bl", "m48", "m60", "m72", "m96")])
    assert load(saved(tmp_path, table, sheet, **keys)).samples["label"].tolist() == ["CN", "MCI", "AD", "CN", "AD"]


@pytest.mark.parametrize("clock", ["Years_bl", "unrelated"])
def test_adnimerges_age_moves_on_from_baseline(tmp_path, clock):
    sheet = f"PTID,VISCODE,DX,AGE,{clock}\n002_S_0295,bl,CN,70.5,0\n002_S_0295,m60,CN,70.5,5\n"
    cohort = load(saved(tmp_path, brain_table(["002_S_0295_bl", "002_S_0295_m60"]), sheet, covariates=["AGE"]))
    assert cohort.covariates["AGE"].tolist() == [70.5, 75.5]


def test_diagnoses_from_one_sheet_and_ages_from_another(tmp_path):
    dxsum = "RID,VISCODE,EXAMDATE,DIAGNOSIS\n295,bl,2010-01-01,1\n295,4_init,2024-01-01,3\n"
    keys = saved(tmp_path, brain_table(["002_S_0295_4_init", "002_S_0295_bl"]), dxsum, covariates=["AGE", "PTGENDER"])
    (tmp_path / "merge.csv").write_text(
        "PTID,VISCODE,EXAMDATE,AGE,Years_bl,PTGENDER\n002_S_0295,bl,2010-01-01,60,0,Male\n"
    )
    cohort = load(keys | {"labels": [keys["labels"], str(tmp_path / "merge.csv")]})
    assert cohort.samples["label"].tolist() == ["AD", "CN"]
    assert cohort.covariates["AGE"].tolist() == pytest.approx([74, 60], abs=0.01)
    assert cohort.covariates["PTGENDER"].tolist() == ["Male", "Male"]


def test_oasis_sheets_need_no_keys(tmp_path):
    sheet = "Subject ID,MRI ID,Group,Visit\nOAS2_0001,OAS2_0001_MR1,CN,1\nOAS2_0001,OAS2_0001_MR2,AD,2\n"
    cohort = load(saved(tmp_path, brain_table(["OAS2_0001_MR1", "OAS2_0001_MR2"]), sheet))
    assert cohort.samples["label"].tolist() == ["CN", "AD"] and set(qc_of(cohort).values()) == {"ok: "}
    sheet = "OASISID,days_to_visit,label\nOAS30001,0,CN\nOAS30001,700,AD\n"
    cohort = load(saved(tmp_path, brain_table([f"OAS30001_MR_d{day:04d}" for day in (50, 350, 757)]), sheet))
    assert by_sample(cohort, "label") == {"OAS30001_MR_d0050": "CN", "OAS30001_MR_d0757": "AD"}


def test_folders_that_tasks_name_are_labels(tmp_path):
    keys = spec_of(tmp_path, ["north/CN/a", "north/ad/b", "south/MCI/c", "south/d"])
    cohort = load(keys)
    assert by_sample(cohort, "label") == {"a": "CN", "b": "ad", "c": "MCI"}
    assert qc_of(cohort)["d"].startswith("excluded: lies in none")
    by_site = load(keys | {"tasks": [{"target": "north"}]})
    assert by_site.samples["label"].tolist() == ["north", "north", "south", "south"]
    listed = load({"path": [str(tmp_path / "subjects/north" / name) for name in ("CN", "ad")]})
    assert listed.samples["label"].tolist() == ["CN", "ad"]


@pytest.mark.parametrize("names", [["north/a", "south/b"], ["sub-1/ses-1", "sub-2/ses-1"], ["AD/a", "AD/b"]])
def test_other_folders_are_not(tmp_path, names):
    assert set(load(spec_of(tmp_path, names)).samples["label"]) == {"target"}


def test_a_sheet_of_covariates_alone_makes_everyone_a_target(tmp_path):
    table = brain_table(list("abc")).assign(weight=[60, 70, 80])
    cohort = load(saved(tmp_path, table, "participant_id,iq\na,90\nb,100\n", covariates=["iq", "weight"]))
    assert cohort.samples["label"].tolist() == ["target"] * 3 and "every scan is a target" in cohort.notes[0]
    assert cohort.covariates.fillna(0).to_dict("list") == {"iq": [90, 100, 0], "weight": [60, 70, 80]}
    assert qc_of(cohort)["c"].startswith("warning: has no row")
    with pytest.raises(InputError, match="Set `label: condition`"):
        load(saved(tmp_path, table, "participant_id,condition\na,Control\nb,tumour\n"))


def test_sheets_of_different_people_add_up(tmp_path):
    keys = saved(tmp_path, brain_table(list("abc")), "subject,label\na,CN\n")
    (tmp_path / "more.csv").write_text("participant_id;DX\nb;AD\n")
    cohort = load(keys | {"labels": [keys["labels"], str(tmp_path / "more.csv")]})
    assert by_sample(cohort, "label") == {"a": "CN", "b": "AD"}
    (tmp_path / "more.csv").write_text("participant_id;DX\nz;AD\n")
    with pytest.raises(InputError, match=r"more\.csv.*names none of the samples"):
        load(keys | {"labels": [keys["labels"], str(tmp_path / "more.csv")]})


def test_where_keeps_a_subgroup(tmp_path):
    sheet = "subject,label,years,centre\na,CN,70,1\nb,AD,50,1\nc,AD,80,2\nd,AD,90,1\n"
    cohort = load(saved(tmp_path, brain_table(list("abcd")), sheet, where={"years": [60, 100], "centre": [1]}))
    assert cohort.qc["status"].tolist() == ["ok", "unused", "unused", "ok"]
    assert "years" not in cohort.covariates


def test_new_cases_have_labels_where_there_are_any_and_need_none(tmp_path):
    recipe = recipe_of(load(saved(tmp_path, brain_table(list("xyz")))))
    keys = saved(tmp_path, brain_table(list("abc")), "subject,label\na,AD\nb,CN\nb,AD\nc,\n")
    cases = load_cases([keys.pop("path")], recipe, keys)
    assert cases.samples["label"].tolist() == ["AD", "", ""] and set(cases.qc["status"]) == {"ok"}
    cases = load_cases([saved(tmp_path, brain_table(["AD/a", "AD/b"]))["path"]], recipe, {})
    assert cases.samples["label"].tolist() == ["AD", "AD"]
