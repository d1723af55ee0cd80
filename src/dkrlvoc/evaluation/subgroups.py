"""False alarms and detection by site, sex, age band or any other covariate."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from dkrlvoc.datasets.study import Study
from dkrlvoc.evaluation.intervals import binomial_interval
from dkrlvoc.evaluation.outcomes import ACCEPT_ALL

KEY = ["task", "features", "protocol", "method"]
# The columns for the targets and for the outliers.
MEASURES = {
    False: ["n_target", "n_target_patients", "false_alarm_rate", "false_alarm_low", "false_alarm_high"],
    True: ["n_outlier", "n_outlier_patients", "detection_rate", "detection_low", "detection_high"],
}
MISSING = "missing"
# A number with no more values than this is a code or a grade, and each is a subgroup.
FEW_VALUES = 6


def _bands(values: pd.Series, targets: pd.Series) -> pd.Categorical:
    """Four bands with about as many targets each, cut at round numbers."""
    quartiles = np.quantile(targets, [0.25, 0.5, 0.75])
    digits = 1 - int(np.floor(np.log10(np.ptp(quartiles) or 1) + 0.3))
    edges = np.unique(quartiles.round(digits))
    names = [f"under {edges[0]:.12g}", *(f"{low:.12g} to {high:.12g}" for low, high in pairwise(edges))]
    return pd.cut(
        values.to_numpy(), [-np.inf, *edges, np.inf], right=False, labels=[*names, f"{edges[-1]:.12g} and over"]
    )


def subgroups_of(values: pd.Series, is_target: pd.Series) -> pd.Categorical:
    if not pd.api.types.is_numeric_dtype(values):
        found = pd.Categorical(values.where(values != ""))
    elif values.nunique() <= FEW_VALUES:
        found = pd.Categorical(values).rename_categories("{:.15g}".format)
    else:
        known = values[is_target].dropna()
        found = _bands(values, known if len(known) else values.dropna())
    return (found if MISSING in found.categories else found.add_categories(MISSING)).fillna(MISSING)


def _records(rates: pd.DataFrame) -> Iterator[dict[str, Any]]:
    counts = rates.groupby(["subgroup", "is_outlier"], observed=True).agg(
        samples=("rate", "size"), patients=("group", "nunique"), rate=("rate", "mean")
    )
    records: dict[str, dict[str, Any]] = {}
    for (subgroup, is_outlier), samples, patients, rate in counts.itertuples():
        record = records.setdefault(subgroup, {"subgroup": subgroup})
        # A patient's samples, and the repeats, are no independent trials. The patients are.
        record |= zip(MEASURES[is_outlier], (samples, patients, rate, *binomial_interval(rate, patients)), strict=True)
    yield from records.values()


def subgroups_table(study: Study, predictions: pd.DataFrame) -> pd.DataFrame:
    """From the table of predictions: means over the repeats, for each protocol that promises a level."""
    samples, covariates, records = study.cohort.samples, study.cohort.covariates, []
    called = predictions[predictions["p_value"].notna() & (predictions["method"] != ACCEPT_ALL)]
    for task in study.tasks if len(covariates.columns) else ():
        subgroups = {name: subgroups_of(covariates[name], samples["label"].isin(task.target)) for name in covariates}
        for key, own in called[called["task"] == task.name].groupby(KEY, sort=False):
            rate = own["flagged"].astype(float).groupby(own["sample"]).mean()
            rates = samples.assign(rate=samples["sample"].map(rate), is_outlier=samples["label"].isin(task.outlier))
            for name, subgroup in subgroups.items():
                where = dict(zip(KEY, key, strict=True)) | {"covariate": name}
                records += [where | one for one in _records(rates.assign(subgroup=subgroup).dropna(subset="rate"))]
    table = pd.DataFrame(records, columns=[*KEY, "covariate", "subgroup", *MEASURES[False], *MEASURES[True]])
    counts = [name for name in table if name.startswith("n_")]
    return table.fillna(dict.fromkeys(counts, 0)).astype(dict.fromkeys(counts, int))
