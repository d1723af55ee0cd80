"""`Ensemble()` beside scikit-learn's detectors on the public tables, with no outlier seen and nothing tuned.

DKRLVOC_DATA=folder python benchmarks/no_outliers.py
"""

import common  # isort: skip
import numpy as np
import pandas as pd
import studies
from sklearn.ensemble import IsolationForest
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import LocalOutlierFactor, NearestNeighbors
from sklearn.svm import OneClassSVM

from dkrlvoc import Ensemble
from dkrlvoc.datasets.benchmark.catalogue import catalogue
from dkrlvoc.selection.preparation import prepare, standard_preparation

SPLITS = 10
# Ensemble's default members were chosen on every other set, starting with the first. The rest played no part.
DEVELOPMENT_SETS = list(catalogue())[::2]
DETECTORS = {
    # The threshold does not change the ranking, so its calibration is skipped.
    "Ensemble": lambda train, new: -Ensemble(threshold="training").fit(train).score_samples(new),
    "OneClassSVM": lambda train, new: -OneClassSVM().fit(train).score_samples(new),
    "IsolationForest": lambda train, new: -IsolationForest(random_state=0).fit(train).score_samples(new),
    "LOF": lambda train, new: -LocalOutlierFactor(min(20, len(train) - 1), novelty=True).fit(train).score_samples(new),
    "5-NN": lambda train, new: NearestNeighbors(n_neighbors=5).fit(train).kneighbors(new)[0][:, -1],
}


def aurocs(X, is_target, seed):
    """Half of the targets train; the other half and all outliers are scored."""
    targets = np.random.default_rng(seed).permutation(np.flatnonzero(is_target))
    trained = np.isin(np.arange(len(X)), targets[: len(targets) // 2])
    preparation = standard_preparation().learn(X[trained])
    train, new = prepare(preparation, X[trained]), prepare(preparation, X[~trained])
    return {name: 100 * roc_auc_score(~is_target[~trained], score(train, new)) for name, score in DETECTORS.items()}


if __name__ == "__main__":
    results, named = {}, {}
    for name, entry in catalogue().items():
        cohort = studies.read(studies.spec_of(kind="benchmark", name=name, path=str(common.real_data() / "uci"))).cohort
        targets = np.atleast_1d(entry["healthy"] or entry["target"])
        X, labels = cohort.features["all"].to_numpy(), cohort.samples["label"].to_numpy()
        runs = [aurocs(X, labels == targets[seed % len(targets)], seed) for seed in range(SPLITS)]
        results[name], named[name] = pd.DataFrame(runs).mean(), targets[0] if len(targets) == 1 else "each in turn"
    table = pd.DataFrame(results).T
    means = {"Mean": table.mean(), "Mean of the held-out sets": table.drop(DEVELOPMENT_SETS).mean()}
    rows = [
        [name + " *" * (name in DEVELOPMENT_SETS), named.get(name, ""), *(f"{value:.1f}" for value in values)]
        for name, values in (results | means).items()
    ]
    common.print_table(["Set", "Target", *DETECTORS], rows)
