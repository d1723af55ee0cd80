"""A detector and the preparation of its input, as one estimator."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import validate_data

from dkrlvoc.arrays import Array
from dkrlvoc.selection.detector import Detector, Params, State
from dkrlvoc.selection.preparation import Preparation, prepare


class Prepared(Detector):
    """A detector behind its preparation, so that every fold of a search or a calibration refits both."""

    def __init__(self, detector: Detector, preparation: Preparation) -> None:
        self.detector = detector
        self.preparation = preparation

    @property
    def reject(self) -> float:  # type: ignore[override]
        return self.detector.reject

    @property
    def threshold(self) -> str:  # type: ignore[override]
        return self.detector.threshold

    def _validate(self, X: ArrayLike, reset: bool) -> Array:
        return validate_data(self, X, reset=reset, dtype=np.float64, order="C", ensure_all_finite="allow-nan")

    def _features(self, X: Array) -> Array:
        return X[:, : X.shape[1] - self.preparation.n_covariates]

    def _learn(self, X: Array) -> State:
        preparation = self.preparation.learn(X)
        return {"preparation": preparation, "detector": self.detector._learn(prepare(preparation, X))}

    def _score(self, state: State, X: Array) -> Array:
        return self.detector._score(state["detector"], prepare(state["preparation"], X))

    def _training_scores(self, state: State, X: Array) -> Array:
        return self.detector._training_scores(state["detector"], prepare(state["preparation"], X))

    def _grid_scores(self, candidates: Sequence[Params], X: Array, X_new: Array) -> tuple[Array, Array]:
        preparation = self.preparation.learn(X)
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
        return type(self)(self.detector._with(params), self.preparation)
