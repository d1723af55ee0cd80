"""Cancer in unseen patients, on three collections of H&E images: the `strict` protocol, over five repeats.

DKRLVOC_DATA=folder python benchmarks/histology.py
"""

import common  # isort: skip
from collections import defaultdict

import numpy as np
import studies

from dkrlvoc import Ensemble, Guided
from dkrlvoc.config.settings import Settings
from dkrlvoc.evaluation.intervals import Tested
from dkrlvoc.evaluation.left_out import left_out_table
from dkrlvoc.evaluation.splits import make_splits, rounds
from dkrlvoc.evaluation.tables import interval_records, intervals_table
from dkrlvoc.selection.folds import codes

REPEATS, FEW = 5, 3
METRICS = {"auroc": "AUROC", "detection_rate": "Detected", "false_alarm_rate": "False alarms"}


def collections(data):
    def folder(name, target, outlier):
        keys = {"path": str(data / name), "labels": str(data / f"{name}.csv"), "id": "file", "group": "patient"}
        return keys | {"kind": "images", "label": "label", "tasks": [{"target": target, "outlier": outlier}]}

    subtypes = {"target": ["AN", "FA", "PT", "TA"], "outlier": ["DC", "LC", "MC", "PC"]}
    return {
        "Colon": folder("colon", ["normal", "polyp"], "adenocarcinoma"),
        "Breast patches": folder("breast_patches", "other", "idc"),
        "BreakHis": {"kind": "breakhis", "path": str(data / "breakhis"), "magnification": 100, "tasks": [subtypes]},
    }


def cells(records):
    found = {record["metric"]: record for record in records}
    formats = "{estimate:.3f} ({low:.2f}–{high:.2f})", "{estimate:.0%} ({low:.0%}–{high:.0%})", "{estimate:.0%}"
    return [form.format(**found[metric]).replace("%–", "–") for metric, form in zip(METRICS, formats, strict=True)]


def in_the_workflow(study, spec, method, features):
    table = intervals_table(study, studies.outcomes(study, spec, method, features, "strict"), spec["seed"])
    return cells(table.query("level == 'sample'").to_dict("records"))


def shown_few(study, spec, n_patients):
    """The same folds, with all but some outlier patients hidden from training. With none it is `Ensemble`."""
    X, samples, task = study.cohort.features["tissue"], study.cohort.samples, study.tasks[0]
    patients, is_outlier = codes(samples["group"].to_numpy(str)), samples["label"].isin(task.outlier).to_numpy()
    used, rng = samples["label"].isin(task.target + task.outlier).to_numpy(), np.random.default_rng(0)
    repeats = defaultdict(lambda: np.zeros((2, len(X))))
    for division in rounds(study, make_splits(study, Settings.of(spec).splitting), "strict"):
        shown = rng.choice(np.unique(patients[is_outlier & ~division.test]), n_patients, replace=False)
        rows = used & ~division.test & (~is_outlier | np.isin(patients, shown))
        model = (Guided() if n_patients else Ensemble()).fit(X[rows], np.where(is_outlier[rows], -1, 1), patients[rows])
        scores = -model.score_samples(X[division.test])
        repeats[division.repeat][:, division.test] = model.held_out_.surprise(scores), scores > -model.offset_
    tested = [Tested(is_outlier[used], patients[used], *results[:, used]) for results in repeats.values()]
    return cells(interval_records({"few": tested}, spec["seed"]))


def rows_of(study, spec):
    yield "`dkrlvoc` on `wavelet`, as in the paper", *in_the_workflow(study, spec, "dkrlvoc", "wavelet")
    yield "`ensemble` on `stain`", *in_the_workflow(study, spec, "ensemble", "stain")
    yield "`ensemble` on `tissue`", *in_the_workflow(study, spec, "ensemble", "tissue")
    yield "The same, with no outliers seen", *shown_few(study, spec, 0)
    yield "`guided` on `stain`", *in_the_workflow(study, spec, "guided", "stain")
    yield "`guided` on `tissue`", *in_the_workflow(study, spec, "guided", "tissue")
    yield f"The same, shown {FEW} outlier patients", *shown_few(study, spec, FEW)


def never_shown(study, spec):
    once = spec | {"repeats": {"strict": 1}}
    runs = [
        one for method in ("guided", "ensemble") for one in studies.outcomes(study, once, method, "tissue", "strict")
    ]
    table = left_out_table(study, runs, spec["seed"]).groupby(["label", "method"])
    rows = [[*key, *cells(part.to_dict("records"))] for key, part in table]
    common.print_table(["Left out of `guided`", "Method", *METRICS.values()], rows)


if __name__ == "__main__":
    for name, keys in collections(common.real_data()).items():
        spec = studies.spec_of(**keys, repeats=REPEATS)
        common.print_table([name, *METRICS.values()], rows_of(studies.read(spec), spec))
        if name == "Colon":
            both = {"target": ["normal", "polyp"], "outlier": ["adenocarcinoma", "high_grade"]}
            spec |= {"tasks": [both]}
            never_shown(studies.read(spec), spec)
