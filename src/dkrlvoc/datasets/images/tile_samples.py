"""What becomes of the images that were cut: training samples for each tile, or new cases that keep their tiles."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from dkrlvoc.datasets.cohort import Tiles
from dkrlvoc.datasets.images.fitness import RESOLUTION_RATIO
from dkrlvoc.datasets.images.large import open_large, place_of
from dkrlvoc.datasets.images.listing import ImageSample
from dkrlvoc.datasets.images.pixels import UnreadableImage
from dkrlvoc.datasets.images.reasons import ImageReason
from dkrlvoc.datasets.images.slides import Box
from dkrlvoc.datasets.images.tiling import Tiling, blocks
from dkrlvoc.datasets.kind import Recipe
from dkrlvoc.datasets.samples import usable
from dkrlvoc.errors import InputError


def count_tiles(images: list[ImageSample], tiling: Tiling) -> list[int]:
    """The most that each image can give, from its header. Resolutions that differ are refused before any work."""
    counts, resolutions = [], {}
    for image in images:
        try:
            with open_large(Path(image.source)) as picture:
                counts.append(sum(block.n_tiles for block in blocks(picture, tiling)))
                if picture.microns_per_pixel:
                    resolutions[picture.microns_per_pixel] = image.source
        except UnreadableImage:
            counts.append(1)
    finest, coarsest = min(resolutions, default=1), max(resolutions, default=1)
    if not tiling.microns_per_pixel and coarsest > RESOLUTION_RATIO * finest:
        raise InputError(
            f"{resolutions[finest]} has pixels of {finest:.3g} µm, and {resolutions[coarsest]} of {coarsest:.3g} µm. "
            f"Give the tiles one resolution: `tile: {{size: {tiling.width}, microns_per_pixel: {coarsest:.3g}}}`."
        )
    return counts


def as_tile_samples(images: list[ImageSample], tiling: Tiling) -> list[ImageSample]:
    """Each usable image gives way to its tiles. Where it has no patient, it is the patient of its tiles."""
    samples = []
    for image in images:
        if tiling.microns_per_pixel and not image.measures.microns_per_pixel:
            image.warn(ImageReason.UNKNOWN_RESOLUTION, "its file gives no resolution, so it was cut as it is")
        if not image.usable:
            samples.append(image)
            continue
        shared = replace(image, patient=image.patient or image.name, slide=image.slide or image.name)
        for row, box in enumerate(map(Box._make, image.boxes.tolist())):
            features = {name: matrix[row] for name, matrix in image.tile_features.items()}
            name, source = f"{image.name}@{box.x},{box.y}", place_of(image.source, box)
            samples.append(replace(shared, name=name, source=source, features=features, findings=image.findings[:]))
    return samples


def tiles_of_cases(images: list[ImageSample], recipe: Recipe, columns: list[str]) -> Tiles | None:
    if not (cut := [image for image in usable(images) if len(image.boxes)]):
        return None
    for image in cut:
        own, trained = image.measures.microns_per_pixel, recipe["microns_per_pixel"]
        if bool(own) != bool(trained):
            unknown = "the training images gave" if own else "its file gives"
            text = f"{unknown} no resolution, so its tiles may show tissue at another magnification"
            image.doubt(ImageReason.UNKNOWN_RESOLUTION, text)
    places = pd.DataFrame(np.concatenate([image.boxes for image in cut]), columns=Box._fields)
    places.insert(0, "sample", np.repeat([image.name for image in cut], [len(image.boxes) for image in cut]))
    values = np.concatenate([image.tile_features[recipe["feature_set"]] for image in cut])
    return Tiles(places, values[:, [columns.index(name) for name in recipe["feature_names"]]])
