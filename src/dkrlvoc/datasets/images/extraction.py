"""Image files to feature matrices, on a pool of threads."""

import hashlib
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from dkrlvoc.arrays import Array
from dkrlvoc.datasets.images.features.registry import image_feature_set
from dkrlvoc.datasets.images.pixels import UnreadableImage, count_pixels, read_rgb

# Larger images take turns, so that memory does not grow with their size times the number of workers.
LARGE_IMAGE_PIXELS = 2_000_000


def extract(
    paths: Sequence[Path], sets: Sequence[str], workers: int = 1, progress: Callable[[], object] | None = None
) -> dict[str, Any]:
    """Decode each image once and compute the named feature sets. `progress` is called after each image.

    Every entry of the result has a row for each path: `paths`; `digests`, equal where the pixels are; `sizes`, as
    width and height; `errors`, "" or why the image cannot be used, and whether it is `damaged`; and in `features` a
    float32 matrix for each set, NaN where there is an error.
    """
    feature_sets = {name: image_feature_set(name) for name in sets}
    features = {
        name: np.full((len(paths), len(columns)), np.nan, dtype=np.float32)
        for name, (_, columns) in feature_sets.items()
    }
    sizes = np.zeros((len(paths), 2), dtype=np.int64)
    digests, errors, damaged = [""] * len(paths), [""] * len(paths), [False] * len(paths)
    turn = threading.Lock()

    def measure(row: int, rgb: Array) -> None:
        sizes[row] = rgb.shape[1::-1]
        digests[row] = _digest(rgb)
        for name, (compute, _) in feature_sets.items():
            features[name][row] = compute(rgb)

    def fill(row: int) -> None:
        path = Path(paths[row])
        try:
            with turn if workers > 1 and count_pixels(path) > LARGE_IMAGE_PIXELS else nullcontext():
                measure(row, read_rgb(path))
        except UnreadableImage as error:
            errors[row], damaged[row] = error.reason, error.damaged

    # One BLAS thread each: how BLAS splits a product can change its last bit.
    with threadpool_limits(limits=1), ThreadPoolExecutor(workers) as pool:
        for _ in pool.map(fill, range(len(paths))):
            if progress:
                progress()
    about = {"paths": list(map(str, paths)), "digests": digests, "sizes": sizes, "errors": errors, "damaged": damaged}
    return about | {"features": features}


def _digest(rgb: Array) -> str:
    digest = hashlib.sha256(str(rgb.shape).encode())
    digest.update(np.ascontiguousarray(rgb).data)
    return digest.hexdigest()[:32]
