"""`wavelet_thumbnail`: the db4 coefficients themselves, of a grey picture of 32 × 24 pixels."""

import numpy as np
import pywt
from skimage.transform import resize

from dkrlvoc.arrays import Array
from dkrlvoc.datasets.images.features.bands import LEVELS, WAVELET, Bands
from dkrlvoc.datasets.images.features.wavelet import grey_level

_HEIGHT, _WIDTH = 24, 32

# Coarsest first, as `pywt.wavedec2` orders them.
_BANDS = [(LEVELS[-1], "approximation")] + [(level, band) for level in LEVELS[::-1] for band in Bands._fields[1:]]
FEATURE_NAMES = [
    f"thumbnail_level{level}_{band}_row{row + 1}_column{column + 1}"
    for level, band in _BANDS
    for row, column in np.ndindex(_HEIGHT >> level, _WIDTH >> level)
]


def thumbnail_features(rgb: Array) -> Array:
    approximation = resize(grey_level(rgb), (_HEIGHT, _WIDTH), anti_aliasing=True)
    details: list[Array] = []
    # Level by level, since wavedec2 warns about boundary effects, which a periodised transform does not have.
    for _ in LEVELS:
        approximation, finer = pywt.dwt2(approximation, WAVELET, mode="periodization")
        details = [*finer, *details]
    return np.concatenate([band.ravel() for band in (approximation, *details)])
