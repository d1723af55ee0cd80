import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage, stats

from dkrlvoc.datasets.images.features import stain, tissue
from dkrlvoc.datasets.images.features.quantiles import even_shares, quantiles
from dkrlvoc.datasets.images.features.texture import MEASURES, texture
from dkrlvoc.datasets.images.features.tissue_words import tissue_families, tissue_words
from dkrlvoc.deployment.explanations import explain

N_STAIN = len(stain.FEATURE_NAMES)


def blobs(seed, shape=(96, 96), blur=1.0):
    field = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), blur)
    return ((field - field.mean()) / field.std()).astype(np.float32)


def dyed(hematoxylin, eosin):
    density = np.dstack([hematoxylin, eosin]) @ [stain.STAINS["hematoxylin"], stain.STAINS["eosin"]]
    return np.round(255 * np.exp(-density.clip(0))).astype(np.uint8)


def measured(picture):
    return dict(zip(MEASURES, texture(picture.astype(np.float32))[0], strict=True))


@given(st.integers(2000, 9000), st.sampled_from(["smooth", "wild", "tied", "constant", "tiny"]), st.integers(1, 64))
def test_quantiles_are_those_of_a_full_sort(size, sort, count):
    rng = np.random.default_rng(size)
    values = {
        "smooth": rng.laplace(size=size),
        "wild": rng.standard_cauchy(size) ** 3,
        "tied": rng.integers(-2, 3, size),
        "constant": np.full(size, 0.3),
        "tiny": 1e-30 * rng.normal(size=size),
    }[sort].astype(np.float32)
    ranks = rng.integers(0, size, count)
    np.testing.assert_allclose(quantiles(values, ranks / (size - 1)), np.sort(values)[ranks], rtol=1e-6, atol=1e-35)
    shares = even_shares(count)
    np.testing.assert_allclose(quantiles(values, shares), np.quantile(values.astype(float), shares), 1e-4, 1e-6)


def test_tissue_begins_with_stain():
    rgb = dyed(0.6 + 0.15 * blobs(0), 0.5 + 0.1 * blobs(1))
    assert tissue.FEATURE_NAMES[:N_STAIN] == stain.FEATURE_NAMES
    np.testing.assert_array_equal(tissue.tissue_features(rgb)[:N_STAIN], stain.stain_features(rgb))


def test_texture_ignores_the_strength_of_the_dyes_but_not_the_pattern():
    strong = tissue.tissue_features(dyed(0.8 + 0.2 * blobs(0), 0.6 + 0.15 * blobs(1)))
    pale = tissue.tissue_features(dyed(0.4 + 0.1 * blobs(0), 0.4 + 0.1 * blobs(1)))
    coarse = tissue.tissue_features(dyed(0.8 + 0.2 * blobs(0, blur=2), 0.6 + 0.15 * blobs(1, blur=2)))
    assert np.abs(strong - pale)[:N_STAIN].max() > 0.5
    assert np.abs(strong - pale)[N_STAIN:].max() < 0.1
    assert np.abs(strong - coarse)[N_STAIN:].max() > 1


@pytest.mark.parametrize("shape", [(16, 16), (17, 200), (50, 50)])
@pytest.mark.parametrize("level", [0, 131, 255, None])
def test_every_value_is_finite_on_small_and_blank_pictures(shape, level):
    rgb = np.random.default_rng(0).integers(0, 256, (*shape, 3)) if level is None else np.full((*shape, 3), level)
    assert np.isfinite(tissue.tissue_features(rgb.astype(np.uint8))).sum() == len(tissue.FEATURE_NAMES)


def test_the_moments_are_scipys():
    picture = np.exp(blobs(0) / 2)
    binomial = np.array([1, 4, 6, 4, 1]) / 16
    detail = (picture - ndimage.convolve(picture, np.outer(binomial, binomial), mode="reflect")).ravel()
    found = measured(picture)
    expected = np.log(detail.var()), stats.skew(detail), np.log1p(stats.kurtosis(detail, fisher=False))
    np.testing.assert_allclose([found["energy"], found["skew"], found["kurtosis"]], expected, atol=0.01)


def test_the_measures_mean_what_their_words_say():
    even, specks = blobs(0), np.zeros((96, 96))
    specks[4::8, 4::8] = 5
    assert measured(specks)["skew"] > 3 and measured(-specks)["skew"] < -3
    assert measured(-specks)["pattern8"] == pytest.approx(12 / 94) and measured(specks)["pattern8"] == 0
    assert measured(blobs(0, blur=(8, 1)))["coherence8"] > 0.9 > 0.4 > measured(even)["coherence8"]
    assert measured(even * (np.arange(96) < 30))["patchiness8"] > 5 * measured(even)["patchiness8"]
    together = dict(zip(tissue.FEATURE_NAMES, tissue.tissue_features(dyed(*[0.6 + 0.15 * even] * 2)), strict=True))
    assert together["both_octave1_correlation"] > 0.95


def test_only_tissue_has_families_and_words():
    names = tissue.FEATURE_NAMES
    words, families = (dict(zip(names, tell(names), strict=True)) for tell in (tissue_words, tissue_families))
    assert words["hematoxylin_level2_amount_q94"] == "haematoxylin staining in the densest areas"
    assert words["eosin_octave2_coherence4"] == "parallel alignment of cytoplasm and stroma (medium scale)"
    assert words["hematoxylin_level1_detail_q56"] == "contrast of nuclei (finest scale)"
    assert not any(character.isdigit() or character == "_" for character in "".join(words.values()))
    assert set(families.values()) == {"staining", "contrast", "texture", "patterns"}
    for other in (stain.FEATURE_NAMES, ["age", *names], []):
        assert tissue_words(other) == tissue_families(other) == []


def test_deviations_name_three_different_things():
    z = np.zeros((1, len(tissue.FEATURE_NAMES)))
    sizes = {"hematoxylin_level1_amount_q94": 6, "hematoxylin_level2_amount_q81": 5, "eosin_octave3_pattern8": -4}
    for name, size in (sizes | {"hematoxylin_octave2_pattern9": 3, "eosin_octave0_skew": 2}).items():
        z[0, tissue.FEATURE_NAMES.index(name)] = size
    assert explain(z, np.abs(z), np.zeros(z.size, dtype=bool), tissue.FEATURE_NAMES)[0].split("; ") == [
        "haematoxylin staining in the densest areas +6.0 SD",
        "pale holes in cytoplasm and stroma (coarse scale) −4.0 SD",
        "disordered texture of nuclei (medium scale) +3.0 SD",
    ]
