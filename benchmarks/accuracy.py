"""The paper's tumour pairs, a check for leaks, and the Alzheimer's matrix, through the workflow's own protocols.

DKRLVOC_DATA=folder python benchmarks/accuracy.py
"""

import common  # isort: skip
from dataclasses import replace

import numpy as np
import studies

from dkrlvoc.evaluation.tables import intervals_table

SHUFFLES = 100
PAIR_RUNS = [
    ("dkrlvoc", "wavelet"),
    ("dkrlvoc", "stain"),
    *(("ensemble", name) for name in ("wavelet", "stain", "tissue")),
]


def paper_pairs(study, spec):
    pairs = replace(study, tasks=study.tasks[:16])
    f1 = {
        (method, features): 100
        * studies.sample_metrics(pairs, spec, method, features, "paper").groupby("repeat")["f1"].mean()
        for method, features in PAIR_RUNS
    }
    gains = {key: values - f1["dkrlvoc", "wavelet"] for key, values in f1.items()}
    rows = [[*key, f"{f1[key].mean():.1f}", f"{gains[key].mean():+.1f} ± {gains[key].sem():.1f}"] for key in f1]
    common.print_table(["Method", "Features", "Mean pair F1", "Gain ± SE over splits"], rows)


def strict(study, spec, runs):
    outcomes = [one for method, features in runs for one in studies.outcomes(study, spec, method, features, "strict")]
    table = intervals_table(study, outcomes, spec["seed"]).set_index(["method", "features", "level", "metric"])
    columns = [("sample", "auroc"), ("patient", "auroc"), ("sample", "detection_rate"), ("sample", "false_alarm_rate")]
    cell = "{0[estimate]:.3f} ({0[low]:.2f}–{0[high]:.2f})".format
    rows = [[*run, *(cell(table.loc[(*run, *column)]) for column in columns)] for run in runs]
    common.print_table(["Method", "Features", "AUROC", "AUROC by patient", "Detection", "False alarms"], rows)


def shuffled(study, spec, method):
    """Each patient takes another's label, so any AUROC away from a half is a leak or a bias."""
    samples, aurocs = study.cohort.samples, []
    labels = samples.groupby("group")["label"].first()
    for seed in range(SHUFFLES):
        dealt = dict(zip(labels.index, np.random.default_rng(seed).permutation(labels), strict=True))
        cohort = replace(study.cohort, samples=samples.assign(label=samples["group"].map(dealt)))
        once = spec | {"seed": seed, "repeats": {"strict": 1}}
        aurocs.append(
            studies.sample_metrics(replace(study, cohort=cohort), once, method, "tissue", "strict")["auroc"].item()
        )
    return [method, f"{np.mean(aurocs):.3f}", f"{np.quantile(aurocs, 0.95):.3f}"]


if __name__ == "__main__":
    data = common.real_data()
    spec = studies.spec_of(kind="breakhis", path=str(data / "breakhis"), magnification=100, repeats={"paper": 50})
    study = studies.read(spec)
    paper_pairs(study, spec)
    study = replace(study, tasks=study.tasks[16:])
    rows = (shuffled(study, spec, method) for method in ("ockelm", "guided"))
    common.print_table([f"{SHUFFLES} shuffles", "Mean AUROC", "95th percentile"], rows)

    path = str(data / "published_splits/alzheimer.csv")
    spec = studies.spec_of(kind="table", path=path, label="label", split="split", tasks=[{"target": "CN"}], repeats=20)
    strict(studies.read(spec), spec, [(method, "all") for method in ("dkrlvoc", "deviation", "ensemble", "guided")])
