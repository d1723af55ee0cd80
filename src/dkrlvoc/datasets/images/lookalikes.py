"""Finds the images that are one picture, though flipped, turned, resized, tinted or compressed again."""

from collections.abc import Sequence

import numpy as np
from scipy.fft import dctn
from scipy.spatial import KDTree

from dkrlvoc.arrays import Array
from dkrlvoc.datasets.images.measures import SKETCH_SIDE

# The correlation of two sketches' detail from which they show one picture.
SAME_PICTURE = 0.92
# A picture has eight orientations; a few more leave room for other copies.
_NEIGHBOURS = 12


def find_lookalikes(sketches: Sequence[str]) -> list[tuple[int, int]]:
    """Pairs of positions in `sketches`, the later one first."""
    if len(sketches) < 2:
        return []
    grey = np.frombuffer(bytes.fromhex("".join(sketches)), np.uint8).reshape(-1, SKETCH_SIDE, SKETCH_SIDE)
    keys = _keys(grey.astype(np.float32))
    # Comparing every pair would take hours for a large set of tiles.
    _, nearest = KDTree(keys).query(keys, k=_NEIGHBOURS, distance_upper_bound=0.06)
    rows, places = np.nonzero(nearest < len(keys))
    near = zip(rows.tolist(), nearest[rows, places].tolist(), strict=True)
    pairs = sorted({(max(pair), min(pair)) for pair in near if pair[0] != pair[1]})
    return [(later, first) for later, first in pairs if _likeness(grey[later], grey[first]) >= SAME_PICTURE]


def _keys(grey: Array) -> Array:
    """The strengths of the coarsest waves in each sketch, which no flip or quarter turn changes."""
    waves = np.abs(dctn(grey, axes=(1, 2), norm="ortho")[:, :6, :6])
    keys = (waves + waves.swapaxes(1, 2))[:, *np.triu_indices(6)][:, 1:]
    return keys / np.maximum(np.linalg.norm(keys, axis=1, keepdims=True), 1e-6)


def _likeness(one: Array, other: Array) -> float:
    """In the best of the eight orientations."""
    first, second = _detail(one), _detail(other)
    views = np.array([np.rot90(side, turns) for side in (second, second.T) for turns in range(4)])
    return float((views * first).sum(axis=(1, 2)).max())


def _detail(sketch: Array) -> Array:
    """Without the outlines that different pictures share, such as a padded border or an eyepiece's circle."""
    grey = sketch.astype(np.float32)
    detail = 4 * grey[1:-1, 1:-1] - grey[:-2, 1:-1] - grey[2:, 1:-1] - grey[1:-1, :-2] - grey[1:-1, 2:]
    for axis in (0, 1):
        detail -= detail.mean(axis=axis, keepdims=True)
    # No line counts for more than the faint detail beside it. Under 4 is the rounding of a flat sketch.
    limit = max(float(np.median(np.abs(detail))), 4)
    detail = detail.clip(-limit, limit)
    return detail / max(float(np.linalg.norm(detail)), limit * SKETCH_SIDE / 4)
