"""Which images are unfit to use, and which new cases are too unlike the training images for the model's promise."""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from dkrlvoc.datasets.images.listing import ImageSample
from dkrlvoc.datasets.images.measures import Measures
from dkrlvoc.datasets.images.reasons import ImageReason
from dkrlvoc.datasets.kind import Recipe
from dkrlvoc.datasets.samples import Sample, usable

# A case is in doubt below these shares of the training images' low ends.
SIZE_SHARE, SHARPNESS_SHARE = 0.75, 0.85
# Scanners' own 20X or 40X differ by about a tenth.
RESOLUTION_RATIO = 1.25


def leave_out_empty(images: Sequence[ImageSample]) -> None:
    """Masks and pictures without tissue."""
    read = [image for image in usable(images) if not image.measures.fault]
    masks = {Path(image.source).parent for image in read if image.measures.is_mask}
    tissue = {Path(image.source).parent for image in read if image.measures.holds_tissue and not image.measures.is_mask}
    # The mask of a healthy image marks nothing, and is known only by the company that it keeps.
    only_masks = masks - tissue
    for image in read:
        if image.measures.is_mask or Path(image.source).parent in only_masks:
            image.set_aside(ImageReason.MASK, "a mask or other picture in flat colours, which shows no tissue")
        elif not image.measures.holds_tissue:
            image.exclude(ImageReason.NO_TISSUE, "it holds no tissue: it is blank, black or bare glass")


def describe_training(measures: Sequence[Measures]) -> Recipe:
    """What a model keeps of its training images. The low ends pass over a few odd images."""
    if not measures:
        return {}
    by_area = sorted(measures, key=lambda one: one.width * one.height)
    usual, small = by_area[len(by_area) // 2], by_area[len(by_area) // 20]
    # The commonest size of that area, since portrait and landscape may be mixed.
    sizes = Counter((one.width, one.height) for one in measures if one.width * one.height == usual.width * usual.height)
    resolutions = [one.microns_per_pixel for one in measures if one.microns_per_pixel]
    return {
        "size": list(sizes.most_common(1)[0][0]),
        "small_side": math.sqrt(small.width * small.height),
        "microns_per_pixel": float(np.median(resolutions)) if 2 * len(resolutions) > len(measures) else None,
        "low_sharpness": float(np.quantile([one.sharpness for one in measures], 0.01)),
        "lossy_share": float(np.mean([one.lossy for one in measures])),
    }


def describe_cases(measures: Sequence[Measures]) -> Recipe:
    """How the cases were scanned and saved, which a model that is adapted to them takes over."""
    own = describe_training(measures)
    return {key: own[key] for key in ("small_side", "low_sharpness", "lossy_share") if own}


def doubt_if_unlike(case: Sample, measures: Measures, recipe: dict[str, Any]) -> None:
    """A model of the first format kept nothing of its training images, and doubts none."""
    if "size" not in recipe:
        return
    if math.sqrt(measures.width * measures.height) < SIZE_SHARE * recipe["small_side"]:
        case.doubt(
            ImageReason.SMALL,
            f"it has {measures.width} × {measures.height} pixels, much smaller than the training images' "
            f"{recipe['size'][0]} × {recipe['size'][1]}, and resizing or cropping changes the features",
        )
    own, trained = measures.microns_per_pixel, recipe["microns_per_pixel"]
    if own and trained and max(own / trained, trained / own) > RESOLUTION_RATIO:
        text = f"its pixels measure {own:.3g} µm, and those of the training images {trained:.3g} µm"
        case.doubt(ImageReason.OTHER_RESOLUTION, text)
    if measures.lossy and recipe["lossy_share"] < 0.05:
        text = "it was saved with lossy compression, such as JPEG, and the training images were not"
        case.doubt(ImageReason.LOSSY, text)
    if measures.sharpness < SHARPNESS_SHARE * recipe["low_sharpness"]:
        case.doubt(ImageReason.BLURRED, "it is far less sharp than the training images, as if out of focus or enlarged")
