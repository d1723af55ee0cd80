"""Copies, pictures without tissue, and cases that are unlike the training images."""

import numpy as np
import pytest
import tifffile
from image_helpers import dataset, load, load_cases, reason, statuses, tissue, write
from PIL import Image, ImageDraw, ImageFilter

from dkrlvoc.config.settings import Sampling
from dkrlvoc.datasets.images.lookalikes import find_lookalikes
from dkrlvoc.datasets.images.measures import measure
from dkrlvoc.datasets.images.pixels import read_rgb
from dkrlvoc.datasets.images.quality import holds_tissue, is_mask, tissue_share
from dkrlvoc.datasets.registry import source_of
from dkrlvoc.datasets.study import describe, make_study


def glass(colour, side=64, noise=2):
    return np.random.default_rng(0).normal(colour, noise, (side, side, 3)).clip(0, 255).astype(np.uint8)


def mask(*colours):
    drawing = Image.new("RGB", (64, 64))
    for number, colour in enumerate(colours):
        ImageDraw.Draw(drawing).ellipse([4 + 18 * number, 10, 26 + 18 * number, 50], colour)
    return np.asarray(drawing)


def test_flipped_turned_and_resaved_copies_share_their_originals_patient(tmp_path):
    for seed in range(4):
        write(tmp_path / f"{seed}.png", tissue(seed, 64, 96))
    original = tissue(0, 64, 96)
    for turns in range(4):
        write(tmp_path / f"flip{turns}.png", np.rot90(original[::-1], turns))
    write(tmp_path / "turned.jpg", np.rot90(original), quality=85)
    write(tmp_path / "darker.png", (original * 0.8).astype(np.uint8))
    write(tmp_path / "same.bmp", tissue(1, 64, 96))
    cohort = load(spec := dataset("images", tmp_path))
    assert list(cohort.samples["group"]) == ["0.png", "1.png", "2.png", "3.png", *["0.png"] * 5, "1.png", "0.png"]
    assert list(cohort.samples["slide"]) == list(cohort.samples["group"])
    assert reason(cohort, "turned.jpg") == "a flipped, turned or resaved copy of 0.png"
    assert not source_of(spec).facts(cohort).names_patients


def test_a_copy_filed_under_another_patient_joins_the_two(tmp_path):
    for name, pixels in {"a": tissue(0), "b": tissue(0)[::-1], "c": tissue(1), "d": tissue(2)}.items():
        write(tmp_path / "images" / f"{name}.png", pixels)
    (sheet := tmp_path / "sheet.csv").write_text("file,patient\na,P1\nb,P2\nc,P2\nd,P3\n")
    assert list(load(dataset("images", tmp_path / "images", labels=str(sheet))).samples["group"]) == ["P1"] * 3 + ["P3"]


@pytest.mark.parametrize("outline", [lambda y, x: np.hypot(y - 128, x - 128) > 120, lambda y, x: x > 90])
def test_different_pictures_in_one_frame_are_no_copies(outline):
    outside = outline(*np.mgrid[:256, :256])[..., None]
    pictures = [np.where(outside, np.uint8(0), tissue(seed, 256, 256)) for seed in range(10)]
    assert find_lookalikes([measure(rgb).sketch for rgb in pictures]) == []


EMPTY = {
    "white": glass(255, noise=0),
    "black": glass(2),
    "glass": glass(242),
    "dim glass": glass(170, noise=4),
    "pink glass": glass((240, 205, 230)),
    "shaded glass": (glass(240, 256) * np.linspace(0.8, 1, 256)[:, None]).astype(np.uint8),
    "glass beside unscanned black": np.hstack([glass(242), glass(0, noise=0)]),
}


@pytest.mark.parametrize("name", EMPTY)
def test_glass_and_black_hold_no_tissue(name):
    assert not holds_tissue(EMPTY[name])
    assert not is_mask(EMPTY[name])


