"""One p-value for a large image, from the scores of its tiles.

Of a thousand healthy tiles a hundred are flagged, so flagged tiles alone say nothing. Their mean would hide a small
focus. So the worst patch of neighbouring tiles is compared with the worst that as many healthy tiles would give.
"""

from collections import Counter

import numpy as np
from scipy.optimize import brentq
from scipy.special import log_ndtr, ndtri_exp

from dkrlvoc.arrays import Array

# The sides of the patches, in tiles. The whole image is one more.
PATCH_SIDES = (1, 3)
# The share of a healthy tile's variance that all tiles of an image have in common, such as their staining.
SHARED_VARIANCE = 0.5

# The values of that common part, in SD, and how likely each is.
_OFFSETS = np.linspace(-9, 9, 721)
_WEIGHTS = np.exp(-(_OFFSETS**2) / 2) / np.exp(-(_OFFSETS**2) / 2).sum()
_LEAST_P = 1e-12


def _patch_sums(grid: Array, side: int) -> Array:
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(grid, side // 2), (side, side))
    return windows.sum(axis=(2, 3))


def _log_all_below(limit: float, patches: Counter[int]) -> Array:
    """For each offset, the log chance that no healthy patch has a higher mean z-score. `patches` counts their sizes.

    Patches that overlap count as separate, which errs towards no flag.
    """
    sizes, counts = np.array(list(patches.items())).T
    margins = (limit - np.sqrt(SHARED_VARIANCE) * _OFFSETS[:, None]) / np.sqrt((1 - SHARED_VARIANCE) / sizes)
    return log_ndtr(margins) @ counts


def _chance(log_all_below: Array) -> float:
    return float(_WEIGHTS @ -np.expm1(log_all_below))


def _limit_for(chance: float, patches: Counter[int]) -> float:
    return brentq(lambda limit: _chance(_log_all_below(limit, patches)) - chance, -20, 20, xtol=1e-5)


def image_p_value(scores: Array, rows: Array, columns: Array) -> float:
    """`scores` are about −ln p for each tile; `rows` and `columns` place the tiles on their grid."""
    z = -ndtri_exp(-np.maximum(scores, 1e-3))
    grid, present = np.zeros((2, rows.max() + 1, columns.max() + 1))
    grid[rows, columns], present[rows, columns] = z, 1
    # For each size of patch, the worst mean and the patches that it is the worst of.
    tests = [(z.mean(), Counter([len(z)]))]
    for side in PATCH_SIDES:
        sums, sizes = _patch_sums(grid, side), _patch_sums(present, side)
        if len(z) > side**2 and (filled := sizes > side**2 / 2).any():
            tests.append(((sums[filled] / sizes[filled]).max(), Counter(sizes[filled].astype(int).tolist())))
    least = np.clip(min(_chance(_log_all_below(*test)) for test in tests), _LEAST_P, 0.999)
    # How often a healthy image does as badly in any of the tests.
    return _chance(np.sum([_log_all_below(_limit_for(least, patches), patches) for _, patches in tests], axis=0))
