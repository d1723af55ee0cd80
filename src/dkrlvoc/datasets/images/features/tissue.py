"""`tissue`: the values of `stain`, and then the contrast-free texture of haematoxylin and eosin at four octaves."""

import numpy as np

from dkrlvoc.arrays import Array
from dkrlvoc.datasets.images.features import stain
from dkrlvoc.datasets.images.features.bands import LEVELS, Bands, decompose
from dkrlvoc.datasets.images.features.texture import MEASURES, mean_product, texture

_DYES = ("hematoxylin", "eosin")
# The picture itself, and its db4 approximation at each level.
_OCTAVES = (0, *LEVELS)

FEATURE_NAMES = [
    *stain.FEATURE_NAMES,
    *(
        name
        for octave in _OCTAVES
        for name in (
            *(f"{dye}_octave{octave}_{measure}" for dye in _DYES for measure in MEASURES),
            f"both_octave{octave}_correlation",
        )
    ),
]


def tissue_features(rgb: Array) -> Array:
    values, pyramids = [], []
    for name, amount in zip(stain.STAINS, stain.stain_amounts(rgb), strict=True):
        levels = list(decompose(amount))
        values.append(stain.stain_values(levels))
        if name in _DYES:
            pyramids.append(_standardised_octaves(amount, levels))
    for pictures in zip(*pyramids, strict=True):
        measures, details = zip(*map(texture, pictures), strict=True)
        values += [*measures, np.array([mean_product(*details)])]
    return np.concatenate(values)


def _standardised_octaves(amount: Array, levels: list[Bands]) -> list[Array]:
    mean = amount.mean()
    centred = amount - mean
    spread = max(mean_product(centred, centred) ** 0.5, stain.FAINTEST)
    centred /= spread
    # Each level's approximation is twice as bright as the one before.
    coarser = (np.divide(bands.approximation, 2**level, order="C") for level, bands in zip(LEVELS, levels, strict=True))
    return [centred, *((picture - mean) / spread for picture in coarser)]
