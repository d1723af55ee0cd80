"""VOCKELM's test F1 on the authors' splits, under each of many seeds of k-means.

DKRLVOC_DATA=folder python benchmarks/vockelm_seeds.py
"""

import common  # isort: skip

import numpy as np
import studies

PAPER = {"iris": 93.62, "breast_cancer": 76.68}
SEEDS = range(30)


def row(name, paper):
    path = common.real_data() / f"published_splits/{name}.csv"
    spec = studies.spec_of(kind="table", path=str(path), label="label", split="split") | {"conventions": "released"}
    study = studies.read(spec)
    metrics = (studies.sample_metrics(study, spec | {"seed": seed}, "vockelm", "all", "paper") for seed in SEEDS)
    f1 = np.array([100 * table["f1"].iloc[0] for table in metrics]).round(2)
    matching = ", ".join(map(str, np.flatnonzero(f1 == paper)))
    return [name, paper, f"{f1[0]:.2f}", f"{f1.min():.2f} to {f1.max():.2f}", matching]


if __name__ == "__main__":
    header = ["", "Paper", "Seed 0", f"Over {len(SEEDS)} seeds", "Seeds that give the paper's F1"]
    common.print_table(header, (row(name, paper) for name, paper in PAPER.items()))
