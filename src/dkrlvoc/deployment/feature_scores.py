"""Every feature of a case beside its norm, and the norm's centile curves against age."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr

from dkrlvoc.arrays import Array
from dkrlvoc.datasets.cohort import Cohort
from dkrlvoc.deployment.case_rows import case_rows
from dkrlvoc.deployment.explanations import SHOWN_FEATURES, unusualness
from dkrlvoc.deployment.model import Model
from dkrlvoc.selection.adaptation import from_local
from dkrlvoc.selection.calibration import HeldOut
from dkrlvoc.selection.norms import values_at

COLUMNS = ["sample", "feature", "value", "expected", "z", "centile", "flagged"]
# A table that would be longer lists only each case's most unusual features.
MAX_ROWS = 5_000_000
CURVE_POINTS = 25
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
    """The features' norms against age, for people who are otherwise like one case."""

    # The covariate that is the age.
    covariate: str
    ages: Array
    # By the z-scores that were asked for, by age, and by feature.
    values: Array
    # The case's own.
    age: float


def _age_covariate(model: Model) -> str | None:
    used = [name for name, term in zip(model.levels, model.norms["terms"], strict=True) if term["levels"] is None]
    return next((name for name in used if _AGE.search(name)), None)


def centile_curves(model: Model, covariates: Array, z: Sequence[float]) -> Curves | None:
    """Over the training targets' ages and on to that among a case's `covariates`. None without an age."""
    if (name := _age_covariate(model)) is None:
        return None
    position = list(model.levels).index(name)
    if np.isnan(age := float(covariates[position])):
        return None
    term = model.norms["terms"][position]
    # Version 1 kept only the targets' mean age and its spread.
    span = term["mean"] + np.array([-2, 2]) / term["whitening"][0] if term["range"] is None else term["range"]
    ages = np.linspace(min(max(span[0], 0), age), max(span[1], age), CURVE_POINTS)
    aged = np.tile(covariates, (len(ages), 1))
    aged[:, position] = ages
    return Curves(name, ages, _values_at(model, np.outer(z, np.ones(len(model.feature_names)))[:, None], aged), age)
