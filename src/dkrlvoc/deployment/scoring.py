"""A model's verdicts on cases that have been read."""

import numpy as np
import pandas as pd

from dkrlvoc.arrays import Array
from dkrlvoc.datasets.cohort import Cohort, Tiles
from dkrlvoc.datasets.samples import USABLE
from dkrlvoc.deployment.case_rows import case_rows
from dkrlvoc.deployment.explanations import explain, unusualness
from dkrlvoc.deployment.marks import is_marked
from dkrlvoc.deployment.model import Model
from dkrlvoc.deployment.patients import with_patient_calls
from dkrlvoc.deployment.tiles import UNCALIBRATED, with_image_calls, with_tile_scores
from dkrlvoc.selection.calibration import MIN_CALIBRATION_PATIENTS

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
    "visit",
]
TRAINED_ON = "the model was trained on this row, so it looks more normal than it is"
GUIDED_BY = "the model learnt this row's label, so its score is no test"


def _caveats(model: Model, reject: float) -> list[str]:
    caveats = ["the model was trained on synthetic data"] if model.recipe.get("synthetic") else []
    if not model.held_out.attains(reject):
        caveats.append(f"no call: {model.held_out.too_few(reject)}")
    elif model.n_calibrating_patients < MIN_CALIBRATION_PATIENTS:
        caveats.append(f"uncalibrated for new patients: trained on {model.n_calibrating_patients}")
    return caveats


def _was_fitted_to(model: Model, X: Array) -> Array:
    known = is_marked(model.marks, X)
    return known | is_marked(model.marks | {"marks": model.adaptation["marks"]}, X) if model.adaptation else known


def _verdicts(model: Model, samples: pd.DataFrame, X: Array, tiles: Tiles | None, reject: float) -> pd.DataFrame:
    raw, z, held_out, constant = model.raw_scores(X), model.z_scores(X), model.held_out, model.norms["constant"]
    attainable = held_out.attains(reject)
    scored = samples[["sample", "group"]].assign(
        anomaly_score=held_out.surprise(raw),
        p_value=held_out.p_values(raw),
        flagged=raw > held_out.threshold(reject) if attainable else None,
        deviations=explain(z, unusualness(model.focal, z, constant), constant, model.feature_names),
        trained_on=_was_fitted_to(model, X),
        calibrated=attainable and model.n_calibrating_patients >= MIN_CALIBRATION_PATIENTS,
        visit=pd.to_numeric(samples.get("visit", np.nan), errors="coerce"),
    )
    return with_patient_calls(model, with_image_calls(scored, tiles.places, reject) if tiles else scored, reject)


def score_cases(model: Model, cases: Cohort, reject: float | None = None) -> pd.DataFrame:
    """A row for every case in the QC table. Those that cannot be scored have their reason and no score."""
    reject = model.reject if reject is None else reject
    cases = with_tile_scores(model, cases, reject)
    rows, names = case_rows(model, cases), cases.samples["sample"]
    usable = rows.refusals == ""
    scored = _verdicts(model, cases.samples[usable], rows.X[usable], cases.tiles, reject)
    scored["calibrated"] &= ~np.array([bool(doubts) for doubts in rows.doubts], dtype=bool)[usable]

    table = cases.qc[["sample", "status", "reason"]].astype(object).reset_index(drop=True)
    read = table["status"].isin(USABLE) & table["sample"].isin(names)
    table = table.join(table.loc[read, ["sample"]].join(scored.set_index("sample"), on="sample").drop(columns="sample"))
    table = table.astype(dict.fromkeys(["flagged", "trained_on", "calibrated", "patient_flagged"], "boolean"))
    table["calibrated"] &= ~(cases.qc["doubted"].to_numpy(bool) & table["calibrated"].notna())

    # Each case's further reasons, after those of its reader.
    refusals, doubts = dict(zip(names, rows.refusals, strict=True)), dict(zip(names, rows.doubts, strict=True))
    caveats, remarks = _caveats(model, reject), []
    known = GUIDED_BY if model.n_labelled_patients else TRAINED_ON
    cut = set(cases.tiles.places["sample"]) if cases.tiles else set()
    for name, status, reason, trained_on in table.loc[read, ["sample", "status", "reason", "trained_on"]].to_numpy():
        if refusals[name]:
            status, more = "excluded", [refusals[name]]
        else:
            more = [doubt for doubt in doubts[name] if doubt not in reason] + ([known] if trained_on else [])
            status = "warning" if more else status
            more += [*caveats, UNCALIBRATED] if name in cut else caveats
        remarks.append((status, "; ".join(filter(None, [reason, *more]))))
    table.loc[read, ["status", "reason"]] = np.array(remarks, dtype=object).reshape(-1, 2)
    table = table.astype({"group": str, "deviations": str, "visit": "Int64"}).fillna({"group": "", "deviations": ""})
    return table[[*COLUMNS, "n_tiles", "share_flagged"]].astype({"n_tiles": "Int64"}) if cut else table[COLUMNS]
