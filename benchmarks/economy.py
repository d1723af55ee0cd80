"""What the `strict` protocol's coarse grids and small samples cost in AUROC, beside the whole search.

DKRLVOC_DATA=folder python benchmarks/economy.py REPEATS [DATASET ...]

With no dataset named it takes the small tables. The large ones, thyroid, colon and breast_patches, take minutes each.
"""

import common  # isort: skip
import sys
import time
from unittest.mock import patch

import numpy as np
import studies

from dkrlvoc.evaluation import setup, training

METHODS = ("vockelm", "mlockelm", "dkrlvoc", "ensemble")
TABLES = (
    "arrhythmia", "biomed", "breast_cancer", "caesarian", "cancer", "cardiotocography", "colposcopy", "cryotherapy",
    "hepatitis", "spect", "survival", "glass", "ionosphere", "iris", "thyroid",
)  # fmt: skip
SMALL = (*TABLES[:-1], "alzheimer")
WHOLE_LIMITS = {"calibrated": (600, 1500)}


def datasets(data):
    for name in TABLES:
        yield name, {"kind": "benchmark", "name": name, "path": str(data / "uci")}
    table = {"kind": "table", "label": "label", "split": "split", "tasks": [{"target": "CN"}]}
    yield "alzheimer", table | {"path": str(data / "published_splits/alzheimer.csv")}
    for name, target, outlier in ("colon", ["normal", "polyp"], "adenocarcinoma"), ("breast_patches", "other", "idc"):
        images = {
            "kind": "images",
            "path": str(data / name),
            "labels": str(data / f"{name}.csv"),
            "features": ["stain"],
        }
        yield name, images | {"tasks": [{"target": target, "outlier": outlier}]}


def aurocs(study, spec):
    """Of each method, and then the processor seconds of all."""
    started, features = time.process_time(), next(iter(study.cohort.features))
    found = [studies.sample_metrics(study, spec, method, features, "strict")["auroc"].mean() for method in METHODS]
    return [*found, time.process_time() - started]


def rows(repeats, names):
    def cells(whole, quick):
        return [
            *(f"{a:.3f} / {b:.3f}" for a, b in zip(whole[:-1], quick, strict=False)),
            f"{whole[-1]:.0f} / {quick[-1]:.0f}",
        ]

    results = []
    for name, dataset in datasets(common.real_data()):
        if name not in names:
            continue
        spec = studies.spec_of(**dataset, repeats=repeats)
        study = studies.read(spec)
        with patch.dict(setup.COARSE_GRIDS, clear=True), patch.dict(training.SEARCH_LIMITS, WHOLE_LIMITS):
            whole = aurocs(study, spec)
        results.append([whole, aurocs(study, spec)])
        yield [name, *cells(*results[-1])]
    yield ["Mean", *cells(*np.mean(results, axis=0))]


if __name__ == "__main__":
    measured = rows(int(sys.argv[1]), sys.argv[2:] or SMALL) if sys.argv[1:] else sys.exit(__doc__)
    common.print_table(["AUROC, whole / economical", *METHODS, "Seconds"], measured)
