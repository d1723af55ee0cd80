"""What is measured of each image beside its features, to tell whether it is fit to use."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache

import imagecodecs
import numpy as np

from dkrlvoc.arrays import Array
from dkrlvoc.datasets.images import quality

SKETCH_SIDE = 16
# One row in this many is hashed.
HASHED_ROWS = 16


@dataclass
class Measures:
    """Plain values, so that a shard can keep them as JSON."""

    # Why the file could not be read, and whether that is damage. The rest is then unknown.
    fault: str = ""
    damaged: bool = False
    width: int = 0
    height: int = 0
    microns_per_pixel: float | None = None
    lossy: bool = False
    # Equal where the pixels are.
    digest: str = ""
    # The bytes of a tiny grey copy in hexadecimal, by which an image is known after it was turned or saved again.
    sketch: str = ""
    is_mask: bool = False
    holds_tissue: bool = True
    sharpness: float = 0.0


def _digest(rgb: Array) -> str:
    """A hash of a few rows tells different pictures apart. A checksum, many times as fast, covers every pixel."""
    checksum = imagecodecs.deflate_crc32(rgb.tobytes())
    return hashlib.sha256(f"{rgb.shape} {checksum}".encode() + rgb[::HASHED_ROWS].tobytes()).hexdigest()[:32]


@lru_cache(8)
def _shrinking(length: int) -> Array:
    """The weights of a bilinear resize from this many pixels to SKETCH_SIDE. Products are quicker than Pillow."""
    shrunk = SKETCH_SIDE / length
    distances = np.abs((np.arange(length) + 0.5) * shrunk - (np.arange(SKETCH_SIDE)[:, None] + 0.5))
    weights = np.maximum(max(1, shrunk) - distances, 0)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def measure(rgb: Array, lossy: bool = False, microns_per_pixel: float | None = None) -> Measures:
    sketch = _shrinking(len(rgb)) @ rgb[..., 1].astype(np.float32) @ _shrinking(rgb.shape[1]).T
    return Measures(
        width=rgb.shape[1],
        height=rgb.shape[0],
        microns_per_pixel=microns_per_pixel,
        lossy=lossy,
        digest=_digest(rgb),
        sketch=sketch.round().astype(np.uint8).tobytes().hex(),
        is_mask=quality.is_mask(rgb),
        holds_tissue=quality.holds_tissue(rgb),
        sharpness=quality.sharpness(rgb),
    )
