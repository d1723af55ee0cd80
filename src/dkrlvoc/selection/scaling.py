"""Z-scores and the linear adjustment for covariates, as steps of preparation."""

from collections.abc import Sequence
from dataclasses import dataclass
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


@dataclass(frozen=True)
class ZScores:
    def learn(self, features: Array, covariates: Array, weights: Array) -> dict[str, Any]:
        mean, spread = mean_and_spread(features)
        return {"mean": mean, "spread": spread}

    @staticmethod
    def apply(state: dict[str, Any], features: Array, covariates: Array) -> Array:
        return (features - state["mean"]) / state["spread"]


def _design(terms: list[dict[str, Any]], covariates: Array) -> Array:
    """Centred regressors. A missing value or a level unseen in training is all zeros: the pooled adjustment."""
    blocks = []
    for values, term in zip(covariates.T, terms, strict=True):
        if term["levels"] is None:
            blocks.append(np.nan_to_num(values - term["mean"])[:, None] / term["spread"])
        else:
            indicators = values[:, None] == term["levels"]
            blocks.append((indicators - term["mean"]) * indicators.any(axis=1, keepdims=True))
    return np.hstack(blocks)


def _term(values: Array, of_type: str) -> dict[str, Any]:
    known = values[~np.isnan(values)]
    if of_type == TEXT:
        levels, counts = np.unique(known, return_counts=True)
        return {"levels": levels, "mean": counts / max(1, len(known))}
    mean, spread = mean_and_spread(known[:, None] if len(known) else np.zeros((1, 1)))
    return {"levels": None, "mean": mean[0], "spread": spread[0]}


@dataclass(frozen=True)
class LinearAdjustment:
    """Takes from each feature its linear fit on the covariates."""

    # NUMBER or TEXT for each covariate. Text comes coded as the number of its level.
    types: Sequence[str]

    def learn(self, features: Array, covariates: Array, weights: Array) -> dict[str, Any]:
        terms = [_term(values, of_type) for values, of_type in zip(covariates.T, self.types, strict=True)]
        slopes, *_ = np.linalg.lstsq(_design(terms, covariates), features - features.mean(axis=0), rcond=1e-10)
        return {"terms": terms, "slopes": slopes}

    @staticmethod
    def apply(state: dict[str, Any], features: Array, covariates: Array) -> Array:
        return features - _design(state["terms"], covariates) @ state["slopes"]
