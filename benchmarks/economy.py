"""What the `strict` protocol's coarse grids and small samples cost in AUROC, beside the whole search.

DKRLVOC_DATA=folder python benchmarks/economy.py [DATASET ...]

With no dataset named it takes all that have a diagnosis. The large ones take minutes each.
"""

import common  # isort: skip
import sys
import time
from unittest.mock import patch

import brain_cohorts
import histology
import numpy as np
import studies

from dkrlvoc.evaluation import setup, training

METHODS = ("vockelm", "mlockelm", "dkrlvoc", "ensemble")
TABLES = (
    "arrhythmia", "biomed", "breast_cancer", "caesarian", "cancer", "cardiotocography", "colposcopy", "cryotherapy",
    "hepatitis", "spect", "survival", "glass", "ionosphere", "iris", "thyroid", "epileptic", "optdigits",
)  # fmt: skip
# What release 0.1.0 searched on.
WHOLE_LIMITS = {"calibrated": (600, 1500)}
# A cohort of more samples than this gets one repeat.
REPEATS, LARGE = 3, 700


def datasets(data):
    for name in TABLES:
        tasks = {"tasks": [{"target": "0"}]} if name == "optdigits" else {}
        yield name, {"kind": "benchmark", "name": name, "path": str(data / "uci")} | tasks
    table = {"kind": "table", "label": "label", "split": "split", "tasks": [{"target": "CN"}]}
    yield "alzheimer", table | {"path": str(data / "published_splits/alzheimer.csv")}
    yield "ABIDE", brain_cohorts.abide_keys()
    yield from histology.collections(data).items()


def aurocs(study, spec):
    """Of each method, and then the processor seconds of all."""
    started, features = time.process_time(), study.headline_set
    found = [studies.sample_metrics(study, spec, method, features, "strict")["auroc"].mean() for method in METHODS]
    return [*found, time.process_time() - started]


def rows(names):
    def cells(whole, quick):
        return [
            *(f"{a:.3f} / {b:.3f}" for a, b in zip(whole[:-1], quick, strict=False)),
            f"{whole[-1]:.0f} / {quick[-1]:.0f}",
        ]

    results = []
    for name, dataset in datasets(common.real_data()):
        if names and name not in names:
            continue
        study = studies.read(studies.spec_of(**dataset))
        spec = studies.spec_of(**dataset, repeats=1 if len(study.cohort.samples) > LARGE else REPEATS)
        with patch.dict(setup.COARSE_GRIDS, clear=True), patch.dict(training.SEARCH_LIMITS, WHOLE_LIMITS):
            whole = aurocs(study, spec)
        results.append([whole, aurocs(study, spec)])
        yield [name, *cells(*results[-1])]
    yield ["Mean", *cells(*np.mean(results, axis=0))]


if __name__ == "__main__":
    common.print_table(["AUROC, whole / economical", *METHODS, "Seconds"], rows(sys.argv[1:]))
