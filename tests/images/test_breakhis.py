import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from image_helpers import dataset, load, reason, save, statuses, survey, truncate

from dkrlvoc.datasets.images.files import breakhis_name, files_under
from dkrlvoc.datasets.registry import source_of
from dkrlvoc.demo.slides import write_slides
from dkrlvoc.errors import InputError

AN, AN_OTHER_SLIDE = "SOB_B_A-14-22549AB-400-001", "SOB_B_A-14-22549G-400-001"
DC, LC = "SOB_M_DC-14-13412-400-001", "SOB_M_LC-14-13412-400-001"


@pytest.fixture(scope="module")
def official(tmp_path_factory):
    write_slides(folder := tmp_path_factory.mktemp("slides"), patients_per_label=1, images_per_patient=2)
    return folder


@pytest.fixture
def small(tmp_path):
    for seed, name in enumerate([AN, AN_OTHER_SLIDE, DC]):
        save(tmp_path / "images" / f"{name}.png", seed)
    return dataset("breakhis", tmp_path / "images")


def test_synthetic_slides_are_seeded_marked_and_complete(official, tmp_path):
    write_slides(tmp_path, patients_per_label=1, images_per_patient=2)
    cohort = load(dataset("breakhis", official))
    pd.testing.assert_frame_equal(load(dataset("breakhis", tmp_path)).features["stain"], cohort.features["stain"])
    assert Counter(cohort.samples["label"]) == dict.fromkeys(["AN", "FA", "PT", "TA", "DC", "LC", "MC", "PC"], 2)
    assert "synthetic" in (official / "README.txt").read_text()
    nuclei = cohort.features["stain"]["hematoxylin_level1_amount_q81"]
    assert nuclei[8:].mean() > nuclei[:8].mean()


@pytest.mark.parametrize(
    "folders",
    [["BreaKHis_v1/BreaKHis_v1"], ["{side}/benign"], ["fold1/{side}/400X", "fold2/train/400X"], ["a", "b/c"]],
)
def test_every_layout_gives_the_same_cohort(official, tmp_path, folders):
    for number, path in enumerate(sorted(official.rglob("*.png"))):
        for folder in folders:
            (target := tmp_path / folder.format(side=["train", "test"][number % 2])).mkdir(parents=True, exist_ok=True)
            shutil.copy(path, target)
    cohort, expected = load(spec := dataset("breakhis", tmp_path)), load(dataset("breakhis", official))
    pd.testing.assert_frame_equal(cohort.samples.drop(columns="source"), expected.samples.drop(columns="source"))
    pd.testing.assert_frame_equal(cohort.features["stain"], expected.features["stain"], check_exact=True)
    assert Counter(cohort.qc["status"]) == Counter(ok=16, unused=16 * (len(folders) - 1))
    assert survey(spec).labels == Counter(cohort.samples["label"])


def test_links_are_followed_but_not_round_loops(tmp_path):
    save(tmp_path / "elsewhere" / "a.png")
    (root := tmp_path / "root").mkdir()
    for name, target in {"linked": "../elsewhere", "here": ".", "up": "..", "broken.png": "absent"}.items():
        (root / name).symlink_to(target)
    (tmp_path / "elsewhere" / "back").symlink_to(root)
    assert files_under(root) == [root / "broken.png", root / "linked" / "a.png"]


def test_slides_of_one_number_are_one_patient(small):
    samples = load(small | {"label_map": {"an": "benign"}}).samples
    assert samples[["sample", "label", "group", "slide"]].to_numpy().tolist() == [
        [AN, "benign", "22549", "22549AB"],
        [AN_OTHER_SLIDE, "benign", "22549", "22549G"],
        [DC, "DC", "13412", "13412"],
    ]


@pytest.mark.parametrize("magnification", [40, 100, 200, 400])
def test_other_files_are_unused(tmp_path, magnification):
    for each in (40, 100, 200, 400):
        save(tmp_path / f"SOB_M_PC-15-190EF-{each}-001.png", each)
    for name in ("notes.txt", f"._{AN}.png", "logo.png"):
        (tmp_path / name).touch()
    cohort = load(dataset("breakhis", tmp_path, magnification=magnification))
    assert list(cohort.samples["sample"]) == [f"SOB_M_PC-15-190EF-{magnification}-001"]
    assert Counter(cohort.qc["status"]) == {"ok": 1, "unused": 6}


