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
from dkrlvoc.datasets.images.feature_sets import FeatureSet, features_by_set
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

    def describe(batch: dict[int, Array]) -> None:
        for name, matrix in _features(sets, batch, paths).items():
            values[name].update(zip(batch, matrix, strict=True))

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
    return {
        "paths": list(map(str, paths)),
        "measures": list(map(vars, measures)),
        "features": features,
        "columns": {one.name: one.columns for one in sets},
        "origins": {one.name: one.origin for one in sets},
    }


def _features(sets: Sequence[FeatureSet], batch: dict[int, Array], paths: Sequence[Path]) -> dict[str, Array]:
    try:
        return features_by_set(sets, list(batch.values()))
    except InputError as error:
        if len(batch) == 1:
            raise InputError(f"{paths[next(iter(batch))]}: {error}") from error
        # One at a time, to name the image.
        alone = [_features(sets, {row: rgb}, paths) for row, rgb in batch.items()]
        return {one.name: np.vstack([found[one.name] for found in alone]) for one in sets}


def _matrix(rows: dict[int, Array], n_rows: int, n_columns: int) -> Array:
    matrix = np.full((n_rows, n_columns), np.nan, dtype=np.float32)
    for row, values in rows.items():
        matrix[row] = values
    return matrix
