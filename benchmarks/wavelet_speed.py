"""Time for one image on one core, from file to features, against a plain scikit-image and PyWavelets script.

    DKRLVOC_DATA=folder python benchmarks/wavelet_speed.py      # the images are under folder/breakhis

Without DKRLVOC_DATA it uses synthetic pictures of the same size.
"""

import os
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pywt
from skimage import color, io
from threadpoolctl import threadpool_limits

from dkrlvoc import image_features
from dkrlvoc.datasets.images.extraction import extract
from dkrlvoc.datasets.images.feature_sets import open_feature_set
from dkrlvoc.datasets.images.features.registry import IMAGE_FEATURES
from dkrlvoc.datasets.images.pixels import read_rgb
from dkrlvoc.demo.slides import write_slides

IMAGES, ROUNDS = 60, 6
# The workflow also checks each image for copies, glass and blur, which the plain script does not.
CHECKED = "wavelet, with the workflow's checks"
SPEED_UPS = {"wavelet": 3, CHECKED: 3}
MOST_TISSUE_MS = 40


def plain_script(paths):
    rows = []
    for path in paths:
        approximation, bands = color.rgb2gray(io.imread(path)), []
        for _ in range(3):
            approximation, details = pywt.dwt2(approximation, "db4", mode="symmetric")
            bands += [approximation, *details]
        rows.append(np.concatenate([np.quantile(band, (np.arange(64) + 0.5) / 64) for band in bands]))
    return np.array(rows)


def package(name, paths):
    return np.array([image_features(read_rgb(path), name) for path in paths])


def with_checks(paths):
    return extract(paths, [open_feature_set("wavelet")])["features"]["wavelet"]


def find_images(scratch):
    if folder := os.environ.get("DKRLVOC_DATA"):
        return sorted(Path(folder, "breakhis").rglob("*.png"))[:IMAGES]
    write_slides(scratch)
    tiles = np.array([io.imread(path) for path in sorted(scratch.rglob("*.png"))])
    paths = [scratch / f"{number}.png" for number in range(IMAGES)]
    rng = np.random.default_rng(0)
    for path in paths:
        io.imsave(path, np.vstack([np.hstack(rng.choice(tiles, 8)) for _ in range(8)])[:460, :700])
    return paths


def main():
    contenders = {"plain script": plain_script, CHECKED: with_checks}
    contenders |= {name: partial(package, name) for name in IMAGE_FEATURES}
    times, results = {name: [] for name in contenders}, {}
    with TemporaryDirectory() as scratch, threadpool_limits(limits=1):
        paths = find_images(Path(scratch))
        for _ in range(ROUNDS):
            for name, compute in contenders.items():
                start = time.process_time()
                results[name] = compute(paths)
                times[name].append(1000 * (time.process_time() - start) / len(paths))
    for name, rounds in times.items():
        print(f"{name:36} {min(rounds):5.1f} ms of CPU time an image")
    reached = [min(times["tissue"]) <= MOST_TISSUE_MS]
    for name, goal in SPEED_UPS.items():
        difference = np.abs(results[name] - results["plain script"]).max()
        ratio = min(times["plain script"]) / min(times[name])
        print(f"{name}: {ratio:.1f} times as fast (goal {goal}); the largest difference is {difference:.1e}")
        reached.append(ratio >= goal and difference < 1e-5)
    return 0 if all(reached) else 1


if __name__ == "__main__":
    sys.exit(main())
