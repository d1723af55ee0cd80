"""A model's verdicts on cases that have been read."""

import numpy as np
import pandas as pd

from dkrlvoc.datasets.cohort import Cohort
from dkrlvoc.deployment.explanations import explain, was_trained_on
from dkrlvoc.deployment.model import Model
from dkrlvoc.evaluation.design import design_matrix
from dkrlvoc.selection.calibration import MIN_CALIBRATION_PATIENTS
from dkrlvoc.selection.gaps import TOO_EMPTY, too_empty

COLUMNS = [
    "sample",
    "group",
    "anomaly_score",
    "p_value",
    "flagged",
    "status",
    "reason",
    "deviations",
    "trained_on",
    "calibrated",
    "patient_flagged",
    "patient_p_value",
]


def unseen_levels(model: Model, cases: Cohort) -> pd.Series:
    """For each case, a sentence if its site or other text covariate is one that no training target had."""
    reasons = pd.Series("", index=cases.samples.index, dtype=object)
    for name, known in model.levels.items():
        if known is not None and len(reasons):
            values = cases.covariates[name]
            for value in values[~values.str.casefold().isin(["", *map(str.casefold, known)])].unique():
                reasons[values == value] = f"the model has not seen {name} '{value}' (only {', '.join(known)})"
    return reasons


def _caveats(model: Model, reject: float) -> list[str]:
    caveats = ["the model was trained on synthetic data"] if model.recipe.get("synthetic") else []
    if not model.held_out.attains(reject):
        caveats.append(f"no call: {model.held_out.too_few(reject)}")
    elif model.n_train_patients < MIN_CALIBRATION_PATIENTS:
        caveats.append(f"uncalibrated for new patients: trained on {model.n_train_patients}")
    return caveats


def _majority(scored: pd.DataFrame) -> pd.Series:
    """For each row, whether most of its patient's samples are flagged. A vote has no known rate of false alarms."""
    return scored["flagged"].astype("Float64").groupby(scored["group"]).transform("mean") > 0.5


def _with_patient_calls(model: Model, scored: pd.DataFrame, reject: float) -> pd.DataFrame:
    if model.held_out_patients is None:
        return scored.assign(patient_flagged=_majority(scored), patient_p_value=np.nan)
    found = model.held_out.patient_calls(scored["anomaly_score"].to_numpy(), scored["group"].to_numpy(str), reject)
    p_values, calls = np.where(model.n_train_patients >= MIN_CALIBRATION_PATIENTS, found, np.nan)
    return scored.assign(patient_flagged=calls, patient_p_value=p_values)


def score_cases(model: Model, cases: Cohort, reject: float | None = None) -> pd.DataFrame:
    """A row for every case in the QC table. Those that cannot be scored have their reason and no score."""
    reject = model.reject if reject is None else reject
    X, held_out = design_matrix(cases, model.recipe["feature_set"], model.levels), model.held_out
    refusals = unseen_levels(model, cases)
    refusals[too_empty(X[:, : len(model.feature_names)])] = TOO_EMPTY
    usable = (refusals == "").to_numpy()
    X, raw = X[usable], model.raw_scores(X[usable])
    attainable = held_out.attains(reject)
    scored = cases.samples.loc[usable, ["sample", "group"]].assign(
        anomaly_score=held_out.surprise(raw),
        p_value=held_out.p_values(raw),
        flagged=raw > held_out.threshold(reject) if attainable else None,
        deviations=explain(model.norms, model.feature_names, X),
        trained_on=was_trained_on(model.norms, X),
        calibrated=attainable and model.n_train_patients >= MIN_CALIBRATION_PATIENTS,
    )
    scored = _with_patient_calls(model, scored, reject)

    table = cases.qc[["sample", "status", "reason"]].astype(object).reset_index(drop=True)
    read = table["status"].isin(["ok", "warning"])
    table = table.join(table.loc[read, ["sample"]].join(scored.set_index("sample"), on="sample").drop(columns="sample"))
    table = table.astype(dict.fromkeys(["flagged", "trained_on", "calibrated", "patient_flagged"], "boolean"))

    def add(rows: pd.Series, reason: str, status: str | None = None) -> None:
        table.loc[rows, "reason"] = [f"{old}; {reason}" if old else reason for old in table.loc[rows, "reason"]]
        if status:
            table.loc[rows, "status"] = status

    for reason in refusals[~usable].unique():
        add(read & table["sample"].isin(cases.samples["sample"][refusals == reason]), reason, "excluded")
    add(
        table["trained_on"].fillna(False),
        "the model was trained on this row, so it looks more normal than it is",
        "warning",
    )
    for caveat in _caveats(model, reject):
        add(table["anomaly_score"].notna(), caveat)
    return table.fillna({"group": "", "deviations": ""})[COLUMNS]


def patient_summary(scored: pd.DataFrame) -> pd.DataFrame:
    """A row for each patient: their mean score, the call on them, and their worst sample."""
    scored = scored[scored["anomaly_score"].notna()]
    if "patient_p_value" not in scored:  # A table that release 0.1 wrote.
        scored = scored.assign(patient_flagged=_majority(scored), patient_p_value=np.nan)
    patients = scored.groupby("group", sort=False)
    summary = patients.agg(
        n_samples=("sample", "size"),
        n_flagged=("flagged", lambda flags: flags.sum(min_count=1)),
        anomaly_score=("anomaly_score", "mean"),
        median_p_value=("p_value", "median"),
        flagged=("patient_flagged", "first"),
        trained_on=("trained_on", "any"),
        calibrated=("calibrated", "all"),
    ).astype({"n_flagged": "Int64", "flagged": "boolean"})
    worst = scored.loc[patients["anomaly_score"].idxmax()].set_index("group")
    p_values = patients["patient_p_value"].first()
    summary["calibrated"] &= p_values.notna() & summary["flagged"].notna()
    return summary.assign(
        most_unusual_sample=worst["sample"], deviations=worst["deviations"], patient_p_value=p_values
    ).reset_index()
