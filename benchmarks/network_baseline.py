"""The usual baseline for histology: a pretrained ResNet-18 with five nearest neighbours, on unseen patients.

DKRLVOC_DATA=folder python benchmarks/network_baseline.py    (needs the extra `networks`)
"""

import common  # isort: skip

import studies

from dkrlvoc.config.settings import Method, Settings
from dkrlvoc.evaluation.protocols import evaluate
from dkrlvoc.evaluation.splits import make_splits
from dkrlvoc.evaluation.tables import intervals_table

SHARED = {"features": [{"name": "resnet18", "network": "timm/resnet18.a1_in1k"}], "repeats": 5, "protocols": ["strict"]}
METRICS = {"auroc": "AUROC", "detection_rate": "Detected", "false_alarm_rate": "False alarms"}


def datasets(data):
    def with_sheet(name, target, outlier):
        sheet, tasks = str(data / f"{name}.csv"), [{"target": target, "outlier": outlier}]
        return {"kind": "images", "path": str(data / name), "labels": sheet, "tasks": tasks}

    tasks = [{"target": ["AN", "FA", "PT", "TA"], "outlier": ["DC", "LC", "MC", "PC"]}]
    return {
        "colon": with_sheet("colon", ["normal", "polyp"], "adenocarcinoma"),
        "breast_patches": with_sheet("breast_patches", "other", "idc"),
        "BreakHis 100X": {"kind": "breakhis", "path": str(data / "breakhis"), "magnification": 100, "tasks": tasks},
    }


def measure(keys):
    spec = studies.spec_of(**keys, **SHARED)
    study, settings = studies.read(spec), Settings.of(spec)
    method, splits = Method("knn", {"n_neighbors": [5]}), make_splits(study, settings.splitting)
    outcomes = evaluate(study, splits, settings.fitting, method, ["resnet18"], ["strict"])
    table = intervals_table(study, outcomes, spec["seed"]).query("level == 'sample'").set_index("metric")
    return ["{estimate:.2f} ({low:.2f}–{high:.2f})".format(**table.loc[metric]) for metric in METRICS]


if __name__ == "__main__":
    rows = ([name, *measure(keys)] for name, keys in datasets(common.real_data()).items())
    common.print_table(["Images", *METRICS.values()], rows)
