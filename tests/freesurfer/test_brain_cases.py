import json
from pathlib import Path

import pandas as pd
import pytest
from brain_files import as_fastsurfer, drop_rows, edit, group_tables, load, load_cases, qc_of, spec_of, write_tables

from dkrlvoc.errors import InputError


@pytest.fixture
def trained(tmp_path):
    cohort = load(spec_of(tmp_path, list("abc"), "subject,label\na,CN\nb,CN\nc,AD\n"))
    features = cohort.features["all"].iloc[:, ::-1]
    recipe = json.loads(json.dumps(cohort.recipe)) | {"feature_set": "all", "feature_names": list(features)}
    return tmp_path / "subjects", recipe | {"covariates": {}}, features


def test_subjects_folders_and_tables_give_the_training_features(tmp_path, trained):
    subjects, recipe, features = trained
    tables = Path(write_tables(tmp_path / "tables", group_tables(subjects)))
    for paths in ([subjects], list(subjects.iterdir()), [tables], list(tables.iterdir())):
        cases = load_cases(paths, recipe, {})
        pd.testing.assert_frame_equal(cases.features["all"], features)
        assert set(cases.samples["label"]) == {""} and set(cases.qc["status"]) == {"ok"}


def test_damage_excludes_and_another_version_warns(trained):
    subjects, recipe, _ = trained
    (subjects / "a/stats/aseg.stats").write_text("# Title")
    for file in (subjects / "b/stats").iterdir():
        edit(file, "7.4.1", "8.1.0")
    qc = qc_of(load_cases([subjects], recipe, {}))
    assert qc["a"].startswith("excluded") and qc["b"].startswith("warning: processed with FreeSurfer 8.1")
    assert load_cases([subjects / "a"], recipe, {}).features["all"].shape == (0, 91)


def test_another_atlas_or_source_and_a_missing_feature_are_refused(trained):
    subjects, recipe, _ = trained
    as_fastsurfer(subjects / "a")
    with pytest.raises(InputError, match=r"DKT atlas.*Desikan"):
        load_cases([subjects / "a"], recipe, {})
    volumes = recipe | {"feature_names": ["volume_Hippocampus"]}
    assert len(load_cases([subjects / "a"], volumes, {}).samples) == 1
    with pytest.raises(InputError, match=r"only stats files.*trained on segmentations"):
        load_cases([subjects / "b"], recipe | {"origin": "segmentations"}, {})
    drop_rows(subjects / "c/stats/aseg.stats", "Amygdala")
    with pytest.raises(InputError, match="volume_Amygdala"):
        load_cases([subjects / "c"], recipe, {})


def test_covariates_come_from_the_sheet(tmp_path, trained):
    subjects, recipe, _ = trained
    recipe["covariates"] = {"age": "number", "site": "text"}
    with pytest.raises(InputError, match=r"'age'.*--sheet"):
        load_cases([subjects], recipe, {})
    (tmp_path / "new.csv").write_text("subject,age,site\nb,71,2\na,60,1\n")
    cases = load_cases([subjects], recipe, {"labels": str(tmp_path / "new.csv")})
    assert cases.covariates.fillna(0).to_dict("list") == {"age": [60, 71, 0], "site": ["1", "2", ""]}
    assert qc_of(cases)["c"].startswith("warning: has no row")
