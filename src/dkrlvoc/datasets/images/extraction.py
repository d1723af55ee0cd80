"""Image files to measures and feature matrices, on all cores."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from dkrlvoc.arrays import Array
from dkrlvoc.datasets.images.feature_sets import FeatureSet, features_by_set
from dkrlvoc.datasets.images.measures import Measures, measure
from dkrlvoc.datasets.images.pixels import UnreadableImage, open_image
from dkrlvoc.errors import InputError

# Larger images take turns, so that memory does not grow with their size times the number of workers.
LARGE_IMAGE_PIXELS = 2_000_000
BATCH_IMAGES = 16
# Threads take turns at Python's lock. A process pays for its start once it has this many pictures.
PICTURES_A_PROCESS = 100


def processes_for(n_pictures: int, sets: Sequence[FeatureSet], workers: int) -> int:
    """How many to start, or 0 if threads do better."""
    count = min(workers, n_pictures // PICTURES_A_PROCESS)
    # A network has threads of its own, and a user's function may not survive the way to another process.
    return count if count > 1 and not any(one.origin for one in sets) else 0


def pool_of(processes: int, threads: int) -> Parallel:
    return Parallel(processes or threads, require=None if processes else "sharedmem", return_as="generator")


def extract(
    paths: Sequence[Path], sets: Sequence[FeatureSet], workers: int = 1, progress: Callable[[], object] = lambda: None
) -> dict[str, Any]:
    """Decode each image once, measure it and compute its features. `progress` is called after each image.

    `paths`, `measures` and each set's matrix in `features` have a row for each path. The features are NaN for a file
    that cannot be read, a mask, and a picture without tissue. `columns` and `origins` are the sets' own.
    """
    measures: dict[int, Measures] = {}
    values: dict[str, dict[int, Array]] = {one.name: {} for one in sets}

    def keep(found: dict[int, Measures], rows: list[int], matrices: dict[str, Array]) -> None:
        measures.update(found)
        for name, matrix in matrices.items():
            values[name].update(zip(rows, matrix, strict=True))
        for _ in found:
            progress()

    processes = processes_for(len(paths), sets, workers)
    # A process may be left from an earlier call, in another working directory.
    files = [(row, Path(path).absolute() if processes else Path(path)) for row, path in enumerate(paths)]
    size = max(1, min(BATCH_IMAGES, math.ceil(len(paths) / workers)))
    batches = (dict(files[start : start + size]) for start in range(0, len(files), size))
    describe = _describe_apart if processes else _describe
    # One BLAS thread each: how BLAS splits a product can change its last bit.
    with threadpool_limits(limits=1):
        calls = (delayed(describe)(batch, sets, LARGE_IMAGE_PIXELS) for batch in batches)
        for described in pool_of(processes, workers)(calls):
            keep(*described)
        for row, path in files:
            if row not in measures:
                keep(*_describe({row: path}, sets, math.inf))
    features = {one.name: _matrix(values[one.name], len(paths), len(one.columns)) for one in sets}
    return {
        "paths": list(map(str, paths)),
        "measures": [vars(measures[row]) for row in range(len(paths))],
        "features": features,
        "columns": {one.name: one.columns for one in sets},
        "origins": {one.name: one.origin for one in sets},
    }


def _describe(
    paths: dict[int, Path], sets: Sequence[FeatureSet], most_pixels: float
) -> tuple[dict[int, Measures], list[int], dict[str, Array]]:
    """The measures by row, the rows that have features, and those features. A larger image is passed over."""
    measures, pictures = {}, {}
    for row, path in paths.items():
        try:
            with open_image(path) as file:
                if file.width * file.height <= most_pixels:
                    measures[row] = measure(rgb := file.decode(), file.lossy, file.microns_per_pixel)
                    if measures[row].holds_tissue and not measures[row].is_mask:
                        pictures[row] = rgb
        except UnreadableImage as error:
            measures[row] = Measures(error.reason, error.damaged)
    return measures, list(pictures), _features(sets, pictures, paths)


def _describe_apart(*arguments: Any) -> Any:
    with threadpool_limits(limits=1):
        return _describe(*arguments)


def _features(sets: Sequence[FeatureSet], batch: dict[int, Array], paths: dict[int, Path]) -> dict[str, Array]:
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