@pytest.mark.parametrize("side", [64, 1024])
@pytest.mark.parametrize("mode", ["RGB", "L"])
@pytest.mark.parametrize("background", [glass(242), glass(255, noise=0), glass(0, noise=0)])
def test_the_share_of_tissue_at_any_size_in_colour_or_grey(side, mode, background):
    canvas = np.tile(background, (side // 64, side // 64, 1))
    canvas[: side // 2, : side // 2] = tissue(0, side // 2, side // 2)
    rgb = np.asarray(Image.fromarray(canvas).convert(mode).convert("RGB"))
    # Grey tissue on black has no glass to be darker than, so its palest parts are missed.
    assert tissue_share(rgb) == pytest.approx(0.25, abs=0.04 if mode == "RGB" or background.any() else 0.08)
    assert not is_mask(rgb)


def test_blank_tiles_are_excluded_and_masks_unused(tmp_path):
    write(tmp_path / "good" / "tissue.png", tissue())
    write(tmp_path / "good" / "glass.png", glass(242))
    write(tmp_path / "good" / "transparent.png", np.zeros((64, 64, 4), np.uint8))
    write(tmp_path / "good" / "tissue_mask.png", mask("white"))
    write(tmp_path / "truth" / "classes.png", mask("red", "blue", "yellow"))
    write(tmp_path / "truth" / "codes.png", mask((1, 1, 1), (2, 2, 2))[..., 0])
    write(tmp_path / "truth" / "nothing_marked.png", mask())
    nuclei = np.kron(np.diag(np.arange(1, 21) * 12), np.ones((10, 10), int))
    write(tmp_path / "truth" / "nuclei.png", nuclei.astype(np.uint8))
    write(tmp_path / "truth" / "nuclei_16_bits.png", nuclei.astype(np.uint16) * 3)
    write(tmp_path / "truth" / "compressed.jpg", mask("white"))
    cohort = load(spec := dataset("images", tmp_path))
    assert list(cohort.samples["sample"]) == ["good/tissue.png"]
    source = source_of(spec)
    assert describe(make_study(cohort, source, Sampling()), source)["empty"] == {"good": 2}
    assert list(cohort.qc.query("status == 'excluded'")["sample"]) == ["good/glass.png", "good/transparent.png"]
    assert "no tissue" in reason(cohort, "good/glass.png")
    assert cohort.qc.query("status == 'unused'")["reason"].str.startswith("a mask").tolist() == [True] * 7


def test_real_images_hold_tissue_and_none_is_a_copy(real_data):
    paths = [path for name in ("colon", "breast_patches") for path in sorted((real_data / name).rglob("*.png"))]
    measures = [measure(read_rgb(path)) for path in paths[::3]]
    assert all(one.holds_tissue and not one.is_mask for one in measures)
    assert find_lookalikes([one.sketch for one in measures]) == []


def scanned(path, pixels, microns):
    path.parent.mkdir(exist_ok=True)
    tifffile.imwrite(path, pixels, resolution=(1e4 / microns,) * 2, resolutionunit="CENTIMETER")


def model_recipe(folder):
    trained = load(dataset("images", folder))
    return trained.recipe | {"feature_set": "stain", "feature_names": list(trained.features["stain"]), "covariates": {}}


def test_cases_unlike_the_training_images_are_doubted_and_told_why(tmp_path):
    for seed in range(10):
        scanned(tmp_path / "train" / f"{seed}.tif", tissue(seed, 64, 96), 0.5)
    recipe = model_recipe(tmp_path / "train")
    assert (recipe["size"], recipe["microns_per_pixel"]) == ([96, 64], 0.5)
    new = tmp_path / "new"
    scanned(new / "alike.tif", tissue(10, 96, 60), 0.46)
    scanned(new / "finer.tif", tissue(11, 64, 96), 0.25)
    write(new / "small.png", tissue(12, 32, 32))
    write(new / "lossy.jpg", tissue(13, 64, 96), quality=98, subsampling=0)
    Image.fromarray(tissue(14, 64, 96)).filter(ImageFilter.GaussianBlur(1)).save(new / "soft.png")
    cases = load_cases([new], recipe)
    causes = {"finer.tif": "0.25 µm", "lossy.jpg": "lossy", "small.png": "much smaller", "soft.png": "less sharp"}
    assert list(cases.qc["sample"][cases.qc["doubted"]]) == list(causes)
    assert all(cause in reason(cases, name) and ";" not in reason(cases, name) for name, cause in causes.items())
    assert len(cases.features["stain"]) == 5


def test_jpeg_cases_suit_a_model_of_jpeg_images(tmp_path):
    for seed in range(6):
        write(tmp_path / ("train" if seed else "new") / f"{seed}.jpg", tissue(seed))
    assert statuses(load_cases([tmp_path / "new"], model_recipe(tmp_path / "train"))) == {"0.jpg": "ok"}


def test_the_recipe_that_an_adapted_model_takes_over_suits_the_local_images(tmp_path):
    for seed in range(6):
        write(tmp_path / "train" / f"{seed}.png", tissue(seed))
        write(tmp_path / "local" / f"{seed}.jpg", tissue(10 + seed))
    controls = load_cases([tmp_path / "local"], model_recipe(tmp_path / "train"))
    assert controls.qc["doubted"].all()
    assert not load_cases([write(tmp_path / "new.jpg", tissue(20))], controls.recipe).qc["doubted"].any()


def test_a_change_to_any_row_changes_the_digest():
    pictures = np.repeat(glass(200, 40)[None], 41, axis=0)
    pictures[np.arange(40), np.arange(40), 3, 0] ^= 1
    assert len({measure(rgb).digest for rgb in pictures}) == 41
    assert measure(np.asfortranarray(pictures[0])).digest == measure(pictures[0]).digest


@pytest.mark.parametrize("shape", [(460, 700), (50, 50), (12, 256)])
def test_the_sketch_is_a_bilinear_resize(shape):
    rgb = np.asarray(Image.fromarray(glass(128, 20, noise=60)).resize(shape[::-1]))
    sketch = np.frombuffer(bytes.fromhex(measure(rgb).sketch), np.uint8).astype(int)
    np.testing.assert_allclose(sketch, np.ravel(Image.fromarray(rgb[..., 1]).resize((16, 16), Image.BILINEAR)), atol=1)
