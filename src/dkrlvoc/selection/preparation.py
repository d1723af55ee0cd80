"""Imputation, covariate adjustment and z-scores, all fitted on training targets alone."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import validate_data

from dkrlvoc.arrays import Array
from dkrlvoc.selection.detector import Detector, Params, State

NUMBER, TEXT = "number", "text"


def mean_and_spread(X: Array) -> tuple[Array, Array]:
    """The mean and sample deviation of each column. A constant column has spread 1, so it is only centred."""
    mean = X.mean(axis=0)
    spread = X.std(axis=0, ddof=1) if len(X) > 1 else np.zeros(X.shape[1])
    return mean, np.where(spread > 1e-13 * np.abs(mean), spread, 1.0)


def _medians(X: Array) -> Array:
    """Of each column's known values; NaN where there is none. `np.nanmedian` takes ten times as long."""
    ordered, known = np.sort(X, axis=0), np.maximum(1, np.count_nonzero(~np.isnan(X), axis=0))
    columns = np.arange(X.shape[1])
    return (ordered[(known - 1) // 2, columns] + ordered[known // 2, columns]) / 2


def _design(state: State, covariates: Array) -> Array:
    """Centred regressors. A missing value or a level unseen in training is all zeros: the pooled adjustment."""
    blocks = []
    for values, term in zip(covariates.T, state["terms"], strict=True):
        if term["levels"] is None:
            blocks.append(np.nan_to_num(values - term["mean"])[:, None] / term["spread"])
        else:
            indicators = values[:, None] == term["levels"]
            blocks.append((indicators - term["mean"]) * indicators.any(axis=1, keepdims=True))
    return np.hstack(blocks)


def _term(values: Array, kind: str) -> State:
    known = values[~np.isnan(values)]
    if kind == TEXT:
        levels, counts = np.unique(known, return_counts=True)
        return {"levels": levels, "mean": counts / max(1, len(known))}
    mean, spread = mean_and_spread(known[:, None] if len(known) else np.zeros((1, 1)))
    return {"levels": None, "mean": mean[0], "spread": spread[0]}


def learn_preparation(X: Array, scale: bool, covariates: Sequence[str]) -> State:
    """X holds the features and then a column for each covariate, whose kinds are `covariates`; text is coded."""
    n_features = X.shape[1] - len(covariates)
    state: State = {"fill": _medians(X[:, :n_features]), "terms": [], "mean": None}
    if covariates:
        filled = prepare(state, X)
        state["terms"] = [_term(values, kind) for values, kind in zip(X[:, n_features:].T, covariates, strict=True)]
        state["slopes"] = np.linalg.lstsq(_design(state, X[:, n_features:]), filled - filled.mean(axis=0), rcond=1e-10)[
            0
        ]
    if scale:
        state["mean"], state["spread"] = mean_and_spread(prepare(state, X))
    return state


def prepare(state: State, X: Array) -> Array:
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


class Prepared(Detector):
    """A detector behind its preparation, so that every fold of a search or a calibration refits both."""

    def __init__(self, detector: Detector, scale: bool = True, covariates: Sequence[str] = ()) -> None:
        self.detector = detector
        self.scale = scale
        self.covariates = covariates

    @property
    def reject(self) -> float:  # type: ignore[override]
        return self.detector.reject

    @property
    def threshold(self) -> str:  # type: ignore[override]
        return self.detector.threshold

    def _validate(self, X: ArrayLike, reset: bool) -> Array:
        return validate_data(self, X, reset=reset, dtype=np.float64, order="C", ensure_all_finite="allow-nan")

    def _learn(self, X: Array) -> State:
        preparation = learn_preparation(X, self.scale, self.covariates)
        return {"preparation": preparation, "detector": self.detector._learn(prepare(preparation, X))}

    def _score(self, state: State, X: Array) -> Array:
        return self.detector._score(state["detector"], prepare(state["preparation"], X))

    def _training_scores(self, state: State, X: Array) -> Array:
        return self.detector._training_scores(state["detector"], prepare(state["preparation"], X))

    def _grid_scores(self, candidates: Sequence[Params], X: Array, X_new: Array) -> tuple[Array, Array]:
        preparation = learn_preparation(X, self.scale, self.covariates)
        return self.detector._grid_scores(candidates, prepare(preparation, X), prepare(preparation, X_new))

    def _training_threshold(self, scores: Array, reject: float) -> Array:
        return self.detector._training_threshold(scores, reject)

    def _check_params(self) -> None:
        self.detector._check_params()

    def _check_size(self, n_rows: int) -> None:
        self.detector._check_size(n_rows)

    def _note_on_size(self, n_rows: int) -> str:
        return self.detector._note_on_size(n_rows)

    def _method(self) -> Detector:
        return self.detector

    def _with(self, params: Params) -> Self:
        return type(self)(self.detector._with(params), self.scale, self.covariates)
