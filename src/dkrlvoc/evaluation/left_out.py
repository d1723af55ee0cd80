"""How `guided` does on a label of outliers that it was never shown, beside `ensemble` on the same samples."""

from dataclasses import replace
from typing import Any

import pandas as pd

from dkrlvoc.arrays import Array
from dkrlvoc.datasets.study import Study
from dkrlvoc.evaluation.outcomes import Outcome
from dkrlvoc.evaluation.tables import Pooler, grouped, interval_records
from dkrlvoc.methods.registry import GUIDED

COLUMNS = ["task", "features", "label", "method", "metric", "estimate", "low", "high", "status"]
METRICS = ("auroc", "detection_rate", "false_alarm_rate")
COMPARED = "ensemble"


def _on_rows(outcome: Outcome, wanted: Array) -> Outcome:
    kept = wanted[outcome.rows]
    names = "rows", "scores", "flagged", "patient_flagged"
    return replace(outcome, **{name: getattr(outcome, name)[kept] for name in names})


def left_out_table(study: Study, outcomes: list[Outcome], seed: int) -> pd.DataFrame:
    pooler, labels = Pooler(study), study.cohort.samples["label"]
    targets = {task.name: task.target for task in study.tasks}
    first = (outcome for outcome in outcomes if outcome.protocol == "strict" and outcome.repeat == 1)
    records: list[dict[str, Any]] = []
    for (task, features), group in grouped(first, ["task", "features"]).items():
        guided, compared = ([fold for fold in group if fold.method == name] for name in (GUIDED, COMPARED))
        if not guided or not all(fold.left_out for fold in guided):
            continue
        for label in guided[0].left_out:
            key = {"task": task, "features": features, "label": label}
            unshown = [replace(fold, **fold.left_out[label]) for fold in guided]
            if reasons := [fold.status for fold in unshown if not fold.has_result]:
                records.append(key | {"method": GUIDED, "status": reasons[0]})
                continue
            wanted = labels.isin([*targets[task], label]).to_numpy()
            tested = {
                method: [verdicts["sample"]]
                for method, folds in ((GUIDED, unshown), (COMPARED, compared))
                if (verdicts := pooler.verdicts([_on_rows(fold, wanted) for fold in folds]))
            }
            records += [key | record for record in interval_records(tested, seed) if record["metric"] in METRICS]
    return pd.DataFrame(records, columns=COLUMNS)
