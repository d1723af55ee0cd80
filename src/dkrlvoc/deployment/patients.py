"""The call on a patient, from the scores of their samples."""

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from dkrlvoc.deployment.model import Model
from dkrlvoc.selection.calibration import MIN_CALIBRATION_PATIENTS

# A batch is remarked on only if healthy people would give so many flags less often than this.
BATCH_CHANCE = 1e-3
MIN_BATCH = 5
HOW_TO_ADAPT = (
    "If it may be the latter, adapt the model with about 20 local controls: "
    "dkrlvoc adapt MODEL CONTROLS... --output NEW.npz"
)


def _visits(scored: pd.DataFrame) -> pd.Series:
    """Each row's place among its patient's visits; NaN for all of them unless every one has a place."""
    visits = pd.to_numeric(scored.get("visit", pd.Series(np.nan, scored.index)), errors="coerce").astype(float)
    return visits.mask(visits.isna().groupby(scored["group"]).transform("any"))


def _deciding(scored: pd.DataFrame) -> pd.DataFrame:
    """The rows that a call rests on. Earlier visits show who a patient was, so only the latest counts."""
    visits = _visits(scored)
    return scored[~(visits < visits.groupby(scored["group"]).transform("max"))]


def _majority(scored: pd.DataFrame) -> pd.Series:
    """For each row, whether most of its patient's samples are flagged. A vote has no known rate of false alarms."""
    return scored["flagged"].astype("Float64").groupby(scored["group"]).transform("mean") > 0.5


def _has_tiles(scored: pd.DataFrame) -> pd.Series:
    """For each row, whether any of its patient's images was cut into tiles."""
    return scored.reindex(columns=["n_tiles"])["n_tiles"].notna().groupby(scored["group"]).transform("any")


def with_patient_calls(model: Model, scored: pd.DataFrame, reject: float) -> pd.DataFrame:
    """Every row gains its patient's call and p-value."""
    rows = _deciding(scored)
    if model.held_out_patients is None:
        rows = rows.assign(patient_flagged=_majority(rows), patient_p_value=np.nan)
    else:
        found = model.held_out.patient_calls(rows["anomaly_score"].to_numpy(), rows["group"].to_numpy(str), reject)
        p_values, calls = np.where(model.n_calibrating_patients >= MIN_CALIBRATION_PATIENTS, found, np.nan)
        rows = rows.assign(patient_flagged=calls, patient_p_value=p_values)
    if "n_tiles" in rows:
        # A mean would hide one slide's focus among the other slides, and the lowest p-value alone would grow with them.
        p_value, has_tiles = rows.groupby("group")["p_value"], _has_tiles(rows)
        lowest = (p_value.transform("min") * p_value.transform("size")).clip(upper=1)
        calls = (lowest <= reject).astype(float).mask(rows["flagged"].isna())
        rows.loc[has_tiles, ["patient_flagged", "patient_p_value"]] = np.column_stack([calls, lowest])[has_tiles]
    by_patient = rows.drop_duplicates("group").set_index("group")[["patient_flagged", "patient_p_value"]]
    return scored.join(by_patient, on="group")


def patient_summary(scored: pd.DataFrame) -> pd.DataFrame:
    """A row for each patient: their score, the call on them, and their worst sample.

    Of ordered visits the latest speaks for the patient. Any other samples are pooled.
    """
    scored = scored[scored["anomaly_score"].notna()].reset_index(drop=True)
    if "patient_p_value" not in scored:  # A table that release 0.1 wrote.
        scored = scored.assign(patient_flagged=_majority(scored), patient_p_value=np.nan)
    counts = scored.groupby("group", sort=False).agg(
        n_samples=("sample", "size"), n_flagged=("flagged", lambda flags: flags.sum(min_count=1))
    )
    patients = _deciding(scored).groupby("group", sort=False)
    calls = patients.agg(
        anomaly_score=("anomaly_score", "mean"),
        median_p_value=("p_value", "median"),
        flagged=("patient_flagged", "first"),
        trained_on=("trained_on", "any"),
        calibrated=("calibrated", "all"),
    )
    summary = counts.join(calls).astype({"n_flagged": "Int64", "flagged": "boolean"})
    worst = scored.loc[patients["anomaly_score"].idxmax()].set_index("group")
    p_values = patients["patient_p_value"].first().reindex(summary.index)
    summary["calibrated"] &= p_values.notna() & summary["flagged"].notna()
    rules = [summary["n_samples"] == 1, summary["n_samples"] > patients.size().reindex(summary.index)]
    rules.append(summary.index.isin(scored["group"][_has_tiles(scored)]))
    return summary.assign(
        most_unusual_sample=worst["sample"],
        deviations=worst["deviations"],
        patient_p_value=p_values,
        called_on=np.select(rules, ["one sample", "latest visit", "most unusual image"], "pooled"),
    ).reset_index()


def batch_warning(scored: pd.DataFrame, reject: float) -> str:
    """What to say when most of a batch is flagged, or "". One patient's many samples are no batch."""
    shares = scored["flagged"].astype("Float64").groupby(scored["group"]).mean().dropna()
    flagged, n = int((shares > 0.5).sum()), len(shares)
    if n < MIN_BATCH or flagged <= n / 2 or bdtrc(flagged - 1, n, reject) > BATCH_CHANCE:
        return ""
    return (
        f"Most of this batch is flagged ({flagged} of {n}). Either these people differ from those that the model "
        f"learnt from, or the scanner, software or laboratory does. {HOW_TO_ADAPT}"
    )
