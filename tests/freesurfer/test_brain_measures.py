import made_up
import pandas as pd
import pytest
from brain_files import brain_table, edit, load, load_cases, qc_of, recipe_of, saved, spec_of

from dkrlvoc import adapt, predict
from dkrlvoc.datasets.freesurfer.kind import FreeSurfer

TIV = "EstimatedTotalIntraCranialVol"
PEOPLE = [f"p{number:02d}" for number in range(12)]


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    return recipe_of(load(saved(tmp_path_factory.mktemp("training"), brain_table(PEOPLE))))


def cases_of(folder, table, recipe):
    cases = load_cases([saved(folder, table)["path"]], recipe, {})
    return cases, cases.qc.set_index("sample")["doubted"]


def test_values_that_cannot_be_compared_get_no_plain_verdict(tmp_path, recipe):
    thickness = brain_table(["a"]).filter(like="thickness").columns
    volumes = brain_table(["a"]).columns.difference(thickness)
    changes = {
        "unchanged": (thickness, 1, "ok: ", False),
        "atrophic": (thickness, 0.8, "ok: ", False),
        "thick": (thickness, 1.2, "warning: its whole cortex is 1.2", True),
        "cm": (thickness, 0.1, "excluded: its thicknesses are not in mm", False),
        "left in cm": (thickness[:34], 0.1, "excluded: its thicknesses are not in mm", False),
        "ml": (volumes, 0.001, "excluded: its volumes are not in mm³", False),
        "ml but the head": (volumes.drop(TIV), 0.001, "excluded: its volumes are not in mm³", False),
        "head in ml": ([TIV], 0.001, "excluded: its TIV of", False),
        "large head": ([TIV], 1.4, "warning: doubtful TIV", False),
        "small head": ([TIV], 0.75, "warning: doubtful TIV", True),
    }
    table = brain_table(list(changes), seed=1)
    for name, (columns, factor, _, _) in changes.items():
        table.loc[name, columns] *= factor
    cases, doubted = cases_of(tmp_path, table, recipe)
    for name, (_, _, start, in_doubt) in changes.items():
        assert qc_of(cases)[name].startswith(start) and doubted[name] == in_doubt, name


def test_a_head_far_too_large_needs_no_cohort_to_show(tmp_path):
    table = brain_table(["a"])
    table[TIV] *= 1.4
    assert "the brain fills only" in qc_of(load(saved(tmp_path, table)))["a"]


def test_version_8s_csf_is_never_compared_with_an_earlier_one(tmp_path, recipe):
    table = brain_table(["new", "old"])
    table.loc["new", "CSF"] = 600_000
    cases, doubted = cases_of(tmp_path, table, recipe)
    assert cases.features["all"]["volume_CSF"].isna().tolist() == [True, False]
    assert doubted.tolist() == [True, False] and "FreeSurfer 8.x" in qc_of(cases)["new"]
    assert "TIV" not in qc_of(cases)["new"]

    mixed = load(saved(tmp_path, table))
    assert "volume_CSF" not in mixed.features["all"] and any("CSF is left out" in note for note in mixed.notes)
    of_version_8 = recipe_of(load(saved(tmp_path, table[:1])))
    cases, doubted = cases_of(tmp_path, table, of_version_8)
    assert cases.features["all"]["volume_CSF"].isna().tolist() == doubted.tolist() == [False, True]


def test_old_totals_of_small_voxels_are_warned_of(tmp_path):
    keys = spec_of(tmp_path, ["fixed", "plain", "small"])
    old = "cvs_version $Id: mri_segstats.c,v 1.121 2016\n# VoxelVolume_mm3 "
    for name, rest in {"fixed": "0.343\n# BrainVolStatsFixed see", "plain": "1", "small": "0.343"}.items():
        edit(tmp_path / f"subjects/{name}/stats/aseg.stats", "cvs_version 7.4.1", old + rest)
    qc = qc_of(load(keys))
    assert qc["fixed"] == qc["plain"] == "ok: " and "predate" in qc["small"]


UCSF = "RID,VISCODE,IMAGEUID,FIELD_STRENGTH,STATUS,OVERALLQC,TEMPQC,HIPPOQC,ST10CV,ST29SV,ST88SV,ST24TA,ST83TA\n"


def ucsf_row(rid, tesla="3T", ratings="complete,Pass,Pass,Pass", hippocampus=3500):
    return f"{rid},sc,{1000 + rid},{tesla},{ratings},1500000,{hippocampus},4000,3.1,3.2\n"


def test_ucsfs_ratings(tmp_path):
    ratings = ["complete,Pass,Pass,Pass", "partial,,,", "complete,Pass,Pass,Fail", "complete,Partial,Fail,Pass"]
    (tmp_path / "ucsf.csv").write_text(UCSF + "".join(ucsf_row(rid, ratings=r) for rid, r in enumerate(ratings, 1)))
    qc = list(qc_of(load({"path": str(tmp_path)})).values())
    assert [line[:20] for line in qc] == [
        "ok: ",
        "warning: STATUS is p",
        "excluded: HIPPOQC is",
        "excluded: TEMPQC is ",
    ]
    thickness = load({"path": str(tmp_path), "features": ["thickness"]})
    assert thickness.qc["status"].tolist() == ["ok", "warning", "ok", "excluded"]


