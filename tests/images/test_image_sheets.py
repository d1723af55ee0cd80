"""Sheets whose rows are slides or patients, several sheets, and the sheets of new cases."""

import pytest
from image_helpers import dataset, load, load_cases, reason, save, statuses

from dkrlvoc.datasets.images.features.stain import FEATURE_NAMES
from dkrlvoc.errors import InputError

RECIPE = {"feature_set": "stain", "feature_names": FEATURE_NAMES, "covariates": {}}


@pytest.fixture
def study(tmp_path):
    """Writes two numbered tiles into each folder, and the sheets."""

    def write(folders, *sheets, **keys):
        for number, folder in enumerate(folders):
            for tile in (1, 2):
                save(tmp_path / "tiles" / folder / f"{tile}.png", 10 * number + tile)
        for number, text in enumerate(sheets):
            (tmp_path / f"{number}.csv").write_text(text)
        return dataset("images", tmp_path / "tiles", labels=sorted(map(str, tmp_path.glob("*.csv"))), **keys)

    return write


def by_folder(cohort, *columns):
    return cohort.samples[list(columns)].to_numpy().tolist()[::2]


@pytest.mark.parametrize(
    "folders, slides",
    [
        (["s1", "s10"], ["s1", "S10"]),
        (["1", "2"], ["1", "2"]),
        (["train/s1/20x", "val/s2/20x"], ["s1", "s2"]),
        (["s1_files", "s2.svs"], ["/scans/s1.svs", "s2"]),
        (["a/s1", "b/s1"], ["a/s1", "b/s1"]),
    ],
)
def test_a_row_that_names_a_folder_labels_its_tiles(study, folders, slides):
    cohort = load(study(folders, f"case_id,slide_id,label\nP1,{slides[0]},normal\nP2,{slides[1]},tumour\n"))
    assert by_folder(cohort, "label", "group", "slide") == [["normal", "P1", slides[0]], ["tumour", "P2", slides[1]]]
    assert list(cohort.qc["status"]) == ["ok"] * 4


def test_without_patients_a_slides_tiles_stay_together(study):
    cohort = load(study(["s1", "s2"], "slide,label\ns1,normal\ns2,normal\ns3,tumour\n"))
    assert list(cohort.samples["group"]) == ["s1", "s1", "s2", "s2"]
    assert cohort.notes[0].startswith("Each slide's folder counts as its own patient")
    assert (statuses(cohort)["s3"], reason(cohort, "s3")) == ("excluded", "no folder of this name was found")


@pytest.mark.parametrize("folders, labels", [(["P1", "P2"], ["target"] * 2), (["ill/P1", "well/P2"], ["ill", "well"])])
def test_a_sheet_without_labels_gives_covariates(study, folders, labels):
    cohort = load(study(folders, "participant_id,age,sex,hand\nP1,40,0,left\nP2,50,1,right\n", covariates=["age"]))
    assert by_folder(cohort, "label", "group") == [[labels[0], "P1"], [labels[1], "P2"]]
    assert list(cohort.covariates["age"]) == [40, 40, 50, 50]


@pytest.mark.parametrize("classes", [(0, 1), ("Normal", "adenoma")])
def test_classes_under_another_name_are_not_overlooked(study, classes):
    with pytest.raises(InputError, match="Set `label: y`"):
        load(study(["s1", "s2"], "slide,y\ns1,{}\ns2,{}\n".format(*classes)))


def test_several_sheets_are_joined_by_patient_and_a_subgroup_is_chosen(study):
    people = "patient,age,site\np 1,40,A\nP2,70,B\nP3,80,A\nP9,75,A\n"
    slides = "slide,patient,label\ns1,P1,normal\ns2,P2,normal\ns3,P3,tumour\n"
    cohort = load(study(["s1", "s2", "s3"], people, slides, covariates=["site"], where={"age": [60, 100]}))
    assert by_folder(cohort, "label", "group") == [["normal", "P2"], ["tumour", "P3"]]
    assert cohort.covariates.to_dict("list") == {"site": ["B", "B", "A", "A"]}
    assert statuses(cohort)["s1/1.png"] == statuses(cohort)["P9"] == "unused"


def test_the_id_of_new_cases_is_honoured_and_a_sheet_must_match(study):
    spec = study(["s1", "s2"], "id,scan,patient,label\n71,s1/1.png,P1,a\n72,s2/1.png,P1,b\n")
    cases = load_cases([spec["path"]], RECIPE, labels=spec["labels"], id="scan")
    assert by_folder(cases, "group", "label") == [["P1", "a"], ["P1", "b"]]
    with pytest.raises(InputError, match="the column 'id' names none of the samples"):
        load_cases([spec["path"]], RECIPE, labels=spec["labels"])


def test_new_tiles_are_matched_by_the_folder_that_was_given(study):
    spec = study(["s1", "s2"], "slide,patient\ns1,P1\ns2,P2\n")
    assert list(load_cases([f"{spec['path']}/s2"], RECIPE, labels=spec["labels"]).samples["group"]) == ["P2", "P2"]


def test_the_folders_of_new_cases_are_labels_if_they_were_in_training(study):
    trained = load(study(["ill", "well"]))
    cases = load_cases([study(["monday"])["path"]], RECIPE | trained.recipe)
    assert by_folder(cases, "label") == [["ill"], [""], ["well"]]
