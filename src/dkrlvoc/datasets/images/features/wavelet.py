"""`wavelet`: how the db4 coefficients of the grey picture are distributed in each band."""

import numpy as np

from dkrlvoc.arrays import Array
from dkrlvoc.datasets.images.features.bands import LEVELS, Bands, decompose
from dkrlvoc.datasets.images.features.quantiles import even_shares, quantile_names, quantiles

_LUMINANCE = np.array([0.2125, 0.7154, 0.0721], dtype=np.float32) / 255
_SHARES = even_shares(64)

FEATURE_NAMES = [
    name for level in LEVELS for band in Bands._fields for name in quantile_names(f"grey_level{level}_{band}", _SHARES)
]


def grey_level(rgb: Array) -> Array:
    """As scikit-image's `rgb2gray`: 0 is black and 1 is white."""
    pixels = rgb.reshape(-1, 3)
    # In parts whose floats stay in the processor's cache.
    parts = np.array_split(pixels, max(1, len(pixels) // 2**15))
    return np.concatenate([part.astype(np.float32) @ _LUMINANCE for part in parts]).reshape(rgb.shape[:2])


def wavelet_features(rgb: Array) -> Array:
    return np.concatenate([quantiles(band, _SHARES) for bands in decompose(grey_level(rgb)) for band in bands])
