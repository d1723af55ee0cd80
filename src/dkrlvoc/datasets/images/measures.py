"""What is measured of each image beside its features, to tell whether it is fit to use."""

import hashlib
from dataclasses import dataclass

import numpy as np
from PIL import Image

from dkrlvoc.arrays import Array
from dkrlvoc.datasets.images import quality

SKETCH_SIDE = 16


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


def measure(rgb: Array, lossy: bool = False, microns_per_pixel: float | None = None) -> Measures:
    digest = hashlib.sha256(str(rgb.shape).encode())
    digest.update(np.ascontiguousarray(rgb).data)
    sketch = Image.fromarray(rgb[..., 1]).resize((SKETCH_SIDE, SKETCH_SIDE), Image.Resampling.BILINEAR)
    return Measures(
        width=rgb.shape[1],
        height=rgb.shape[0],
        microns_per_pixel=microns_per_pixel,
        lossy=lossy,
        digest=digest.hexdigest()[:32],
        sketch=sketch.tobytes().hex(),
        is_mask=quality.is_mask(rgb),
        holds_tissue=quality.holds_tissue(rgb),
        sharpness=quality.sharpness(rgb),
    )
