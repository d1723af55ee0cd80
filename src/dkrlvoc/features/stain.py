"""`stain`: the amount and the texture of each stain, from db4 bands of the colour-deconvolved picture."""

import numpy as np

from dkrlvoc.arrays import Array
from dkrlvoc.features.bands import LEVELS, Bands, decompose, even_shares, quantile_names, quantiles

# Optical density in red, green and blue (Ruifrok and Johnston 2001), as in scikit-image's `rgb2hed`.
STAINS = {"hematoxylin": (0.65, 0.70, 0.29), "eosin": (0.07, 0.99, 0.11), "residual": (0.27, 0.57, 0.78)}

_UNMIX = np.linalg.inv(list(STAINS.values())).T.astype(np.float32)
_DENSITY = (np.log(np.maximum(np.arange(256) / 255, 1e-6)) / np.log(1e-6)).astype(np.float32)
_SHARES = even_shares(8)
_FLOOR = 1e-4

FEATURE_NAMES = [
    name
    for stain in STAINS
    for level in LEVELS
    for band in Bands._fields
    for name in quantile_names(f"{stain}_level{level}_{band}", _SHARES)
]


def stain_features(rgb: Array) -> Array:
    values = []
    for amount in np.maximum(_UNMIX @ _DENSITY[rgb.reshape(-1, 3)].T, 0):
        for approximation, *details in decompose(amount.reshape(rgb.shape[:2])):
            values.append(quantiles(approximation, _SHARES))
            values += [np.log(quantiles(np.abs(band), _SHARES) + _FLOOR) for band in details]
    return np.concatenate(values)
