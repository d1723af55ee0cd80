"""`Ensemble().fit` with its calibration, and the share of new targets that it then flags.

python benchmarks/ensemble_speed.py
"""

import common  # isort: skip
import numpy as np

from dkrlvoc import Ensemble

FEATURES, NEW_ROWS = 30, 5000


def row(n_rows):
    rng, size = np.random.default_rng(0), n_rows + NEW_ROWS
    X = rng.normal(size=(size, 5)) @ rng.normal(size=(5, FEATURES)) + rng.normal(size=(size, FEATURES))
    seconds, model = common.timed(lambda: Ensemble().fit(X[:n_rows]), repeats=3)
    return [f"{n_rows:,} × {FEATURES}", f"{seconds:.2f} s", f"{np.mean(model.predict(X[n_rows:]) == -1):.1%}"]


if __name__ == "__main__":
    common.print_table(["Training rows", "Fit", "New targets flagged"], map(row, (200, 2000)))
