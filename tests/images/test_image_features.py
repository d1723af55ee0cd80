import subprocess
import sys
from itertools import count

import numpy as np
import pytest
import pywt
from hypothesis import given
from hypothesis import strategies as st
from image_helpers import picture, save, truncate
from skimage.color import hed_from_rgb, rgb2gray
from skimage.transform import resize

from dkrlvoc.arrays import load_tree, save_tree
from dkrlvoc.datasets.images import extraction
from dkrlvoc.datasets.images.feature_sets import open_feature_set
from dkrlvoc.datasets.images.features.registry import IMAGE_FEATURES, image_feature_set
from dkrlvoc.datasets.images.pixels import read_rgb
from dkrlvoc.datasets.images.thumbnails import thumbnail, wavelet_bands
from dkrlvoc.errors import InputError

sides = st.integers(16, 150)


def extract(paths, names, **options):
    return extraction.extract(paths, list(map(open_feature_set, names)), **options)


def named(feature_set, rgb):
    compute, names = image_feature_set(feature_set)
    return dict(zip(names, compute(rgb), strict=True))


def values(feature_set, rgb):
    return np.array(list(named(feature_set, rgb).values()))


def plain_levels(channel):
    for _ in range(3):
        channel, details = pywt.dwt2(channel, "db4", mode="symmetric")
        yield channel, *details


def plain_wavelet(rgb):
    shares = (np.arange(64) + 0.5) / 64
    return np.ravel([np.quantile(band, shares) for level in plain_levels(rgb2gray(rgb)) for band in level])


def plain_stain(rgb):
    shares, rows = (np.arange(8) + 0.5) / 8, []
    for channel in np.moveaxis(np.log(np.maximum(rgb, 1) / 255) / np.log(1e-6) @ hed_from_rgb, -1, 0):
        for amount, horizontal, vertical, diagonal in plain_levels(channel):
            rows.append(np.quantile(amount, shares))
            rows += [np.log(np.quantile(np.abs(band), shares) + 1e-4) for band in ([horizontal, vertical], diagonal)]
    return np.ravel(rows)


def assert_equal_to_the_libraries(rgb):
    np.testing.assert_allclose(values("wavelet", rgb), plain_wavelet(rgb), atol=1e-5)
    np.testing.assert_allclose(values("stain", rgb), plain_stain(rgb), atol=1e-3)


@given(sides, sides)
def test_features_equal_pywavelets_and_scikit_image_at_any_size(height, width):
    assert_equal_to_the_libraries(picture(0, height, width))


def test_features_equal_pywavelets_and_scikit_image_on_real_images(real_data):
    for path in sorted((real_data / "breakhis").rglob("*.png"))[::60]:
        assert_equal_to_the_libraries(read_rgb(path))


@pytest.mark.filterwarnings("ignore:Level value")
def test_thumbnail_features_are_the_periodised_coefficients():
    rgb = picture(0, 100, 130)
    coarsest, *levels = pywt.wavedec2(resize(rgb2gray(rgb), (24, 32)), "db4", mode="periodization", level=3)
    expected = np.concatenate([coarsest.ravel(), *map(np.ravel, levels)])
    np.testing.assert_allclose(values("wavelet_thumbnail", rgb), expected, atol=1e-5)


@pytest.mark.parametrize("feature_set, size", [("wavelet", 768), ("wavelet_thumbnail", 768), ("stain", 216)])
@pytest.mark.parametrize("level", [0, 255])
def test_blank_pictures_give_a_finite_value_for_each_name(feature_set, size, level):
    assert np.isfinite(values(feature_set, np.full((20, 20, 3), level, dtype=np.uint8))).sum() == size


def test_names_say_what_is_measured():
    stripes = np.broadcast_to(picture()[:, :1], (40, 56, 3))
    features = named("wavelet", stripes)
    assert features["grey_level1_horizontal_q99"] > 0.1 > 1e-5 > features["grey_level1_vertical_q99"]
    pink = named("stain", np.full((20, 20, 3), 255 * np.exp([-0.07, -0.99, -0.11]), dtype=np.uint8))
    assert pink["eosin_level1_amount_q56"] > 50 * pink["hematoxylin_level1_amount_q56"]


def test_stain_does_not_tell_rows_from_columns():
    rgb = picture().repeat(2, axis=0)
    np.testing.assert_allclose(values("stain", rgb), values("stain", rgb.swapaxes(0, 1)), atol=1e-3)


def test_features_do_not_depend_on_the_batch_or_the_workers(tmp_path, monkeypatch):
    paths = [save(tmp_path / f"{seed}.png", seed) for seed in range(6)]
    together = extract(paths, list(IMAGE_FEATURES), workers=3)
    monkeypatch.setattr(extraction, "LARGE_IMAGE_PIXELS", 0)
    in_turn = extract(paths[::-1], list(IMAGE_FEATURES), workers=2)
    for name, matrix in together["features"].items():
        np.testing.assert_array_equal(matrix, in_turn["features"][name][::-1])
        np.testing.assert_array_equal(matrix[4:5], extract(paths[4:5], [name])["features"][name])


def test_a_shard_records_damage_and_equal_pixels_and_can_be_saved(tmp_path):
    paths = [save(tmp_path / "a.png"), truncate(save(tmp_path / "b.png")), save(tmp_path / "c.tif")]
    ticks = count()
    save_tree(tmp_path / "shard.npz", extract(paths, ["stain"], workers=2, progress=ticks.__next__))
    shard = load_tree(tmp_path / "shard.npz")
    assert next(ticks) == 3
    first, cut, again = shard["measures"]
    assert (first["fault"], cut["damaged"]) == ("", True)
    assert first["digest"] == again["digest"] != ""
    assert (first["width"], first["height"]) == (56, 40)
    assert np.isnan(shard["features"]["stain"]).all(axis=1).tolist() == [False, True, False]


def test_processes_give_what_one_thread_gives_in_whichever_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(extraction, "PICTURES_A_PROCESS", 2)
    names = [f"{number}.png" for number in range(6)]
    for folder in range(2):
        for number, name in enumerate(names):
            save(tmp_path / str(folder) / name, seed=10 * folder + number)
        monkeypatch.chdir(tmp_path / str(folder))
        truncate(tmp_path / str(folder) / names[1])
        np.testing.assert_equal(extract(names, ["stain"], workers=2), extract(names, ["stain"]))


def test_an_unknown_set_names_the_nearest():
    with pytest.raises(InputError, match="Did you mean 'wavelet'"):
        extract([], ["wavlet"])


@pytest.mark.parametrize(
    "code, heavy",
    [
        ("import dkrlvoc.datasets.images.files, dkrlvoc.datasets.images.features.registry", {"numpy", "PIL"}),
        ("from dkrlvoc.datasets.images.kind import Images; Images(path='.').extract([], 1)", {"pandas", "skimage"}),
    ],
)
def test_jobs_import_nothing_heavy(code, heavy):
    loaded = subprocess.check_output([sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True)
    assert not heavy & set(loaded.split())


def test_pictures_for_the_report(tmp_path):
    path = save(tmp_path / "a.png")
    assert thumbnail(path, 28).shape == (20, 28, 3)
    bands = wavelet_bands(path)
    np.testing.assert_array_equal(bands.pop("image"), picture())
    assert len(bands) == 12
    assert bands["level1_diagonal"].shape == (23, 31)
    assert all(band.dtype == np.uint8 and band.max() == 255 for band in bands.values())