def test_ucsfs_versions_and_field_strengths(tmp_path):
    (tmp_path / "UCSFFSX_11_02_15.csv").write_text(UCSF + ucsf_row(1, "1.5T") + ucsf_row(2, hippocampus=3100))
    (tmp_path / "UCSFFSX6_01Jan2025.csv").write_text(UCSF + ucsf_row(2) + ucsf_row(3) + ucsf_row(4, "2.89"))
    (tmp_path / "dx.csv").write_text("RID,DX\n1,AD\n2,CN\n3,CN\n4,CN\n")
    cohort = load({"path": str(tmp_path), "labels": str(tmp_path / "dx.csv")})
    assert cohort.features["all"]["volume_Hippocampus"].tolist() == [0.005] * 4
    assert (cohort.recipe["versions"], cohort.recipe["field_strengths"]) == (["4.3", "6.0"], ["1.5 T", "3 T"])
    assert sum("goes with the label" in note for note in cohort.notes) == 2
    recipe = recipe_of(load({"path": str(tmp_path / "UCSFFSX6_01Jan2025.csv")}))
    (tmp_path / "new.csv").write_text(UCSF + ucsf_row(7, "1.5T") + ucsf_row(8))
    assert load_cases([tmp_path / "new.csv"], recipe, {}).qc["doubted"].tolist() == [True, False]


def synthseg_name(name):
    words = name.replace("Inf-Lat-Vent", "inferior lateral ventricle").replace("-", " ").lower()
    return "total intracranial" if name == TIV else words


def clinica_name(name):
    if name.endswith("thickness"):
        return f"t1-freesurfer_atlas-desikan_ROI-{name}"
    short = name if name == TIV else name.removesuffix("Vol")
    return f"t1-freesurfer_segmentation-volumes_ROI-{short}_volume"


def oasis_name(name):
    return "ICV" if name == TIV else name if name.endswith("thickness") else f"{name} VOLUME"


@pytest.mark.parametrize("rename", [synthseg_name, clinica_name, oasis_name])
def test_other_programs_names_give_the_same_features(tmp_path, rename):
    table = brain_table(["a", "b"])
    expected = load(saved(tmp_path, table)).features["all"]
    cohort = load(saved(tmp_path, table.rename(columns=rename)))
    assert cohort.features["all"].equals(expected)
    description = FreeSurfer(path="").facts(cohort).description
    assert ("with SynthSeg" in description) == (rename is synthseg_name) == ("FreeSurfer" not in description)


def test_oasis_3s_table_names_its_scans_beside_its_subjects(tmp_path):
    table = brain_table(["OAS30001_Freesurfer53_d0129", "OAS30001_Freesurfer53_d0757"]).rename_axis("FS_FSDATA ID")
    cohort = load(saved(tmp_path, table.assign(Session=["CENTRAL_E1", "CENTRAL_E2"], Subject="OAS30001")))
    assert cohort.samples[["sample", "group"]].to_numpy().tolist() == [[name, "OAS30001"] for name in table.index]


def test_clinicas_regional_measures(tmp_path):
    table = brain_table(["sub-1_ses-M000", "sub-1_ses-M012"])
    expected = load(saved(tmp_path, table)).features["all"]
    for name, row in table.iterrows():
        folder = tmp_path / "caps/subjects" / name.replace("_", "/") / "t1/freesurfer_cross_sectional/regional_measures"
        folder.mkdir(parents=True)
        thickness = row.filter(like="thickness")
        parcels = pd.concat(
            [thickness.rename(lambda part: part.removesuffix("_thickness")), pd.Series({"Cortex": 2.5})]
        )
        files = {
            "segmentationVolumes": row.drop(thickness.index).rename({"CortexVol": "Cortex"}),
            "parcellation-desikan_thickness": parcels,
            "parcellation-desikan_area": parcels * 1000,
        }
        for ending, values in files.items():
            values.rename_axis("label_name").rename("label_value").to_csv(folder / f"{name}_{ending}.tsv", sep="\t")
    cohort = load({"path": str(tmp_path / "caps")})
    assert cohort.features["all"].equals(expected) and cohort.samples["group"].tolist() == ["sub-1"] * 2
    assert load({"path": str(folder)}).features["all"].iloc[0].equals(expected.iloc[1])


def test_version_8_is_scored_without_its_csf_and_calibrated_once_adapted(tmp_path):
    def table_of(prefix, count, csf=1):
        table = brain_table([f"{prefix}{number}" for number in range(count)], seed=count)
        table["CSF"] *= csf
        return saved(tmp_path, table, name=f"{prefix}.csv")["path"]

    spec = made_up.spec_of({"kind": "freesurfer", "path": table_of("old", 40), "features": ["subcortical"]})
    model = made_up.model_of(made_up.read_study(spec), spec, "deviation")
    cases = table_of("case", 30, csf=200)
    before, after = predict(model, cases), predict(adapt(model, table_of("local", 20, csf=200)), cases)
    assert not before["calibrated"].any() and after["calibrated"].all()
    assert before["flagged"].sum() <= 8 and after["flagged"].sum() <= 8


@pytest.mark.parametrize("features", ["subcortical", "hemispheres"])
def test_a_code_for_missing_in_a_new_scan_costs_only_that_scan(tmp_path, features):
    spec = made_up.spec_of({"kind": "freesurfer", **saved(tmp_path, brain_table(PEOPLE))})
    recipe = recipe_of(made_up.read_study(spec).cohort, features)
    table = brain_table(list("abc"), seed=1)
    table.loc["a", "Left-Hippocampus"], table.loc["b", "Left-Putamen"] = 9999, 999
    table.loc["c", "Left-Hippocampus"] = 1200
    path = saved(tmp_path, table, name="new.csv")["path"]
    qc = load_cases([path], recipe, {}).qc
    assert (qc["status"] == "excluded").tolist() == [True, True, False]
    assert qc["reason"][0].startswith("9999 in column 'Left-Hippocampus' looks like a code")
    assert len(load_cases([path], recipe, {"missing_values": []}).samples) == 3
