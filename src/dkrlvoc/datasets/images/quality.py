"""What a picture shows, and how well: tissue or none, a drawn mask, and sharpness. Each takes uint8 RGB."""

import math

import numpy as np
from PIL import Image

from dkrlvoc.arrays import Array

# A speck of dust on bare glass covers less, and the thin walls of fat cells more.
MIN_TISSUE_SHARE = 0.02

_CELLS_ACROSS = 128
# In levels from 0 to 255: the brightest black, the darkest glass, and the faintest contrast that is not noise.
_BLACK, _GLASS, _CONTRAST = 20, 200, 16
_MASK_COLOURS = 8


def tissue_mask(rgb: Array) -> Array:
    """Where the tissue is, on a coarser grid that covers the picture, with at most 128 cells to a side.

    Tissue is told by its contrast with the rest of the picture, so glass of any tint or brightness is none.
    """
    # Averaging at least 2 × 2 pixels also takes out the camera's noise.
    cells = Image.fromarray(rgb).reduce(max(2, math.ceil(max(rgb.shape[:2]) / _CELLS_ACROSS)))
    red, green, blue = (np.asarray(channel, dtype=np.int16) for channel in cells.split())
    light, dark = np.maximum(np.maximum(red, green), blue), np.minimum(np.minimum(red, green), blue)
    brightest_near, darkest_near = _highest_near(dark), -_highest_near(-light)
    # Scanners fill what they skipped with black. Neither that nor its edge against the glass is tissue.
    lit = (light > _BLACK) & ~((darkest_near <= _BLACK) & (brightest_near >= _GLASS))
    detailed = lit & ((brightest_near - dark >= _CONTRAST) | (_highest_near(light) - light >= _CONTRAST))
    if not detailed.any() and np.ptp(dark) < 4 * _CONTRAST:
        return detailed
    absorbing = dark < 0.75 * dark.max()
    pink_or_purple = (red + blue) // 2 - green >= 1.5 * _CONTRAST
    return detailed | (lit & (absorbing | pink_or_purple))


def _highest_near(values: Array) -> Array:
    """In each cell's 3 × 3 neighbourhood. SciPy's filter would cost every job a third of a second to import."""
    padded = np.pad(values, 1, mode="edge")
    rows = np.maximum(np.maximum(padded[:-2], padded[1:-1]), padded[2:])
    return np.maximum(np.maximum(rows[:, :-2], rows[:, 1:-1]), rows[:, 2:])


def tissue_share(rgb: Array) -> float:
    """The share of a tile, photograph or slide's thumbnail that is tissue, and not glass, white or black."""
    return float(tissue_mask(rgb).mean())


def holds_tissue(rgb: Array) -> bool:
    return tissue_share(rgb) >= MIN_TISSUE_SHARE


def is_mask(rgb: Array) -> bool:
    """Whether the picture is drawn in flat colours, as a segmentation mask is. Its edges may be smoothed."""
    step = max(1, min(rgb.shape[:2]) // 48)
    pixels = rgb[::step, :-1:step]
    flat = (pixels == rgb[::step, 1::step]).all(axis=2)
    if flat.mean() < 0.7:
        return False
    colours = pixels.astype(np.int32) @ [65536, 256, 1]
    values, counts = np.unique(colours, return_counts=True)
    drawn = pixels[flat]
    # Bare glass, whose noise was compressed away, has few colours too, but they are all bright and much alike.
    if drawn.min() > _BLACK and np.ptp(drawn, axis=0).max() < 4 * _CONTRAST:
        return False
    # The commonest colour is the background, which a scrap of tissue on pure white has too.
    marked = colours != values[counts.argmax()]
    if not marked.any():
        return False
    few_classes = np.sort(counts)[-_MASK_COLOURS:-1].sum() >= 0.6 * marked.sum()
    # A mask of nuclei gives each its own colour.
    flat_objects = marked.mean() < 0.7 and flat[marked].mean() > 0.8
    return bool(few_classes or flat_objects)


def sharpness(rgb: Array) -> float:
    """The finest detail, as a share of the detail that is four times as coarse. Contrast does not change it."""
    step = max(1, min(rgb.shape[:2]) // 32)
    green = rgb[..., 1]
    lines = [green[::step].astype(np.float32), green.T[::step].astype(np.float32)]

    def detail(gap: int) -> float:
        return sum(float(np.square(2 * x[:, gap:-gap] - x[:, : -2 * gap] - x[:, 2 * gap :]).mean()) for x in lines)

    return math.sqrt(detail(1) / max(detail(4), 1e-6))
