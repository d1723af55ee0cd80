"""New cases with labels as a test of the saved models: an outside cohort's metrics and intervals."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dkrlvoc.datasets.cohort import Cohort, leave_out
from dkrlvoc.datasets.labels import is_placeholder, plain
from dkrlvoc.datasets.reasons import Reason
from dkrlvoc.datasets.samples import patient_key
from dkrlvoc.datasets.study import Study
from dkrlvoc.datasets.tasks import Task
from dkrlvoc.deployment.model import Model
from dkrlvoc.deployment.scoring import score_cases
from dkrlvoc.evaluation import intervals
from dkrlvoc.evaluation.tables import interval_records
from dkrlvoc.selection.folds import codes, equal_rows


def outside_metrics(model: Model, cases: Cohort, scored: pd.DataFrame, study: Study, seed: int) -> list[dict[str, Any]]:
    """Rows for new_cases.metrics.tsv, none if the cases have no labels. `scored` has a row for each QC line."""
    labels = cases.qc["label"].reset_index(drop=True)
    if not (labels != "").any():
        return []
    task, features = next(task for task in study.tasks if task.name == model.task), model.recipe["feature_set"]
    is_target, is_outlier = _classes(labels, task)
    # The study's own samples, which fitted the model or chose its parameters, are no test of it.
    known = study.cohort.features[features]
    distinct = equal_rows(np.vstack([known, cases.features[features]]).astype(float))
    studied = np.isin(distinct[len(known) :], distinct[: len(known)])
    seen = scored["sample"].isin(cases.samples["sample"][studied]) | scored["trained_on"].fillna(False).astype(bool)
    in_task, has_score = is_target | is_outlier, scored["anomaly_score"].notna()
    tested = in_task & has_score & ~seen
    about = {"task": task.name, "features": features, "method": model.method}
    about |= {"n_left_out": (in_task & seen).sum(), "n_unscored": (in_task & ~has_score).sum()}
    if not tested.any():
        problem = "none is both new and scored" if in_task.any() else "none has a label of this task; see `label_map`"
        return [about | {"level": "sample", "status": f"no cases to test: {problem}"}]
    if seen.any() or is_outlier[tested].groupby(scored["group"]).nunique().max() > 1:
        # A call on a patient must not rest on samples that were left out, or on those of their other class.
        sides = [side for side in (tested & is_target, tested & is_outlier) if side.any()]
        scored = pd.concat(_scored_alone(model, cases, scored["sample"], side) for side in sides).reindex(scored.index)
    about["n_shared_patients"] = _shared_patients(scored["group"][tested], study.cohort)
    return [about | record for record in _records(scored[tested], is_outlier[tested].to_numpy(), seed)]


def _scored_alone(model: Model, cases: Cohort, names: pd.Series, chosen: pd.Series) -> pd.DataFrame:
    others = ~cases.samples["sample"].isin(names[chosen]).to_numpy()
    return score_cases(model, leave_out(cases, others, "unused", Reason.IN_NO_TASK))[chosen]


def _classes(labels: pd.Series, task: Task) -> tuple[pd.Series, pd.Series]:
    spelt = labels.map(plain)
    is_target, is_outlier = (spelt.isin(list(map(plain, side))) for side in (task.target, task.outlier))
    # "The rest" takes in a disease that the study lacked. Without targets, though, a new label may be their name.
    if task.name.endswith("_vs_rest") and is_target.any():
        is_outlier |= ~is_target & ~labels.map(is_placeholder)
    return is_target, is_outlier


def _shared_patients(patients: pd.Series, studied: Cohort) -> int:
    """An equal ID may be chance between two cohorts, so these are counted and kept."""
    if not studied.names_patients:
        return 0
    return len(set(map(patient_key, patients)) & set(map(patient_key, studied.samples["group"])))


def _records(scored: pd.DataFrame, is_outlier: np.ndarray, seed: int) -> list[dict[str, Any]]:
    flagged, calls = (scored[name].to_numpy(float, na_value=np.nan) for name in ("flagged", "patient_flagged"))
    patients, scores = codes(scored["group"].to_numpy(str)), scored["anomaly_score"].to_numpy(float)
    samples = intervals.Tested(is_outlier, patients, scores, flagged)
    records = []
    for level, tested in {"sample": samples, "patient": intervals.by_patient(samples, calls)}.items():
        sizes = (~tested.is_outlier).sum(), tested.is_outlier.sum(), *intervals.patient_counts(tested)
        about = dict(zip(("n_target", "n_outlier", "n_target_patients", "n_outlier_patients"), sizes, strict=True))
        about |= {"level": level, "calibrated": scored["calibrated"].all() and not np.isnan(tested.flagged).any()}
        found = _estimates(tested, seed) or [{"status": "no calls: the model has too few training patients"}]
        records += [record | about for record in found]
    return records


def _estimates(tested: intervals.Tested, seed: int) -> list[dict[str, Any]]:
    only_outliers = tested.is_outlier.all()
    if only_outliers:
        # The share flagged is measured as it is among targets alone, and only its name differs.
        tested = replace(tested, is_outlier=~tested.is_outlier)
    renamed = {"metric": "detection_rate"} if only_outliers else {}
    kept = ("metric", "estimate", "low", "high", "status")
    return [{name: record.get(name) for name in kept} | renamed for record in interval_records({"": [tested]}, seed)]
