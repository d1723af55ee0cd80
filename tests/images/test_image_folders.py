import os
import sys
import unicodedata

import pandas as pd
import pytest
from image_helpers import dataset, load, picture, reason, save, statuses, survey
from PIL import Image

from dkrlvoc.errors import InputError


@pytest.fixture
def folder(tmp_path):
    for seed, name in enumerate(["healthy/007.png", "healthy/1.png", "sick/1.png", "sick/=é 'b'.TIF"]):
        save(tmp_path / "images" / name, seed)
    return tmp_path / "images"


def with_sheet(folder, text, **keys):
    (sheet := folder.parent / "sheet.csv").write_text(text, encoding="utf-8")
    return dataset("images", folder, labels=str(sheet), **keys)


def test_subfolders_are_labels(folder):
    save(folder / "stray.png", 7)
    save(folder / ".ipynb_checkpoints" / "1.png", 8)
    cohort = load(dataset("images", folder, label_map={"sick": "tumour"}))
    assert list(cohort.samples["label"]) == ["healthy", "healthy", "tumour", "tumour"]
    assert list(cohort.samples["group"]) == list(cohort.samples["sample"])
    assert statuses(cohort)["stray.png"] == statuses(cohort)[".ipynb_checkpoints/1.png"] == "unused"
    assert "its own patient" in cohort.notes[0]


def test_a_flat_folder_is_all_targets(folder):
    assert survey(dataset("images", folder / "healthy")).labels == {"target": 2}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_name_that_is_no_text_is_refused_at_once(folder):
    save(folder / os.fsdecode(b"caf\xe9.png"))
    with pytest.raises(InputError, match=r"caf.*not UTF-8"):
        survey(dataset("images", folder))


def test_copies_count_once_and_twins_are_named(folder):
    save(folder / "healthy" / "backup" / "007.png", 0)
    save(folder / "healthy" / "again.bmp", 1)
    cohort = load(dataset("images", folder))
    assert statuses(cohort)["healthy/backup/007.png"] == "unused"
    assert reason(cohort, "healthy/1.png") == "equal in pixels to healthy/again.bmp"
    assert reason(cohort, "healthy/again.bmp") == "equal in pixels to healthy/1.png"


def test_mixed_sizes_are_noted(folder):
    Image.fromarray(picture(0, 80, 112)).save(folder / "sick" / "large.png")
    assert "range from 56 × 40 to 112 × 80 pixels" in load(dataset("images", folder)).notes[0]


@pytest.mark.parametrize(
    "written, meant",
    [
        ("007", "healthy/007.png"),
        (" 007.PNG", "healthy/007.png"),
        ("sick/1", "sick/1.png"),
        (".\\sick\\1.png", "sick/1.png"),
        ("images/sick/1.png", "sick/1.png"),
        ("images/../images/sick/1.png", "sick/1.png"),
        ("C:\\Users\\lab\\sick\\1.png", "sick/1.png"),
        (unicodedata.normalize("NFD", "=é 'b'"), "sick/=é 'b'.TIF"),
    ],
)
def test_ways_to_name_a_file(folder, written, meant):
    cohort = load(with_sheet(folder, f"file,label\n{written},x\n"))
    assert cohort.samples[["sample", "label"]].to_numpy().tolist() == [[meant, "x"]]


def test_a_sheet_gives_labels_patients_and_covariates(folder):
    text = "Scan;Dx;Person;Age;Site\n007;0;p1;41,5;A\nhealthy/1;0;P1;;a\nsick/1;1;p2;60;B\n"
    keys = {"id": "scan", "label": "dx", "group": "person", "covariates": ["age", "site"]}
    cohort = load(with_sheet(folder, text, label_map={0: "normal", 1: "tumour"}, **keys))
    assert list(cohort.samples["label"]) == ["normal", "normal", "tumour"]
    assert list(cohort.samples["group"]) == ["p1", "p1", "p2"]
    pd.testing.assert_frame_equal(cohort.covariates, pd.DataFrame({"age": [41.5, None, 60], "site": ["A", "A", "B"]}))
    assert cohort.notes == []


def test_a_sheet_of_patients_leaves_the_labels_to_the_subfolders(folder):
    cohort = load(with_sheet(folder, "file,patient\n007,a\nsick/1,b\n"))
    assert cohort.samples[["label", "group"]].to_numpy().tolist() == [["healthy", "a"], ["sick", "b"]]


@pytest.mark.parametrize(
    "rows, sample, status, expected",
    [
        ("7,x,b", "7", "excluded", "no image of this name"),
        ("other/1.png,x,b", "other/1.png", "excluded", "no image of this name"),
        ("1.png,x,b", "healthy/1.png", "excluded", "different pictures"),
        ("1.png,x,b\nsick/1.png,x,b", "healthy/1.png", "excluded", "different pictures"),
        ("sick/1,x,b\nsick/1.png,y,b", "sick/1.png", "excluded", "disagree"),
        ("sick/1,x,b\nsick/1,x,b", "sick/1", "unused", "line 3"),
        ("sick/1,,b", "sick/1.png", "unused", "no label"),
        ("sick/1,x,", "sick/1.png", "excluded", "no patient"),
        ("sick/1,x,b", "healthy/1.png", "unused", "not in"),
    ],
)
def test_doubtful_rows_are_accounted_for(folder, rows, sample, status, expected):
    cohort = load(with_sheet(folder, f"file,label,patient\n007,x,a\n{rows}\n"))
    assert statuses(cohort)[sample] == status
    assert expected in reason(cohort, sample)
    assert statuses(cohort)["healthy/007.png"] == "ok"


@pytest.mark.parametrize(
    "text, keys, message",
    [
        ("scan,label\n007,x\n", {}, "name it in `id`"),
        ("file,diagnosis\n007,x\nsick/1,y\n", {}, "Set `label: diagnosis`"),
        ("file,label\n007,\n", {}, "gives no image a label"),
        ("file,label\nabsent,x\n", {}, "the data have 'healthy/007.png'"),
        ("file,label,person\n007,x,a\n", {"group": "persn"}, "`group`.*Did you mean 'person'"),
        ("file,label\n007,x\n", {"covariates": ["age"]}, "no column 'age'"),
        ("", {"labels": None, "group": "patient"}, "`group` refers to a sample sheet"),
    ],
)
def test_the_survey_refuses_a_wrong_sheet(folder, text, keys, message):
    with pytest.raises(InputError, match=message):
        survey(with_sheet(folder, text) | keys)


def test_train_and_test_folders_are_no_labels(tmp_path):
    for seed, name in enumerate(["Train/normal/a.png", "fold1/test/normal/b.png", "val/testis/c.png", "testis/d.png"]):
        save(tmp_path / name, seed)
    assert survey(dataset("images", tmp_path)).labels == {"normal": 2, "testis": 2}


def test_a_path_one_folder_too_high_is_pointed_out(folder):
    assert "one subfolder" in load(dataset("images", folder.parent)).notes[0]
    assert "one subfolder" not in " ".join(load(dataset("images", folder)).notes)


def test_a_missing_covariate_is_a_warning(folder):
    sheet = "file,age\nhealthy/007,50\nhealthy/1,\n"
    cohort = load(with_sheet(folder, sheet, covariates=["age"]))
    assert statuses(cohort)["healthy/007.png"] == "ok"
    assert reason(cohort, "healthy/1.png") == "its age is missing"
