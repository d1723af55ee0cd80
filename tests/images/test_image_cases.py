import pandas as pd
import pytest
from image_helpers import dataset, load, load_cases, reason, save, statuses, truncate

from dkrlvoc.datasets.images.features.stain import FEATURE_NAMES
from dkrlvoc.errors import InputError

CASE = "SOB_B_F-14-9133AB-400-001"


def recipe(**keys):
    return {"feature_set": "stain", "feature_names": FEATURE_NAMES, "covariates": {}} | keys


def test_cases_get_the_training_features_in_the_models_order(tmp_path):
    path = save(tmp_path / f"{CASE}.png")
    trained, columns = load(dataset("breakhis", tmp_path)), FEATURE_NAMES[::-2]
    cases = load_cases([path, tmp_path], recipe(feature_names=columns) | trained.recipe)
    pd.testing.assert_frame_equal(cases.features["stain"], trained.features["stain"][columns], check_exact=True)
    assert cases.samples[["sample", "label", "group"]].to_numpy().tolist() == [[CASE, "FA", "9133"]]


def test_other_names_are_scored_with_a_warning_and_damage_is_excluded(tmp_path):
    save(tmp_path / "biopsy.jpg")
    truncate(save(tmp_path / "cut.png"))
    (tmp_path / "notes.txt").touch()
    cases = load_cases([tmp_path], recipe(magnification=400))
    assert statuses(cases) == {"biopsy.jpg": "warning", "cut.png": "excluded", "notes.txt": "unused"}
    assert "magnification is unknown" in reason(cases, "biopsy.jpg")


def test_only_damaged_cases_give_an_empty_cohort(tmp_path):
    cases = load_cases([truncate(save(tmp_path / "cut.png"))], recipe())
    assert cases.features["stain"].shape == (0, len(FEATURE_NAMES))


def test_files_of_one_name_stay_apart(tmp_path):
    paths = [save(tmp_path / folder / "1.png", seed) for seed, folder in enumerate("ab")]
    assert list(load_cases(paths, recipe()).samples["sample"]) == [path.as_posix() for path in paths]


def test_a_sheet_gives_patients_and_covariates_of_the_models_types(tmp_path):
    paths = [save(tmp_path / f"{name}.png", seed) for seed, name in enumerate("abc")]
    (sheet := tmp_path / "cases.csv").write_text("scan,person,age,site\na,p,50,1\nb.png,p,51,2\n")
    model = recipe(id="scan", group="person", covariates={"age": "number", "site": "text"})
    cases = load_cases(paths, model, labels=str(sheet))
    assert list(cases.samples["group"]) == ["p", "p", "c.png"]
    pd.testing.assert_frame_equal(cases.covariates, pd.DataFrame({"age": [50, 51, None], "site": ["1", "2", ""]}))
    assert statuses(cases)["c.png"] == "warning"


@pytest.mark.parametrize(
    "name, keys, message",
    [
        (f"{CASE}.png", {"magnification": 100}, f"{CASE}.png has the magnification 400X.*trained at 100X"),
        (f"{CASE}.png", {"feature_names": ["retired"]}, "needs the feature retired"),
        (f"{CASE}.png", {"covariates": {"age": "number"}}, "adjusts for age.*--sheet"),
        ("absent.png", {}, "absent.png does not exist"),
        ("table.csv", {}, "table.csv: no image found"),
    ],
)
def test_unfit_cases_are_refused_by_name(tmp_path, name, keys, message):
    save(tmp_path / f"{CASE}.png")
    (tmp_path / "table.csv").touch()
    with pytest.raises(InputError, match=message):
        load_cases([tmp_path / name], recipe(magnification=400) | keys)
