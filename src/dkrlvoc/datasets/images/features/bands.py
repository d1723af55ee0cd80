"""The db4 wavelet bands of a picture.

The coefficients are those of `pywt.dwt2(picture, "db4", mode="symmetric")`, in float32. Filtering is done as
products with one small banded matrix, which BLAS runs several times faster than PyWavelets' loops.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pywt
from numpy.lib.stride_tricks import as_strided

from dkrlvoc.arrays import Array
from dkrlvoc.threads import reuse_freed_memory

WAVELET = pywt.Wavelet("db4")
LEVELS = (1, 2, 3)

_BLOCK = 4  # coefficients from one product
_OVERLAP = WAVELET.dec_len - 2  # pixels that neighbouring blocks share
_SPAN = 2 * _BLOCK + _OVERLAP


class Bands(NamedTuple):
    approximation: Array
    horizontal: Array
    vertical: Array
    diagonal: Array


def _filter_matrices() -> Array:
    """The low-pass and the high-pass matrix. Each row is the filter, two pixels on from the row above."""
    matrices = np.zeros((2, _BLOCK, _SPAN), dtype=np.float32)
    for row in range(_BLOCK):
        matrices[:, row, 2 * row : 2 * row + WAVELET.dec_len] = WAVELET.dec_lo[::-1], WAVELET.dec_hi[::-1]
    return matrices


_FILTERS = _filter_matrices()


def _filter_columns(padded: Array) -> Array:
    """Halve the height of a padded picture: (2 × height + overlap, width) to (low or high, height, width)."""
    shape = (len(padded) - _OVERLAP) // (2 * _BLOCK), _SPAN, padded.shape[1]
    blocks = as_strided(padded, shape, (2 * _BLOCK * padded.strides[0], *padded.strides), writeable=False)
    return (_FILTERS[:, None] @ blocks).reshape(2, -1, padded.shape[1])


def _one_level(picture: Array) -> Bands:
    height, width = ((side + _OVERLAP + 1) // 2 for side in picture.shape)
    # Mirrored at the edges, and further at the far ones to fill the last block.
    margins = [
        (_OVERLAP, 2 * (half + -half % _BLOCK) - side)
        for half, side in zip((height, width), picture.shape, strict=True)
    ]
    low, high = _filter_columns(np.pad(picture, margins, mode="symmetric"))[:, :height]
    # BLAS is slow on a transposed view, by more than the copy costs.
    approximation, vertical = _filter_columns(low.T.copy())[:, :width]
    horizontal, diagonal = _filter_columns(high.T.copy())[:, :width]
    return Bands(approximation.T, horizontal.T, vertical.T, diagonal.T)


def decompose(picture: Array) -> Iterator[Bands]:
    """The bands of a two-dimensional float32 picture at each level, finest first."""
    reuse_freed_memory()
    for _ in LEVELS:
        bands = _one_level(picture)
        yield bands
        picture = bands.approximation
