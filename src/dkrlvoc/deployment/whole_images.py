"""One p-value for a large image, from the scores of its tiles.

Of a thousand healthy tiles a hundred are flagged, so flagged tiles alone say nothing. Their mean would hide a small
focus. So the worst patch of neighbouring tiles is compared with the worst that as many healthy tiles would give.
"""

import numpy as np
from scipy.special import log_ndtr, ndtri_exp

from dkrlvoc.arrays import Array

# The sides of the patches, in tiles. The whole image is one more.
PATCH_SIDES = (1, 3)
# The share of a healthy tile's variance that all tiles of an image have in common, such as their staining.
SHARED_VARIANCE = 0.5

_OFFSETS = np.linspace(-9, 9, 721)
_WEIGHTS = np.exp(-(_OFFSETS**2) / 2) / np.exp(-(_OFFSETS**2) / 2).sum()


def _patch_sums(grid: Array, side: int) -> Array:
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(grid, side // 2), (side, side))
    return windows.sum(axis=(2, 3))


def _chance_of(worst: float, sizes: Array) -> float:
    """That some patch of a healthy image has a mean z-score this high. Patches that overlap count as separate."""
    sizes, counts = np.unique(sizes, return_counts=True)
    margins = (worst - np.sqrt(SHARED_VARIANCE) * _OFFSETS[:, None]) / np.sqrt((1 - SHARED_VARIANCE) / sizes)
    return float(_WEIGHTS @ -np.expm1(log_ndtr(margins) @ counts))


def image_p_value(scores: Array, rows: Array, columns: Array) -> float:
    """`scores` are about −ln p for each tile; `rows` and `columns` place the tiles on their grid."""
    z = -ndtri_exp(-np.maximum(scores, 1e-3))
    grid, present = np.zeros((2, rows.max() + 1, columns.max() + 1))
    grid[rows, columns], present[rows, columns] = z, 1
    chances = [_chance_of(z.mean(), np.array([len(z)]))]
    for side in PATCH_SIDES:
        sums, sizes = _patch_sums(grid, side), _patch_sums(present, side)
        if len(z) > side**2 and (filled := sizes > side**2 / 2).any():
            chances.append(_chance_of((sums[filled] / sizes[filled]).max(), sizes[filled]))
    return float(np.clip(len(chances) * min(chances), 1e-15, 1))
