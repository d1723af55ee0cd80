"""Image files to measures and feature matrices, on a pool of threads."""

import math
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from dkrlvoc.arrays import Array
from dkrlvoc.datasets.images.feature_sets import FeatureSet
from dkrlvoc.datasets.images.measures import Measures, measure
from dkrlvoc.datasets.images.pixels import UnreadableImage, open_image
from dkrlvoc.errors import InputError

# Larger images take turns, so that memory does not grow with their size times the number of workers.
LARGE_IMAGE_PIXELS = 2_000_000
BATCH_IMAGES = 16


def extract(
    paths: Sequence[Path], sets: Sequence[FeatureSet], workers: int = 1, progress: Callable[[], object] = lambda: None
) -> dict[str, Any]:
    """Decode each image once, measure it and compute its features. `progress` is called after each image.

    `paths`, `measures` and each set's matrix in `features` have a row for each path. The features are NaN for a file
    that cannot be read, a mask, and a picture without tissue. `columns` and `origins` are the sets' own.
    """
    measures = [Measures() for _ in paths]
    values: dict[str, dict[int, Array]] = {one.name: {} for one in sets}
    turn = threading.Lock()
    wholes = {part.name: whole for part in sets for whole in sets if _is_part(part, whole)}

    def describe(batch: dict[int, Array]) -> None:
        for one in sets:
            if one.name not in wholes:
                values[one.name].update(zip(batch, _features(one, batch, paths), strict=True))

    def fill(rows: range) -> int:
        batch = {}
        for row in rows:
            try:
                with open_image(Path(paths[row])) as file:
                    large = file.width * file.height > LARGE_IMAGE_PIXELS
                    with turn if large else nullcontext():
                        rgb = file.decode()
                        measures[row] = measure(rgb, file.lossy, file.microns_per_pixel)
                        if measures[row].holds_tissue and not measures[row].is_mask:
                            batch[row] = rgb
                        if large:
                            describe(batch)
                            batch.clear()
                        del rgb
            except UnreadableImage as error:
                measures[row] = Measures(error.reason, error.damaged)
        describe(batch)
        return len(rows)

    size = max(1, min(BATCH_IMAGES, math.ceil(len(paths) / workers)))
    batches = [range(len(paths))[start : start + size] for start in range(0, len(paths), size)]
    # One BLAS thread each: how BLAS splits a product can change its last bit.
    with threadpool_limits(limits=1), ThreadPoolExecutor(workers) as pool:
        for done in pool.map(fill, batches):
            for _ in range(done):
                progress()
    features = {one.name: _matrix(values[one.name], len(paths), len(one.columns)) for one in sets}
    for part in sets:
        if whole := wholes.get(part.name):
            features[part.name] = features[whole.name][:, [whole.columns.index(name) for name in part.columns]]
    return {
        "paths": list(map(str, paths)),
        "measures": list(map(vars, measures)),
        "features": features,
        "columns": {one.name: one.columns for one in sets},
        "origins": {one.name: one.origin for one in sets},
    }


def _is_part(part: FeatureSet, whole: FeatureSet) -> bool:
    """Among the built-in sets, values of one name are the same values, and need computing only once."""
    return not part.origin and not whole.origin and set(part.columns) < set(whole.columns)


def _features(feature_set: FeatureSet, batch: dict[int, Array], paths: Sequence[Path]) -> Array:
    try:
        return feature_set(list(batch.values()))
    except InputError as error:
        if len(batch) == 1:
            raise InputError(f"{paths[next(iter(batch))]}: {error}") from error
        # One at a time, to name the image.
        return np.vstack([_features(feature_set, {row: rgb}, paths) for row, rgb in batch.items()])


def _matrix(rows: dict[int, Array], n_rows: int, n_columns: int) -> Array:
    matrix = np.full((n_rows, n_columns), np.nan, dtype=np.float32)
    for row, values in rows.items():
        matrix[row] = values
    return matrix
