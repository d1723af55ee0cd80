"""Imputation, covariate adjustment and z-scores, all fitted on training targets alone."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dkrlvoc.arrays import Array

NUMBER, TEXT = "number", "text"


def mean_and_spread(X: Array) -> tuple[Array, Array]:
    """The mean and sample deviation of each column. A constant column has spread 1, so it is only centred."""
    mean = X.mean(axis=0)
    spread = X.std(axis=0, ddof=1) if len(X) > 1 else np.zeros(X.shape[1])
    return mean, np.where(spread > 1e-13 * np.abs(mean), spread, 1.0)


def is_constant(z: Array) -> Array:
    """Which columns of the training rows' z-scores were only centred, and so have no size in SD."""
    return z.std(axis=0) < 0.5


def _medians(X: Array) -> Array:
    """Of each column's known values; NaN where there is none. `np.nanmedian` takes ten times as long."""
    ordered, known = np.sort(X, axis=0), np.maximum(1, np.count_nonzero(~np.isnan(X), axis=0))
    columns = np.arange(X.shape[1])
    return (ordered[(known - 1) // 2, columns] + ordered[known // 2, columns]) / 2


def _design(state: dict[str, Any], covariates: Array) -> Array:
    """Centred regressors. A missing value or a level unseen in training is all zeros: the pooled adjustment."""
    blocks = []
    for values, term in zip(covariates.T, state["terms"], strict=True):
        if term["levels"] is None:
            blocks.append(np.nan_to_num(values - term["mean"])[:, None] / term["spread"])
        else:
            indicators = values[:, None] == term["levels"]
            blocks.append((indicators - term["mean"]) * indicators.any(axis=1, keepdims=True))
    return np.hstack(blocks)


def _term(values: Array, kind: str) -> dict[str, Any]:
    known = values[~np.isnan(values)]
    if kind == TEXT:
        levels, counts = np.unique(known, return_counts=True)
        return {"levels": levels, "mean": counts / max(1, len(known))}
    mean, spread = mean_and_spread(known[:, None] if len(known) else np.zeros((1, 1)))
    return {"levels": None, "mean": mean[0], "spread": spread[0]}


def learn_preparation(X: Array, scale: bool, covariates: Sequence[str]) -> dict[str, Any]:
    """X holds the features and then a column for each covariate, whose kinds are `covariates`; text is coded."""
    n_features = X.shape[1] - len(covariates)
    state: dict[str, Any] = {"fill": _medians(X[:, :n_features]), "terms": [], "mean": None}
    if covariates:
        filled = prepare(state, X)
        state["terms"] = [_term(values, kind) for values, kind in zip(X[:, n_features:].T, covariates, strict=True)]
        state["slopes"] = np.linalg.lstsq(_design(state, X[:, n_features:]), filled - filled.mean(axis=0), rcond=1e-10)[
            0
        ]
    if scale:
        state["mean"], state["spread"] = mean_and_spread(prepare(state, X))
    return state


def prepare(state: dict[str, Any], X: Array) -> Array:
    fill = state["fill"]
    features = X[:, : len(fill)]
    # A feature that no training target had can say nothing, so it is 0 for everyone.
    features = np.where(np.isnan(features) | np.isnan(fill), np.nan_to_num(fill), features)
    if state["terms"]:
        features -= _design(state, X[:, len(fill) :]) @ state["slopes"]
    if state["mean"] is not None:
        features -= state["mean"]
        features /= state["spread"]
    return features


def has_unseen_level(state: dict[str, Any], X: Array) -> Array:
    """Which rows have a text covariate, such as a site, at a level that no training target had."""
    unseen = np.zeros(len(X), dtype=bool)
    for values, term in zip(X[:, len(state["fill"]) :].T, state["terms"], strict=True):
        if term["levels"] is not None:
            unseen |= ~np.isin(values, term["levels"]) & ~np.isnan(values)
    return unseen
