"""The files of a dataset or of new cases, before their pixels are read."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dkrlvoc.datasets.images.files import IMAGE_SUFFIXES, is_image
from dkrlvoc.datasets.images.measures import Measures
from dkrlvoc.datasets.images.reasons import ImageReason
from dkrlvoc.datasets.samples import Sample


@dataclass(eq=False)
class ImageSample(Sample):
    """A file, or a sheet's row without one. Usable ones of the same name claim to be the same image."""

    measures: Measures = field(default_factory=Measures)
    features: dict[str, Any] = field(default_factory=dict)
    # Of an image that was cut: x, y, width and height of each tile, and for each set a row of features for each.
    boxes: Any = ()
    tile_features: dict[str, Any] = field(default_factory=dict)


@dataclass
class Listing:
    images: list[ImageSample]
    # Each one's type, "number" or "text".
    covariates: dict[str, str] = field(default_factory=dict)
    recipe: dict[str, Any] = field(default_factory=dict)


def list_file(path: Path, name: str) -> ImageSample:
    image = ImageSample(name, str(path))
    if not is_image(path):
        image.set_aside(ImageReason.NOT_AN_IMAGE, f"not an image ({', '.join(IMAGE_SUFFIXES)})")
    return image
