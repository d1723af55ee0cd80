"""From a listing of images and their features to a cohort, for training images and new cases alike."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from dkrlvoc.arrays import load_tree
from dkrlvoc.datasets.cohort import Cohort, Survey, make_cohort
from dkrlvoc.datasets.covariates import choose_subgroup
from dkrlvoc.datasets.images import breakhis, folders
from dkrlvoc.datasets.images.cases import list_cases
from dkrlvoc.datasets.images.copies import drop_copies, keep_copies_together, mark_twins
from dkrlvoc.datasets.images.feature_sets import check_entries, reopen_feature_set
from dkrlvoc.datasets.images.files import SLIDE_SUFFIXES
from dkrlvoc.datasets.images.fitness import describe_cases, describe_training, doubt_if_unlike, leave_out_empty
from dkrlvoc.datasets.images.kind import BreakHis, Images
from dkrlvoc.datasets.images.listing import ImageSample, Listing
from dkrlvoc.datasets.images.measures import Measures
from dkrlvoc.datasets.images.reasons import ImageReason
from dkrlvoc.datasets.images.tile_features import extract_with_tiles
from dkrlvoc.datasets.images.tile_samples import as_tile_samples, count_tiles, tiles_of_cases
from dkrlvoc.datasets.images.tiling import tiling_for_cases
from dkrlvoc.datasets.keys import Cases
from dkrlvoc.datasets.kind import Recipe, Shard
from dkrlvoc.datasets.samples import usable
from dkrlvoc.errors import InputError


def survey(source: BreakHis | Images) -> Survey:
    check_entries(source.features)
    images = list({one.name: one for one in _list(source).images if one.label and one.status != "unused"}.values())
    tiling = source.tiling()
    if not tiling and (slides := [one.source for one in images if one.source.lower().endswith(SLIDE_SUFFIXES)]):
        raise InputError(f"{slides[0]} is a whole slide. Say how to cut it into tiles, such as `tile: 224`.")
    counts: Counter[str] = Counter()
    for image, count in zip(images, count_tiles(images, tiling) if tiling else [1] * len(images), strict=True):
        counts[image.label] += count
    return Survey(dict(sorted(counts.items())))


def load(source: BreakHis | Images, shards: list[Shard]) -> Cohort:
    listing = _list(source)
    kept, notes = _sift(listing, shards)
    notes += keep_copies_together(kept)
    listing.recipe |= describe_training([image.measures for image in kept])
    if tiling := source.tiling():
        listing.images = as_tile_samples(listing.images, tiling)
        listing.recipe["unit"] = "tile"
        notes.append(f"{len(kept):,} images were cut into tiles of {tiling.width} pixels. Each tile is a sample.")
    listing.recipe["origins"] = {name: origin for name, origin in shards[0]["origins"].items() if origin}
    cohort = _cohort(listing, shards, source.set_names(), notes)
    cohort.notes += breakhis.notes(cohort) if isinstance(source, BreakHis) else folders.notes(source, cohort)
    return cohort


def survey_cases(source: BreakHis | Images, cases: Cases, columns: list[str]) -> None:
    list_cases(source.as_dict() | {"covariates": source.covariate_types()}, cases)


def load_cases(recipe: Recipe, cases: Cases, workers: int) -> Cohort:
    listing, name, columns = list_cases(recipe, cases), recipe["feature_set"], recipe["feature_names"]
    feature_set = reopen_feature_set(name, recipe.get("origins", {}).get(name, {}), vars(cases))
    shards = list(map(load_tree, cases.extracted))
    done = {path for shard in shards for path in (*shard["paths"], *shard["cut"])}
    if not (tiling := tiling_for_cases(recipe)):
        for image in (image for image in listing.images if image.source.lower().endswith(SLIDE_SUFFIXES)):
            image.exclude(ImageReason.UNSUPPORTED, "a whole slide, for which this model is too old; train it again")
    paths = [Path(image.source) for image in usable(listing.images) if image.source not in done]
    shards.append(extract_with_tiles(paths, [feature_set], tiling, workers))
    known: list[str] = next((shard["columns"][name] for shard in shards if shard["columns"][name]), [])
    kept, notes = _sift(listing, shards)
    if kept and (absent := set(columns) - set(known)):
        raise InputError(f"The model needs the feature {min(absent)}, which this `{name}` lacks. Train it again.")
    for image in kept:
        doubt_if_unlike(image, image.measures, recipe)
    listing.recipe = recipe | describe_cases([image.measures for image in kept])
    tiles = tiles_of_cases(kept, recipe, known)
    cohort = replace(_cohort(listing, shards, [name], notes), tiles=tiles)
    cohort.features[name] = cohort.features[name].reindex(columns=columns)
    return cohort


def _list(source: BreakHis | Images) -> Listing:
    listing = breakhis.list_images(source) if isinstance(source, BreakHis) else folders.list_images(source)
    listing.covariates = choose_subgroup(listing.images, source, listing.covariates)
    return listing


def _sift(listing: Listing, shards: Sequence[Shard]) -> tuple[list[ImageSample], list[str]]:
    """The images that are fit to use, and notes on them."""
    listing.images.sort(key=lambda image: (image.name, image.source))
    _add_pixels(usable(listing.images), shards)
    leave_out_empty(listing.images)
    drop_copies(listing.images)
    kept = usable(listing.images)
    return kept, mark_twins(kept) + _note_on_sizes([(image.measures.width, image.measures.height) for image in kept])


def _cohort(listing: Listing, shards: Sequence[Shard], sets: Sequence[str], notes: list[str]) -> Cohort:
    features = {name: _feature_table(name, usable(listing.images), shards) for name in sets}
    return make_cohort(listing.images, features, listing.covariates, notes=notes, recipe=listing.recipe)


def _add_pixels(images: list[ImageSample], shards: Sequence[Shard]) -> None:
    places = {str(Path(path)): (shard, row) for shard in shards for row, path in enumerate(shard["paths"])}
    cut = {path: found for shard in shards for path, found in shard["cut"].items()}
    for image in images:
        if found := cut.get(image.source):
            image.measures = Measures(**found["measures"])
            image.boxes, image.tile_features = found.get("boxes", ()), found.get("features", {})
            image.features = {name: np.median(matrix, axis=0) for name, matrix in image.tile_features.items()}
        elif image.source in places:
            shard, row = places[image.source]
            image.measures = Measures(**shard["measures"][row])
            image.features = {name: matrix[row] for name, matrix in shard["features"].items()}
        else:
            raise InputError(f"{image.source} appeared after the features were extracted. Run again.")


def _note_on_sizes(sizes: list[tuple[int, int]]) -> list[str]:
    """A few rows more or less, as in BreakHis, are a crop; more may be another camera or magnification."""
    smallest, largest = min(sizes, key=max, default=(0, 0)), max(sizes, key=max, default=(0, 0))
    if max(largest) <= 1.1 * max(smallest):
        return []
    return [
        f"The images range from {smallest[0]} × {smallest[1]} to {largest[0]} × {largest[1]} pixels. "
        "Texture is measured in pixels, so check that they share one magnification and resolution."
    ]


def _feature_table(name: str, images: list[ImageSample], shards: Sequence[Shard]) -> pd.DataFrame:
    # A shard in which no image could be used may know no columns.
    known = {tuple(shard["columns"][name]) for shard in shards if shard["columns"][name]}
    if len(known) > 1:
        raise InputError(f"The function of `{name}` must give the same features for every image, and does not.")
    columns = next(iter(known), ())
    rows = np.array([image.features[name] for image in images], dtype=np.float64)
    return pd.DataFrame(rows.reshape(len(images), len(columns)), columns=list(columns), copy=False)
