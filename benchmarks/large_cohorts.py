"""Time and memory on 100,000 targets, and the approximation's AUROC beside the exact solver's.

[DKRLVOC_DATA=folder] python benchmarks/large_cohorts.py
"""

import common  # isort: skip
import os
import resource
import warnings
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import studies
from sklearn.metrics import roc_auc_score

import dkrlvoc
from dkrlvoc.selection.scaling import mean_and_spread

METHODS = ("OCKELM", "VOCKELM", "MLOCKELM", "DKRLVOC", "Ensemble")
warnings.simplefilter("ignore", dkrlvoc.ApproximationWarning)


def brains(n, seed, atrophy=0.0):
    """91 features that share a few factors, as regional measures do. Atrophy lowers twenty of them."""
    rng = np.random.default_rng(seed)
    loadings = np.random.default_rng(0).normal(size=(8, 91)) / np.arange(2, 10)[:, None]
    return rng.normal(size=(n, 8)) @ loadings + 0.7 * rng.normal(size=(n, 91)) - atrophy * (np.arange(91) < 20)


def fit_large(method):
    X = brains(100_000, 1)
    labels = None
    if method == "Guided":
        X, labels = np.vstack([X, brains(10_000, 3, atrophy=1.0)]), np.repeat([1, -1], [100_000, 10_000])
    seconds, model = common.timed(lambda: getattr(dkrlvoc, method)().fit(X, labels))
    flagged = np.mean(model.predict(brains(10_000, 2)) == -1)
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return [method, f"{seconds:.0f} s", f"{gigabytes:.2f} GB", f"{100 * flagged:.1f}%"]


def comparisons():
    yield "made-up, 5,000 × 91", brains(5000, 1), brains(2000, 2), brains(2000, 3, atrophy=1.0)
    real = {"thyroid": ["normal"], "optdigits": list("01234567")} if "DKRLVOC_DATA" in os.environ else {}
    for name, labels in real.items():
        cohort = studies.read(studies.spec_of(kind="benchmark", name=name, path=str(common.real_data() / "uci"))).cohort
        X, is_target = cohort.features["all"].to_numpy(), cohort.samples["label"].isin(labels).to_numpy()
        train, new = np.split(np.random.default_rng(0).permutation(X[is_target]), [is_target.sum() - 500])
        mean, spread = mean_and_spread(train)
        yield (
            f"{name}, {len(train):,} × {X.shape[1]}",
            *((rows - mean) / spread for rows in (train, new, X[~is_target])),
        )


def auroc(method, max_exact_rows, train, targets, outliers):
    model = getattr(dkrlvoc, method)(threshold="training", max_exact_rows=max_exact_rows).fit(train)
    return roc_auc_score([1] * len(targets) + [0] * len(outliers), model.score_samples(np.vstack([targets, outliers])))


if __name__ == "__main__":
    # A fresh process for each, so that the peak memory is its own.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        common.print_table(
            ["Method", "Fit, calibrated", "Peak memory", "New targets flagged"],
            list(pool.map(fit_large, (*METHODS, "Guided"))),
        )
    rows = [
        [name, *(f"{auroc(method, 10**6, *data):.3f} / {auroc(method, 1, *data):.3f}" for method in METHODS)]
        for name, *data in comparisons()
    ]
    common.print_table(["AUROC, exact / approximate", *METHODS], rows)
