"""Texture that does not depend on contrast: the shape of a stain's pattern, however strongly the slide is dyed.

Every function takes a float32 picture of one stain, in units of that stain's SD over the whole image.
"""

import numpy as np

from dkrlvoc.arrays import Array

# Differences below this many SD are rounding. Without a floor, bare glass would have the texture of its last bits.
_FLAT = 0.01
_AROUND = ((0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0))
_IRREGULAR = len(_AROUND) + 1

MEASURES = (
    *("energy", "skew", "kurtosis", "patchiness4", "patchiness8", "coherence4", "coherence8"),
    *(f"pattern{pattern}" for pattern in range(_IRREGULAR + 1)),
)


def _pattern_of(code: int) -> int:
    """How many of the eight neighbours are denser, if they form one arc (Ojala, Pietikäinen and Mäenpää 2002)."""
    turned = code >> 1 | (code & 1) << 7
    return code.bit_count() if (code ^ turned).bit_count() <= 2 else _IRREGULAR


_PATTERNS = np.array([_pattern_of(code) for code in range(256)])


def texture(picture: Array) -> tuple[Array, Array]:
    """The MEASURES, and the picture's finest detail with a mean square of 1."""
    smooth = _blurred(picture)
    detail = picture - smooth
    detail -= detail.mean()
    energy = mean_product(detail, detail) + _FLAT**2
    detail *= energy**-0.5
    squares = detail * detail
    moments = np.log(energy), mean_product(squares, detail), np.log1p(mean_product(squares, squares))
    patchiness = _patchiness(np.abs(detail))
    return np.concatenate([moments, patchiness, _coherence(smooth), _pattern_shares(picture)]), detail


def mean_product(a: Array, b: Array) -> float:
    """Of two pictures. Row by row, since one long sum in float32 would lose digits."""
    return float(np.vecdot(a, b).sum(dtype=float)) / a.size


def _blurred(picture: Array) -> Array:
    """By the binomial filter 1 4 6 4 1, which is a Gaussian with an SD of one pixel."""
    picture = np.pad(picture, 2, mode="symmetric")
    for _ in range(2):
        for _ in range(4):
            picture = picture[1:] + picture[:-1]
        picture = picture.T
    picture /= 256
    return picture


def _halved(picture: Array) -> Array:
    """Means of overlapping windows, weighted 1 2 1, at every other pixel. A side that is too short is left."""
    for _ in range(2):
        if picture.shape[-2] > 2:
            middle = picture[..., 1:-1:2, :]
            picture = (picture[..., :-2:2, :] + picture[..., 2::2, :] + middle + middle) / 4
        picture = picture.swapaxes(-1, -2)
    return picture


def _patchiness(magnitude: Array) -> list[float]:
    """How much the amount of detail varies between places 4 pixels apart, and 8."""
    near = _halved(_halved(magnitude))
    return [local.std() / (local.mean() + _FLAT) for local in (near, _halved(near))]


def _coherence(picture: Array) -> list[float]:
    """From 0 to 1, how far the edges run one way in neighbourhoods 4 pixels apart, and 8."""
    # The picture is smooth, so its slopes at every other pixel say all.
    across = picture[1:-1:2, 2::2] - picture[1:-1:2, :-2:2]
    down = picture[2::2, 1:-1:2] - picture[:-2:2, 1:-1:2]
    tensor, values = np.array([across * across, down * down, across * down]), []
    for _ in range(2):
        xx, yy, xy = tensor = _halved(tensor)
        values.append((np.sqrt((xx - yy) ** 2 + 4 * xy**2) / (xx + yy + _FLAT**2)).mean())
    return values


def _pattern_shares(picture: Array) -> Array:
    """The share of pixels with each local binary pattern, as a square root, which evens out their variances."""
    centre = picture[1:-1, 1:-1] + _FLAT
    height, width = centre.shape
    codes = np.zeros_like(centre, dtype=np.uint8)
    for row, column in _AROUND:
        codes += codes
        codes += (picture[row : row + height, column : column + width] > centre).view(np.uint8)
    return np.sqrt(np.bincount(_PATTERNS, np.bincount(codes.ravel(order="K"), minlength=256)) / codes.size)
