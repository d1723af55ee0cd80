"""A user's own extractor, and our features as a function."""

import sys

import numpy as np
import pytest
from image_helpers import dataset, load, load_cases, picture, save, survey, tissue, truncate, write
from manual import blocks
from PIL import Image

import dkrlvoc
from dkrlvoc.datasets.images.feature_sets import open_feature_set
from dkrlvoc.datasets.registry import source_of
from dkrlvoc.errors import InputError

OWN = {"name": "mine", "function": "my_features.colours"}


@pytest.fixture
def module(tmp_path, monkeypatch):
    """Writes my_features.py in the working folder, beside three images."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    for seed in range(3):
        save(tmp_path / "images" / f"{seed}.png", seed)

    def write_module(text):
        sys.modules.pop("my_features", None)
        (tmp_path / "my_features.py").write_text(text)

    yield write_module
    sys.modules.pop("my_features", None)


def recipe_of(cohort, name="mine"):
    return cohort.recipe | {"feature_set": name, "feature_names": list(cohort.features[name]), "covariates": {}}


def test_the_manuals_function_gives_a_feature_set(module, tmp_path):
    module(blocks("docs/own-features.md", "python")[0])
    truncate(save(tmp_path / "images" / "cut.png"))
    table = load(spec := dataset("images", "images", features=["stain", OWN])).features["mine"]
    assert list(table) == ["red", "green", "blue", "contrast"]
    np.testing.assert_allclose(table["green"], [picture(seed)[..., 1].mean() for seed in range(3)], rtol=1e-6)
    assert "my_features" in source_of(spec).extraction_modules()


def test_a_function_cannot_spoil_the_picture_for_other_sets(module):
    module("def colours(image):\n    image[:] = 7\n    return image[0, 0]")
    both = load(dataset("images", "images", features=[OWN, "stain"])).features
    assert list(both["mine"]) == ["mine_1", "mine_2", "mine_3"]
    assert both["stain"].equals(load(dataset("images", "images")).features["stain"])


def test_a_model_runs_no_function_until_told_and_knows_its_own(module):
    module("def colours(image):\n    return image.mean(axis=(0, 1))")
    trained = load(dataset("images", "images", features=[OWN]))
    sys.modules.pop("my_features")
    with pytest.raises(InputError, match=r"my_features\.colours.*--function"):
        load_cases(["images"], recipe_of(trained))
    assert "my_features" not in sys.modules
    for function in ("my_features.colours", lambda image: image.reshape(-1, 3).mean(axis=0)):
        assert (
            load_cases(["images"], recipe_of(trained), function=function)
            .features["mine"]
            .equals(trained.features["mine"])
        )
    module("def colours(image):\n    return image.std(axis=(0, 1))")
    with pytest.raises(InputError, match="does not give the features"):
        load_cases(["images"], recipe_of(trained), function="my_features.colours")


@pytest.mark.parametrize(
    "body, message",
    [
        ("return [1 / int(image[0, 0, 0] != FIRST)]", r"1\.png: my_features.colours failed with ZeroDivisionError"),
        ("return [0.0] * (2 + (image[0, 0, 0] == FIRST))", "same features for every image"),
        ("return image", "must return finite numbers"),
        ("return None", "must return finite numbers"),
        ("return [float('inf')]", "must return finite numbers"),
        ("return {'mean': image.mean(axis=(0, 1))}", "must return finite numbers"),
    ],
)
def test_a_faulty_function_stops_the_run(module, body, message):
    module(f"FIRST = {picture(1)[0, 0, 0]}\ndef colours(image):\n    {body}")
    with pytest.raises(InputError, match=message):
        load(dataset("images", "images", features=[OWN]))


@pytest.mark.parametrize(
    "features, message",
    [
        ([{"name": "mine", "function": "my_features.absent"}], "cannot be imported"),
        ([OWN | {"function": "colours"}], "Write it as module.function"),
        ([{"name": "mine"}], "either a `network` or a `function`"),
        ([OWN | {"name": "wavelet"}], "'wavelet' is taken"),
        ([OWN, OWN | {"name": "Mine"}], "'Mine' is taken"),
        ([{"name": "net", "network": "./absent"}], r"dkrlvoc\[networks\]|neither a hub name"),
    ],
)
def test_the_survey_refuses_a_set_that_cannot_work(module, features, message):
    module("def colours(image):\n    return [1]")
    with pytest.raises(InputError, match=message):
        survey(dataset("images", "images", features=features))


RGB = tissue()
GREY = RGB[..., 0]
SEE_THROUGH = np.dstack([RGB, np.tile(np.uint8([0, 128, 255, 255]), (64, 16))])


@pytest.mark.parametrize("pixels", [RGB, GREY, SEE_THROUGH], ids=["rgb", "grey", "rgba"])
def test_an_array_has_the_features_of_its_file(tmp_path, pixels):
    path = write(tmp_path / "a.png", pixels)
    expected = load(dataset("images", tmp_path, features=["wavelet"])).features["wavelet"].iloc[0]
    for image in (pixels, pixels / 255, np.float32(pixels / 255), pixels.astype(int), Image.open(path)):
        np.testing.assert_array_equal(dkrlvoc.image_features(image, "wavelet"), expected)


@pytest.mark.parametrize("image", [RGB.astype(float), RGB * np.nan, RGB.astype(int) - 300, RGB.T, RGB[:8], RGB[None]])
def test_an_array_of_another_range_or_shape_is_refused(image):
    with pytest.raises(InputError, match="An image must"):
        dkrlvoc.image_features(image, "wavelet")


def test_an_empty_batch_gives_no_rows():
    assert open_feature_set("stain")([]).shape == (0, 216)
