"""Every feature of a case beside its norm, and the norm's centile curves against age."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr

from dkrlvoc.arrays import Array
from dkrlvoc.datasets.cohort import Cohort, subset
from dkrlvoc.deployment.case_rows import case_rows
from dkrlvoc.deployment.explanations import SHOWN_FEATURES, unusualness
from dkrlvoc.deployment.model import Model
from dkrlvoc.selection.adaptation import from_local
from dkrlvoc.selection.calibration import HeldOut
from dkrlvoc.selection.norms import values_at

COLUMNS = ["sample", "feature", "value", "expected", "z", "centile", "flagged"]
# A table that would be longer lists only each case's most unusual features.
MAX_ROWS = 5_000_000
CURVE_POINTS = 50
_AGE = re.compile(r"(?<![a-z])age(?![a-z])", re.IGNORECASE)


def _values_at(model: Model, z: Array, covariates: Array) -> Array:
    return values_at(model.norms, from_local(model.adaptation, z), covariates)


def feature_scores(model: Model, cases: Cohort, reject: float | None = None) -> pd.DataFrame:
    """A row for each feature of each scored case, the most unusual first.

    A healthy person has any feature `flagged` with a chance of `reject`, however many features there are.
    """
    reject = model.reject if reject is None else reject
    rows, constant = case_rows(model, cases), model.norms["constant"]
    X, names = rows.X[rows.refusals == ""], cases.samples["sample"][rows.refusals == ""].to_numpy()
    (values, covariates), z = model.split(X), model.z_scores(X)
    sizes = np.where(np.isnan(z), np.nan, unusualness(model.focal, z, constant))
    order = np.argsort(-sizes, axis=1, kind="stable")[:, : max(SHOWN_FEATURES, MAX_ROWS // max(1, len(X)))]

    def column(matrix: Array) -> Array:
        return np.take_along_axis(matrix, order, axis=1).ravel()

    worst = HeldOut(**model.held_out_worst) if model.held_out_worst else None
    flagged = pd.array(column(sizes), "Float64") > (
        worst.threshold(reject) if worst and worst.attains(reject) else pd.NA
    )
    # A feature that never varied in training has no SD, and so no centile.
    z = column(np.where(constant, np.nan, z))
    return pd.DataFrame(
        {
            "sample": np.repeat(names, order.shape[1]),
            "feature": np.array(model.feature_names, dtype=object)[order.ravel()],
            "value": column(values),
            "expected": column(_values_at(model, np.zeros(len(constant)), covariates)),
            "z": z,
            "centile": 100 * ndtr(z),
            "flagged": flagged,
        }
    )


@dataclass
class Curves:
    """One feature's norm against age, for people who are otherwise like one case."""

    # The covariate that is the age.
    covariate: str
    ages: Array
    # A row for each z-score that was asked for, a column for each age.
    values: Array
    # The case's own.
    age: float


def _age_covariate(model: Model) -> str | None:
    used = [name for name, term in zip(model.levels, model.norms["terms"], strict=True) if term["levels"] is None]
    return next((name for name in used if _AGE.search(name)), None)


def case_ages(model: Model, cases: Cohort) -> Array | None:
    """For each row of the cases' `samples`, if the model's norms depend on age."""
    name = _age_covariate(model)
    return None if name is None else cases.covariates[name].to_numpy(float)


def centile_curves(
    model: Model, cases: Cohort, row: int, feature: str, z: Sequence[float] = (-1.96, -0.67, 0, 0.67, 1.96)
) -> Curves | None:
    """Over the training targets' ages and on to the case's, which is at `row` of `samples`. None without an age."""
    name = _age_covariate(model)
    if name is None or np.isnan(age := float(cases.covariates[name].iloc[row])):
        return None
    position = list(model.levels).index(name)
    term = model.norms["terms"][position]
    # Version 1 kept only the targets' mean age and its spread.
    span = term["mean"] + np.array([-2, 2]) / term["whitening"][0] if term["range"] is None else term["range"]
    ages = np.linspace(min(max(span[0], 0), age), max(span[1], age), CURVE_POINTS)
    one = subset(cases, np.arange(len(cases.samples)) == row)
    covariates = np.repeat(model.split(case_rows(model, one).X)[1], len(ages), axis=0)
    covariates[:, position] = ages
    column, everywhere = model.feature_names.index(feature), np.ones(len(model.feature_names))
    return Curves(name, ages, np.array([_values_at(model, at * everywhere, covariates)[:, column] for at in z]), age)
