"""The features of large images and slides, tile by tile and on all cores."""

import hashlib
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from joblib import delayed
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from dkrlvoc.arrays import Array
from dkrlvoc.datasets.images.extraction import extract, pool_of, processes_for
from dkrlvoc.datasets.images.feature_sets import FeatureSet, features_by_set
from dkrlvoc.datasets.images.large import open_large
from dkrlvoc.datasets.images.measures import Measures, measure
from dkrlvoc.datasets.images.pixels import UnreadableImage
from dkrlvoc.datasets.images.quality import sharpness
from dkrlvoc.datasets.images.slides import Level, Pyramid
from dkrlvoc.datasets.images.tiling import Block, Tiling, blocks, is_to_cut, shrink_for, tissue_tiles
from dkrlvoc.errors import about


def extract_with_tiles(
    paths: Sequence[Path],
    sets: Sequence[FeatureSet],
    tiling: Tiling | None,
    workers: int,
    progress: Callable[[], object] = lambda: None,
) -> dict[str, Any]:
    """As `extract`, but the pictures that `tiling` cuts are under `cut`, by their paths.

    Each of those has `measures` that are typical of its tiles, their `boxes`, and a matrix of `features` for each set.
    """
    cut: dict[str, dict[str, Any]] = {}
    if not tiling:
        return extract(paths, sets, workers, progress) | {"cut": cut}
    for path in paths:
        try:
            with open_large(path) as picture:
                if is_to_cut(picture, tiling):
                    cut[str(path)] = _cut(picture, tiling, sets, workers)
                    progress()
        except UnreadableImage as error:
            cut[str(path)] = {"measures": vars(Measures(error.reason, error.damaged))}
    return extract([path for path in paths if str(path) not in cut], sets, workers, progress) | {"cut": cut}


def _describe(
    picture: Pyramid | Path, block: Block, tiling: Tiling, sets: Sequence[FeatureSet]
) -> tuple[list[Any], dict[str, Array], list[float]]:
    """A block's boxes and features, and the sharpness of a few of its tiles. Another process is given the path."""
    if isinstance(picture, Path):
        with threadpool_limits(limits=1), open_large(picture) as opened:
            return _describe(opened, block, tiling, sets)
    tiles = dict(tissue_tiles(picture, block, tiling))
    pictures = list(tiles.values())
    with about(picture.path):
        return list(tiles), features_by_set(sets, pictures), list(map(sharpness, pictures[::8]))


def _cut(picture: Pyramid, tiling: Tiling, sets: Sequence[FeatureSet], workers: int) -> dict[str, Any]:
    parts = blocks(picture, tiling)
    total = sum(block.n_tiles for block in parts)
    # A picture that is read whole is in this process's memory.
    processes = processes_for(total, sets, workers) if isinstance(picture.levels[0], Level) else 0
    pool, source = pool_of(processes, workers), picture.path.absolute() if processes else picture
    calls = (delayed(_describe)(source, block, tiling, sets) for block in parts)
    found = []
    bar = tqdm(
        total=total, desc=picture.path.name, unit="tile", file=sys.__stderr__, disable=None, delay=2, leave=False
    )
    with threadpool_limits(limits=1), bar:
        for block, described in zip(parts, pool(calls), strict=True):
            found += [described] if described[0] else []
            bar.update(block.n_tiles)
    if not found:
        return {"measures": vars(Measures(holds_tissue=False))}

    boxes, features, sharpnesses = zip(*found, strict=True)
    matrices = {one.name: np.concatenate([part[one.name] for part in features]) for one in sets}
    own = picture.microns_per_pixel
    measures = replace(
        # A new case is compared with no other picture, and needs no sketch.
        measure(picture.overview(256)) if tiling.every_image else Measures(),
        width=tiling.width,
        height=tiling.height,
        microns_per_pixel=own and own * shrink_for(tiling, own),
        lossy=picture.lossy,
        digest=hashlib.sha256(np.ascontiguousarray(matrices[sets[0].name]).data).hexdigest()[:32],
        is_mask=False,
        holds_tissue=True,
        sharpness=float(np.median(np.concatenate(sharpnesses))),
    )
    return {"measures": vars(measures), "boxes": np.concatenate(boxes), "features": matrices}
