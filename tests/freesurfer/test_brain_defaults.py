import pytest
from brain_files import brain_table, load, load_cases, qc_of, recipe_of, saved

from dkrlvoc.datasets.freesurfer.anatomy import region_of
from dkrlvoc.datasets.freesurfer.kind import FreeSurfer
from dkrlvoc.datasets.freesurfer.morphometry import FEATURE_SETS, disease_direction


def test_hemispheres_keeps_the_sides_apart_and_leads(tmp_path):
    table = brain_table(["a", "b"])
    table.loc["b", "Left-Inf-Lat-Vent"] = 0
    keys = saved(tmp_path, table)
    cohort = load(keys)
    sides, tiv = cohort.features["hemispheres"], table["EstimatedTotalIntraCranialVol"]
    assert sides["thickness_rh_insula"].tolist() == table["rh_insula_thickness"].tolist()
    for name in ("Left-Hippocampus", "Left-Inf-Lat-Vent", "Brain-Stem"):
        assert sides[f"volume_{name}"].tolist() == (table[name] / tiv).tolist()
    assert load_cases([keys["path"]], recipe_of(cohort, "hemispheres"), {}).features["hemispheres"].equals(sides)
    assert FreeSurfer.from_dict(keys).headline_set() == "hemispheres"


def test_every_feature_has_its_own_anatomical_name_and_a_direction():
    features = {*FEATURE_SETS["all"], *FEATURE_SETS["hemispheres"]}
    assert len({region_of(name).name for name in features}) == len(features)
    assert region_of("volume_Left-Hippocampus") == ("Hippocampus", "left", "volume", "left hippocampus")
    assert region_of("thickness_rh_entorhinal").name == "right entorhinal cortex thickness"
    assert region_of("age") is None
    for name in features:
        assert disease_direction(name) == (1 if "ventricle" in region_of(name).name else -1)


SHEET = "subject,label,AGE_AT_SCAN,Gender,SITE_ID\na,CN,70.5,male,01\nb,CN,90+,F,2\nc,AD,-999,Female,1\nd,AD,60,,2\n"


def test_age_sex_and_site_are_found_and_never_cost_a_scan(tmp_path):
    keys = saved(tmp_path, brain_table(list("abcd")), SHEET)
    cohort = load(keys)
    assert cohort.covariates.fillna(0).to_dict("list") == {
        "age": [70.5, 0, 0, 60], "sex": ["M", "F", "F", ""], "site": ["1", "2", "1", "2"],
    }  # fmt: skip
    assert cohort.recipe["default_covariates"] == ["age", "sex", "site"]
    assert set(qc_of(cohort).values()) == {"ok: "}
    bare = load_cases([keys["path"]], recipe_of(cohort), {})
    assert bare.covariates["age"].isna().all() and set(bare.covariates["site"]) == {""} and len(bare.samples) == 4
    assert load(keys | {"where": {"Gender": ["female"]}}).covariates["sex"].tolist() == ["F"]


@pytest.mark.parametrize("named", [[], ["Gender"]])
def test_named_covariates_replace_them(tmp_path, named):
    cohort = load(saved(tmp_path, brain_table(list("abcd")), SHEET, covariates=named))
    assert list(cohort.covariates) == named and cohort.recipe["default_covariates"] == []


@pytest.mark.parametrize(("ages", "used"), [([30, 40, 50], True), ([100, 480, 600], False), (["20-25"] * 3, False)])
def test_an_age_in_the_table_is_used_if_it_is_in_years(tmp_path, ages, used):
    cohort = load(saved(tmp_path, brain_table(list("abc")).assign(Age=ages)))
    assert list(cohort.covariates) == ["age"] * used
    assert any("No adjustment is made for age" in note for note in cohort.notes) != used


def test_adni4_gets_its_ages_from_the_dates_of_birth(tmp_path):
    dxsum = "PTID,VISCODE,EXAMDATE,DX,SITEID\n002_S_7001,4_sc,2023-02-15,CN,7\n002_S_7001,4_m12,2024-08-15,CN,7\n"
    keys = saved(tmp_path, brain_table(["002_S_7001_4_m12", "002_S_7001_4_sc"]), dxsum)
    (tmp_path / "PTDEMOG.csv").write_text("PTID,VISCODE,PTGENDER,PTDOB\n002_S_7001,4_sc,2,02/1950\n")
    covariates = load(keys | {"labels": [keys["labels"], str(tmp_path / "PTDEMOG.csv")]}).covariates
    assert covariates.round(1).to_dict("list") == {"age": [74.5, 73.0], "sex": ["F", "F"], "site": ["2", "2"]}


def test_a_cohort_is_adjusted_for_the_field_strengths_that_it_mixes(tmp_path):
    cohort = load(saved(tmp_path, brain_table(["a", "b"]).assign(FIELD_STRENGTH=["1.5T", "3T"])))
    assert cohort.covariates.to_dict("list") == {"processing": ["7.x, 1.5 T", "7.x, 3 T"]}


@pytest.mark.parametrize(
    "visits",
    [
        {"002_S_0295_4_init": "4", "002_S_0295_bl": "1", "002_S_0295_m108": "3", "002_S_0295_m12": "2"},
        {"sub-1_ses-10": "2", "sub-1_ses-9": "1"},
        {"sub-1_ses-post": "2", "sub-1_ses-pre": "1"},
        {"OAS30001_MR_d0129": "1", "OAS30001_MR_d0757": "2"},
        {"sub-1_ses-a_2021-03-01": "2", "sub-1_ses-b_2020-03-01": "1"},
        {"002_S_0295_m24": "", "002_S_0295_y1": ""},
        {"sub-1_ses-a": "", "sub-1_ses-b": ""},
    ],
)
def test_visits_are_ordered_by_their_names(tmp_path, visits):
    samples = load(saved(tmp_path, brain_table(list(visits)))).samples
    assert dict(zip(samples["sample"], samples["visit"], strict=True)) == visits


@pytest.mark.parametrize(
    ("column", "cells", "shown"),
    [("date", ("2021-03-01", "2020-03-01"), "2021-03-01"), ("visit", ("v2", "v1"), "v2"), ("age", (71, 70), "")],
)
def test_visits_are_ordered_by_the_sheet(tmp_path, column, cells, shown):
    sheet = f"subject,patient,{column}\na,P1,{cells[0]}\nb,P1,{cells[1]}\n"
    samples = load(saved(tmp_path, brain_table(["a", "b"]), sheet)).samples
    assert samples["visit"].tolist() == ["2", "1"] and samples["visit_name"][0] == shown
