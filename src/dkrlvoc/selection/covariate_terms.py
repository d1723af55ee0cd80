"""Covariates as regressors: a curve for a number and an indicator for each level of a category."""

from typing import Any

import numpy as np

from dkrlvoc.arrays import Array
from dkrlvoc.selection.scaling import TEXT

Term = dict[str, Any]

# The quantiles at which a curve bends, by the distinct patients needed. A smaller cohort gets a straight line.
KNOTS = {200: (0.05, 0.275, 0.5, 0.725, 0.95), 60: (0.05, 0.35, 0.65, 0.95), 25: (0.1, 0.5, 0.9)}


def _spline(values: Array, knots: Array) -> Array:
    """The basis of a natural cubic spline, which runs on in a straight line past its outer knots."""
    if len(knots) < 3:
        return values[:, None]
    past = np.maximum(values[:, None] - knots, 0)
    cubes = past * past * past
    bends = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
    return np.column_stack([values, (bends[:, :-1] - bends[:, -1:]) / (knots[-1] - knots[0])])


def _number_term(values: Array, weights: Array) -> Term:
    order = values.argsort()
    ordered, below = values[order], weights[order].cumsum()
    quantiles = np.array(next((at for needed, at in KNOTS.items() if below[-1] > needed - 0.5), ()))
    knots = np.unique(ordered[below.searchsorted(quantiles * below[-1] + 1e-6)])
    basis = _spline(values, knots)
    mean = weights @ basis / weights.sum()
    # Orthonormal columns, the straight line first, so that bends can be penalised apart from it.
    triangle = np.linalg.qr((basis - mean) * np.sqrt(weights / weights.sum())[:, None], mode="r")
    n_values = 1 + np.count_nonzero(np.diff(ordered))
    whitening = np.linalg.inv(triangle) if n_values > 1 else np.zeros((1, 1))
    return {
        "levels": None,
        "knots": knots,
        "mean": mean,
        "whitening": whitening,
        "range": ordered[[0, -1]],
        "two_valued": bool(n_values == 2),
    }


def learn_term(values: Array, of_type: str, weights: Array) -> Term:
    """`values` are numbers, or the codes of a category's levels; NaN is missing. A patient's weights sum to 1."""
    known = ~np.isnan(values)
    if of_type != TEXT and known.any():
        return _number_term(values[known], weights[known])
    levels, codes = np.unique(values[known], return_inverse=True)
    patients = np.bincount(codes, weights[known])
    return {"levels": levels, "mean": patients / (patients.sum() or 1), "patients": patients}


def is_unknown(term: Term, values: Array) -> Array:
    """Missing, or a level that no training target had."""
    return np.isnan(values) if term["levels"] is None else ~(values[:, None] == term["levels"]).any(axis=1)


def _regressors(term: Term, values: Array, clipped: bool) -> Array:
    """Centred, so that a row of zeros, which an unknown value gets, stands for the average target."""
    if term["levels"] is not None:
        columns = (values[:, None] == term["levels"]) - term["mean"]
    else:
        inside = np.clip(values, *term["range"]) if clipped and term["range"] is not None else values
        columns = (_spline(inside, term["knots"]) - term["mean"]) @ term["whitening"]
    columns[is_unknown(term, values)] = 0
    return columns


def design_of(terms: list[Term], covariates: Array, clipped: bool = False) -> Array:
    """`clipped` holds each number within its training range."""
    columns = [_regressors(term, values, clipped) for term, values in zip(terms, covariates.T, strict=True)]
    return np.hstack([np.empty((len(covariates), 0)), *columns])


def penalty_blocks(terms: list[Term]) -> Array:
    """For each regressor, the number of the penalty that it shares: a category's levels, a slope, or its bends."""
    blocks = [
        2 * index + (np.arange(len(term["mean"])) > 0) * (term["levels"] is None) for index, term in enumerate(terms)
    ]
    return np.unique(np.concatenate([np.empty(0, dtype=int), *blocks]), return_inverse=True)[1]
