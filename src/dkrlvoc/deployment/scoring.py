"""A model's verdicts on cases that have been read."""

import numpy as np
import pandas as pd

from dkrlvoc.datasets.cohort import Cohort
from dkrlvoc.deployment.explanations import explain, was_trained_on
from dkrlvoc.deployment.model import Model
from dkrlvoc.evaluation.design import design_matrix
from dkrlvoc.evaluation.outcomes import MIN_CALIBRATION_PATIENTS
from dkrlvoc.selection import calibration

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
    n = len(model.held_out_scores)
    caveats = ["the model was trained on synthetic data"] if model.recipe.get("synthetic") else []
    if not calibration.alarms_allowed(n, reject):
        caveats.append(f"no call: {calibration.too_few(n, reject)}")
    elif model.n_train_patients < MIN_CALIBRATION_PATIENTS:
        caveats.append(f"uncalibrated for new patients: trained on {model.n_train_patients}")
    return caveats


def score_cases(model: Model, cases: Cohort, reject: float | None = None) -> pd.DataFrame:
    """A row for every case in the QC table. Those that cannot be scored have their reason and no score."""
    reject = model.reject if reject is None else reject
    X, held_out = design_matrix(cases, model.recipe["feature_set"], model.levels), model.held_out_scores
    refusals = unseen_levels(model, cases)
    # Imputed values are typical by construction, so a mostly empty row would be called normal.
    refusals[np.isnan(X[:, : len(model.feature_names)]).mean(axis=1) > 0.5] = (
        "more than half of its features are missing"
    )
    usable = (refusals == "").to_numpy()
    X, raw = X[usable], model.raw_scores(X[usable])
    attainable = calibration.alarms_allowed(len(held_out), reject) > 0
    scored = cases.samples.loc[usable, ["sample", "group"]].assign(
        anomaly_score=calibration.surprise(held_out, raw),
        p_value=calibration.p_values(held_out, raw),
        flagged=raw > calibration.calibrated_threshold(held_out, reject) if attainable else None,
        deviations=explain(model.norms, model.feature_names, X),
        trained_on=was_trained_on(model.norms, X),
        calibrated=attainable and model.n_train_patients >= MIN_CALIBRATION_PATIENTS,
    )

    table = cases.qc[["sample", "status", "reason"]].astype(object).reset_index(drop=True)
    read = table["status"].isin(["ok", "warning"])
    table = table.join(table.loc[read, ["sample"]].join(scored.set_index("sample"), on="sample").drop(columns="sample"))
    table = table.astype(dict.fromkeys(["flagged", "trained_on", "calibrated"], "boolean"))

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
    """A row for each patient: their mean score, flagged if most of their samples are, and their worst sample."""
    scored = scored[scored["anomaly_score"].notna()]
    patients = scored.groupby("group", sort=False)
    summary = patients.agg(
        n_samples=("sample", "size"),
        n_flagged=("flagged", lambda flags: flags.sum(min_count=1)),
        anomaly_score=("anomaly_score", "mean"),
        median_p_value=("p_value", "median"),
        trained_on=("trained_on", "any"),
        calibrated=("calibrated", "all"),
    ).astype({"n_flagged": "Int64"})
    summary.insert(4, "flagged", summary["n_flagged"] > summary["n_samples"] / 2)
    worst = scored.loc[patients["anomaly_score"].idxmax()].set_index("group")
    return summary.assign(most_unusual_sample=worst["sample"], deviations=worst["deviations"]).reset_index()
