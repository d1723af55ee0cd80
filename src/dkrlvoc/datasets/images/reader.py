"""From a listing of images and their features to a cohort, for training images and new cases alike."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from dkrlvoc.datasets.cohort import Cohort, Survey, make_cohort
from dkrlvoc.datasets.images import breakhis, folders
from dkrlvoc.datasets.images.cases import list_cases
from dkrlvoc.datasets.images.copies import drop_copies, mark_twins
from dkrlvoc.datasets.images.extraction import extract
from dkrlvoc.datasets.images.features.registry import image_feature_set
from dkrlvoc.datasets.images.kind import BreakHis, Images
from dkrlvoc.datasets.images.listing import ImageSample, Listing
from dkrlvoc.datasets.keys import Cases
from dkrlvoc.datasets.kind import Recipe, Shard
from dkrlvoc.datasets.samples import usable
from dkrlvoc.errors import InputError


def survey(source: BreakHis | Images) -> Survey:
    labels = {image.name: image.label for image in _list(source).images if image.label and image.status != "unused"}
    return Survey(dict(sorted(Counter(labels.values()).items())))


def load(source: BreakHis | Images, shards: list[Shard]) -> Cohort:
    cohort = _cohort(_list(source), shards, source.features)
    cohort.notes += breakhis.notes(cohort) if isinstance(source, BreakHis) else folders.notes(source, cohort)
    return cohort


def survey_cases(source: BreakHis | Images, cases: Cases, columns: list[str]) -> None:
    list_cases(source.as_dict() | {"covariates": dict.fromkeys(source.covariates, "")}, cases)


def load_cases(recipe: Recipe, cases: Cases, workers: int) -> Cohort:
    listing, name = list_cases(recipe, cases), recipe["feature_set"]
    known = set(image_feature_set(name)[1])
    if absent := [column for column in recipe["feature_names"] if column not in known]:
        raise InputError(
            f"The model needs the feature {absent[0]}, which this version's `{name}` lacks. Train it again."
        )
    shard = extract([Path(image.source) for image in usable(listing.images)], [name], workers)
    cohort = _cohort(listing, [shard], [name])
    cohort.features[name] = cohort.features[name][recipe["feature_names"]]
    return cohort


def _list(source: BreakHis | Images) -> Listing:
    return breakhis.list_images(source) if isinstance(source, BreakHis) else folders.list_images(source)


def _cohort(listing: Listing, shards: Sequence[Shard], sets: Sequence[str]) -> Cohort:
    images = sorted(listing.images, key=lambda image: (image.name, image.source))
    _add_pixels(usable(images), shards)
    drop_copies(images)
    kept = usable(images)
    notes = mark_twins(kept) + _note_on_sizes([image.size for image in kept])
    features = {name: _feature_table(name, kept) for name in sets}
    return make_cohort(images, features, listing.covariates, notes=notes, recipe=listing.recipe)


def _add_pixels(images: list[ImageSample], shards: Sequence[Shard]) -> None:
    places = {str(Path(path)): (shard, row) for shard in shards for row, path in enumerate(shard["paths"])}
    for image in images:
        if image.source not in places:
            raise InputError(f"{image.source} appeared after the features were extracted. Run again.")
        shard, row = places[image.source]
        image.digest, image.size = shard["digests"][row], tuple(shard["sizes"][row])
        image.fault, image.damaged = shard["errors"][row], shard["damaged"][row]
        image.features = {name: matrix[row] for name, matrix in shard["features"].items()}


def _note_on_sizes(sizes: list[tuple[int, int]]) -> list[str]:
    """A few rows more or less, as in BreakHis, are a crop; more may be another camera or magnification."""
    smallest, largest = min(sizes, key=max, default=(0, 0)), max(sizes, key=max, default=(0, 0))
    if max(largest) <= 1.1 * max(smallest):
        return []
    return [
        f"The images range from {smallest[0]} × {smallest[1]} to {largest[0]} × {largest[1]} pixels. "
        "Texture is measured in pixels, so check that they share one magnification and resolution."
    ]


def _feature_table(name: str, images: list[ImageSample]) -> pd.DataFrame:
    _, columns = image_feature_set(name)
    rows = np.array([image.features[name] for image in images], dtype=np.float64)
    return pd.DataFrame(rows.reshape(len(images), len(columns)), columns=columns, copy=False)
