"""Large images made of colon tiles from patients that the model has not seen: the call on each, and its map.

DKRLVOC_DATA=folder python benchmarks/mosaics.py [MOSAICS OF EACH SORT IN EACH FOLD]
"""

import common  # isort: skip
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import studies
from PIL import Image

from dkrlvoc import predict
from dkrlvoc.config.settings import Method, Settings
from dkrlvoc.datasets.cohort import subset
from dkrlvoc.deployment.fitting import fit_models
from dkrlvoc.selection.folds import deal
from dkrlvoc.selection.metrics import auroc
from dkrlvoc.tsv import read_tsv

TILE, SIDE, BLOCK, FOLDS = 224, 18, 4, 3
SORTS = ["all cancer", "one block of cancer", "no cancer", "no cancer, one patient"]


def mosaic(samples, sort, rng):
    """The picture, and where its cancer is. The block is one patient's, and a twentieth of the area."""
    cancer = np.full((SIDE, SIDE), sort == "all cancer")
    pools = {ill: samples[(samples["label"] == "adenocarcinoma") == ill] for ill in (False, True)}
    if sort == "one block of cancer":
        top, left = rng.integers(SIDE - BLOCK + 1, size=2)
        cancer[top : top + BLOCK, left : left + BLOCK] = True
    if sort in ("one block of cancer", "no cancer, one patient"):
        pool = pools[cancer.any()]
        pools[cancer.any()] = pool[pool["group"] == rng.choice(pool["group"].unique())]
    pictures = {ill: [np.asarray(Image.open(path).convert("RGB")) for path in pools[ill]["source"]] for ill in pools}
    rows = [
        [np.rot90(pictures[ill][rng.integers(len(pictures[ill]))], rng.integers(4)) for ill in row] for row in cancer
    ]
    return np.vstack([np.hstack(row) for row in rows]), np.kron(cancer, np.ones((TILE, TILE), dtype=bool))


def scored(model, picture, cancer, folder):
    Image.fromarray(picture).save(folder / "mosaic.bmp")
    (call,) = predict(model, folder / "mosaic.bmp", output=folder / "scores.tsv")["flagged"]
    tiles = read_tsv(folder / "scores.tiles.tsv")
    shares = [cancer[tile.y : tile.y + TILE, tile.x : tile.x + TILE].mean() for tile in tiles.itertuples()]
    return {"flagged": bool(call), "auroc": auroc(tiles["anomaly_score"].to_numpy(), np.array(shares) > 0.5)}


def records(count, folder):
    data, rng = common.real_data(), np.random.default_rng(0)
    tasks = [{"target": ["normal", "polyp"], "outlier": "adenocarcinoma"}]
    keys = {"path": str(data / "colon"), "labels": str(data / "colon.csv"), "features": ["tissue"], "tasks": tasks}
    study = studies.read(spec := studies.spec_of(kind="images", **keys))
    samples = study.cohort.samples
    folds = deal(samples["group"].to_numpy(str), (samples["label"] == "adenocarcinoma").to_numpy(), FOLDS, rng)
    for fold in range(FOLDS):
        training = replace(study, cohort=subset(study.cohort, folds != fold))
        _, _, model = next(fit_models(training, Settings.of(spec).fitting, Method("guided")))
        for sort in SORTS * count:
            picture, cancer = mosaic(samples[folds == fold], sort, rng)
            yield {"sort": sort, "seams": "in line"} | scored(model, picture, cancer, folder)
            if sort in ("one block of cancer", "no cancer"):
                y, x = rng.integers(TILE // 8, 7 * TILE // 8, size=2)
                yield {"sort": sort, "seams": "shifted"} | scored(model, picture[y:, x:], cancer[y:, x:], folder)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        table = pd.DataFrame(records(int(sys.argv[1]) if sys.argv[1:] else 10, Path(scratch)))
    rows = (
        [*key, f"{own['flagged'].sum()} of {len(own)}", f"{own['auroc'].astype(float).mean():.3f}".replace("nan", "")]
        for key, own in table.groupby(["sort", "seams"], sort=False)
    )
    common.print_table(["Mosaic", "Tiles and seams", "Flagged", "Mean AUROC of the map"], rows)
