"""`stain`: the amount and the texture of each stain, from db4 bands of the colour-deconvolved picture."""

from collections.abc import Iterable

import numpy as np

from dkrlvoc.arrays import Array
from dkrlvoc.datasets.images.features.bands import LEVELS, Bands, decompose
from dkrlvoc.datasets.images.features.quantiles import even_shares, quantile_names, quantiles

# Optical density in red, green and blue (Ruifrok and Johnston 2001), as in scikit-image's `rgb2hed`. The third is
# DAB's; on an H&E slide it takes up what the other two leave.
STAINS = {"hematoxylin": (0.65, 0.70, 0.29), "eosin": (0.07, 0.99, 0.11), "residual": (0.27, 0.57, 0.78)}

_UNMIX = np.linalg.inv(list(STAINS.values())).T.astype(np.float32)
_DENSITY = (np.log(np.maximum(np.arange(256), 1) / 255) / np.log(1e-6)).astype(np.float32)
_SHARES = even_shares(8)
# A third of one 8-bit step's density in a bright area: anything fainter is rounding, which a log would magnify.
FAINTEST = 1e-4

FEATURE_NAMES = [
    name
    for stain in STAINS
    for level in LEVELS
    for measure in ("amount", "detail", "diagonal")
    for name in quantile_names(f"{stain}_level{level}_{measure}", _SHARES)
]


def stain_features(rgb: Array) -> Array:
    return np.concatenate([stain_values(decompose(amount)) for amount in stain_amounts(rgb)])


def stain_values(levels: Iterable[Bands]) -> Array:
    """One stain's part of the set."""
    values = []
    for bands in levels:
        # Tissue has no up or down, so the horizontal and the vertical band are one sample.
        detail = np.concatenate([bands.horizontal.T, bands.vertical.T])
        values.append(quantiles(bands.approximation, _SHARES))
        values += [np.log(quantiles(np.abs(band), _SHARES) + FAINTEST) for band in (detail, bands.diagonal)]
    return np.concatenate(values)


def stain_amounts(rgb: Array) -> Array:
    """As `rgb2hed`, with the stains along the first axis, but not clipped at zero.

    Where a slide's dyes differ from the standard ones, clipping erases a stain's texture. Its features are then
    nearly constant in training, and new images lie thousands of SD away.
    """
    pixels = rgb.reshape(-1, 3)
    amounts = np.empty((3, len(pixels)), dtype=np.float32)
    step = 2**14  # pixels whose densities stay in the processor's cache
    for start in range(0, len(pixels), step):
        amounts[:, start : start + step] = _UNMIX @ _DENSITY.take(pixels[start : start + step]).T
    return amounts.reshape(3, *rgb.shape[:2])
