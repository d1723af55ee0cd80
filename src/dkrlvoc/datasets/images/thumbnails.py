"""Small pictures of an image and of its wavelet bands, for the report."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from dkrlvoc.arrays import Array
from dkrlvoc.datasets.images.features.bands import LEVELS, decompose
from dkrlvoc.datasets.images.features.wavelet import grey_level
from dkrlvoc.datasets.images.large import read_place
from dkrlvoc.datasets.kind import Example

IMAGES_AT_EACH_END = 5


def _shrink(picture: Array, width: int) -> Array:
    image = Image.fromarray(picture)
    image.thumbnail((width, 2 * width), Image.Resampling.LANCZOS)
    return np.asarray(image)


def thumbnail(path: str | Path, width: int = 220) -> Array:
    """The picture as RGB uint8, at most `width` wide and twice that high. It is never enlarged."""
    return _shrink(read_place(str(path)), width)


def wavelet_bands(path: str | Path, width: int = 350) -> dict[str, Array]:
    """`image` (RGB), then `level1_approximation`, `level1_horizontal` ... `level3_diagonal` (grey), as uint8.

    Detail bands show magnitudes. Each band's 99th percentile is white, and none is wider than `width`.
    """
    rgb = read_place(str(path))
    pictures = {"image": rgb}
    for level, bands in zip(LEVELS, decompose(grey_level(rgb)), strict=True):
        for name, band in bands._asdict().items():
            # The floor keeps the rounding noise of a flat picture black.
            white = max(float(np.quantile(np.abs(band), 0.99)), 1e-3)
            pictures[f"level{level}_{name}"] = (255 * np.minimum(np.abs(band) / white, 1)).astype(np.uint8)
    return {name: _shrink(picture, width) for name, picture in pictures.items()}


def examples(samples: pd.DataFrame, ends: dict[str, pd.DataFrame]) -> Iterator[Example]:
    for role, rows in ends.items():
        # One patient's images are much alike, and would fill the row.
        for row in rows.drop_duplicates("group").head(IMAGES_AT_EACH_END).to_dict("records"):
            yield row | {"role": role}, thumbnail(row["source"])
    for row in samples.head(1).to_dict("records"):
        for name, picture in wavelet_bands(row["source"], 240).items():
            yield row | {"role": name}, picture
