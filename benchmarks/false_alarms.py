"""The share of new targets flagged at reject = 10%, by every kernel method at every corner of the C grid.

DKRLVOC_DATA=folder python benchmarks/false_alarms.py
"""

import common  # isort: skip
from itertools import product

import numpy as np
import pandas as pd
from sklearn.base import clone

from dkrlvoc import DKRLVOC, MLOCKELM, OCKELM, OCSVM, VOCKELM, Ensemble
from dkrlvoc.selection.scaling import mean_and_spread

SPLITS, ENDS = 60, (2.0**-5, 2.0**5)
MODELS = [
    *(method(C=C) for method in (OCKELM, VOCKELM) for C in ENDS),
    *(method(C=C, C_final=C_final) for method in (MLOCKELM, DKRLVOC) for C, C_final in product(ENDS, ENDS)),
]
MODELS += [*(clone(model).set_params(conventions="released") for model in MODELS), OCSVM(), Ensemble()]


def flagged_shares(targets, n_train):
    """For each model, the mean over splits. The z-scores come from the training targets."""
    shares = []
    for seed in range(SPLITS):
        train, new = np.split(np.random.default_rng(seed).permutation(targets), [n_train])
        mean, spread = mean_and_spread(train)
        shares.append([np.mean(m.fit((train - mean) / spread).predict((new - mean) / spread) == -1) for m in MODELS])
    return 100 * np.mean(shares, axis=0)


if __name__ == "__main__":
    rows = []
    for path in sorted((common.real_data() / "published_splits").glob("*.csv")):
        table = pd.read_csv(path)
        targets = table[table["label"].isin(["target", "CN"])]
        # As many training rows as the published split has, and 100 where there are enough.
        sizes = {min(100, (targets["split"] != "test").sum()), *([100] if len(targets) > 120 else [])}
        for n_train in sorted(sizes):
            shares = flagged_shares(targets.drop(columns=["label", "split"]).to_numpy(), n_train)
            rows.append([path.stem, n_train, f"{shares.min():.1f}%", f"{shares.max():.1f}%"])
    common.print_table(["Set", "Training rows", f"Lowest of {len(MODELS)} models", "Highest"], rows)