def test_equal_pixels_under_two_labels_stay_in_with_a_warning(small):
    save(Path(small["path"], f"{LC}.png"), 2, compress_level=0)
    cohort = load(small)
    assert statuses(cohort) == {AN: "ok", AN_OTHER_SLIDE: "ok", DC: "warning", LC: "warning"}
    assert reason(cohort, DC) == f"equal in pixels to {LC}, which has another label, LC"
    assert cohort.notes[0].startswith("2 images are equal in pixels to another image, 2 of them")


def test_one_name_for_two_pictures_excludes_both(small):
    save(Path(small["path"], "more", f"{DC}.png"), 9)
    cohort = load(small)
    assert statuses(cohort)[DC] == statuses(cohort)[f"{DC} (2)"] == "excluded"
    assert "different pictures" in reason(cohort, DC)


def test_a_truncated_image_is_excluded_unless_a_copy_is_intact(small):
    save(Path(small["path"], "more", f"{AN}.png"))
    for name in (AN, DC):
        truncate(Path(small["path"], f"{name}.png"))
    cohort = load(small)
    assert statuses(cohort) == {AN: "ok", f"{AN} (2)": "unused", AN_OTHER_SLIDE: "ok", DC: "excluded"}
    assert list(cohort.qc.query("status == 'excluded'")["label"]) == ["DC"]
    assert np.isfinite(cohort.features["stain"].to_numpy()).all()


@pytest.mark.parametrize(
    "rows",
    [
        "patient,age\n22549,41\n777,50\n",
        "slide,age\nSOB_B_A_14-22549AB,41\n14-22549g,41\n777,50\n",
        f"file,age\n{AN}.png,41\n{AN_OTHER_SLIDE},41\n777,50\n",
    ],
)
def test_covariates_by_patient_slide_or_image(small, tmp_path, rows):
    (sheet := tmp_path / "ages.csv").write_text(rows)
    cohort = load(small | {"labels": str(sheet), "covariates": ["age"]})
    np.testing.assert_array_equal(cohort.covariates["age"], [41, 41, np.nan])
    assert statuses(cohort) == {AN: "ok", AN_OTHER_SLIDE: "ok", DC: "warning", "777": "unused"}


@pytest.mark.parametrize(
    "keys, message",
    [
        ({"path": "absent"}, "absent does not exist. Set `path`"),
        ({"path": __file__}, "is a file"),
        ({"path": str(Path(__file__).parent)}, "no image with a BreakHis name"),
        ({"magnification": 100}, "no image at 100X. Set `magnification` to one that it has: 400"),
        ({"covariates": ["age"]}, "needs `labels`"),
    ],
)
def test_the_survey_refuses_a_wrong_config(small, keys, message):
    with pytest.raises(InputError, match=message):
        survey(small | keys)


def test_the_official_names(real_data):
    lines = (real_data / "breakhis" / "dsfold1.txt").read_text().split()
    names = [breakhis_name(Path(line.split("|")[0])) for line in lines]
    assert len({name.sample for name in names}) == 7909
    at_400 = [name for name in names if name.magnification == 400]
    assert (len(at_400), len({name.patient for name in at_400})) == (1820, 70)
    assert Counter(name.label for name in at_400) == {
        "AN": 106, "FA": 237, "PT": 115, "TA": 130, "DC": 788, "LC": 137, "MC": 169, "PC": 138,
    }  # fmt: skip


def test_the_real_images(real_data):
    spec = dataset("breakhis", real_data / "breakhis")
    assert sum(survey(spec | {"magnification": 100}).labels.values()) == 172
    assert load(spec).features["stain"].shape == (7, 216)


@pytest.mark.parametrize("kind", ["breakhis", "images"])
def test_names_with_a_prefix_or_a_suffix_give_the_patient(tmp_path, kind):
    for seed, name in enumerate([AN, f"train_{AN}", f"{AN}_aug2", f"0_{DC}_png.rf.7c"]):
        save(tmp_path / f"{name}.png", seed)
    cohort = load(spec := dataset(kind, tmp_path))
    assert list(cohort.samples["group"]) == ["13412", "22549", "22549", "22549"]
    assert source_of(spec).facts(cohort).names_patients
