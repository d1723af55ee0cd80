import re
import shutil

import numpy as np
import pandas as pd
import pytest
from brain_files import load, qc_of

from dkrlvoc.datasets.freesurfer.morphometry import FEATURE_SETS
from dkrlvoc.datasets.freesurfer.picture import segmentation_slice
from dkrlvoc.datasets.freesurfer.regions import MEASURES, measure_named


@pytest.fixture
def brains(real_data):
    return real_data / "freesurfer"


def test_names_are_those_of_the_published_matrix(real_data):
    published = pd.read_csv(real_data / "published_splits/alzheimer.csv", nrows=1).columns
    assert sorted(FEATURE_SETS["all"]) == sorted(published.drop(["label", "split"]))


def test_a_cohort_gives_all_five_sets(brains):
    cohort = load({"path": str(brains / "cohort_v7.4"), "labels": str(brains / "cohort_v7.4_labels.csv")})
    assert [table.shape for table in cohort.features.values()] == [(50, 91), (50, 34), (50, 23), (50, 34), (50, 171)]
    assert cohort.notes == []


def test_a_run_agrees_with_its_rows_in_group_tables(brains):
    tables = load({"path": str(brains / "tables_aomic")})
    run = load({"path": str(brains / "versions/sub-0001")})
    assert len(tables.samples) == 226 and set(tables.samples["sample"][:1]) == {"sub-0001"}
    np.testing.assert_allclose(run.features["all"].iloc[0], tables.features["all"].iloc[0], rtol=1e-9)


def test_versions_and_fastsurfer(brains):
    cohort = load({"path": str(brains / "versions")})
    assert cohort.recipe["versions"] == ["5.3", "6.0", "7.0", "7.2"]
    assert cohort.features["all"].shape == (4, 91) and "no stats/aseg.stats" in qc_of(cohort)["fabian"]
    fast = load({"path": str(brains / "fastsurfer")})
    assert fast.features["all"].shape == (1, 85) and fast.recipe["atlas"] == "DKT"


def test_abide_and_enigma(brains):
    labels = str(brains / "tables_abide/Phenotypic_V1_0b_preprocessed1.csv")
    abide = load({"path": str(brains / "tables_abide"), "labels": labels})
    assert list(abide.features) == ["all", "thickness", "subcortical", "hemispheres"]
    assert len(qc_of(abide)) == len(pd.read_csv(labels))
    assert abide.qc["reason"].str.contains("impossible TIV of 12,160").sum() == 1
    assert abide.qc["reason"].str.contains("zero thickness").sum() == 8
    enigma = load({"path": str(brains / "tables_enigma")})
    assert enigma.features["all"].shape == (976, 42)


def test_adni_codes_mean_what_adni_says(brains):
    def letters(name):
        return re.sub(r"[^a-z0-9]", "", name.lower())

    short = {"CorpusCallosum": "CC", "Third": "3rd", "Fourth": "4th", "WM": "WhiteMatter", "Icv": "eTIV"}
    short |= {"InferiorLateralVentricle": "InfLatVent"}
    checked = set()
    for code, description in pd.read_csv(brains / "adni_st_codes.tsv", sep="\t").to_numpy():
        if (measure := measure_named(code)) in MEASURES:
            region = description.split()[-1]
            for word, abbreviation in short.items():
                region = region.replace(word, abbreviation)
            if code.endswith("TA"):
                region = region.replace("Left", "lh").replace("Right", "rh") + "thickness"
            assert letters(region) == letters(measure)
            checked.add(measure)
    assert len(checked) == 68 + 33 + 1


def test_segmentations_stand_in_for_stats_but_never_beside_them(brains, tmp_path):
    bert = brains / "versions/bert"
    for name in ("bare", "cut"):
        shutil.copytree(bert, tmp_path / name, ignore=shutil.ignore_patterns("stats"), copy_function=shutil.copyfile)
    (tmp_path / "cut/mri/aseg.mgz").write_bytes((bert / "mri/aseg.mgz").read_bytes()[:100_000])
    cohort = load({"path": str(tmp_path)})
    assert qc_of(cohort)["cut"] == "excluded: mri/aseg.mgz is cut off or damaged"
    counted, reported = cohort.features["all"].iloc[0], load({"path": str(bert)}).features["all"].iloc[0]
    thickness = FEATURE_SETS["thickness"]
    np.testing.assert_allclose(counted[thickness], reported[thickness], atol=0.0011)
    np.testing.assert_allclose(counted, reported, rtol=0.25)
    assert counted["volume_Cerebral-White-Matter"] == pytest.approx(reported["volume_Cerebral-White-Matter"], rel=1e-4)
    assert "never mixed" in qc_of(load({"path": [str(tmp_path), str(bert)]}))["bare"]


def test_slice_shows_both_hippocampi_below_the_middle(brains):
    picture = segmentation_slice(brains / "versions/sub-0001")
    rows, columns = np.nonzero((picture == (255, 214, 0)).all(axis=2))
    assert picture.dtype == np.uint8
    assert rows.min() > picture.shape[0] / 2 and columns.min() < picture.shape[1] / 2 < columns.max()
