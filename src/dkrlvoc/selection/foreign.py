"""Any scikit-learn outlier detector, under the same search and calibration as the package's own."""

from typing import Any, Self

import numpy as np
from sklearn.base import clone

from dkrlvoc.arrays import Array
from dkrlvoc.selection.detector import Detector, Params, State


class Foreign(Detector):
    """Wraps an estimator that has `fit` and `score_samples` or `decision_function`, higher being more normal."""

    def __init__(self, estimator: Any, reject: float = 0.1, threshold: str = "calibrated") -> None:
        self.estimator = estimator
        self.reject = reject
        self.threshold = threshold

    def _learn(self, X: Array) -> State:
        return {"fitted": clone(self.estimator).fit(X)}

    def _score(self, state: State, X: Array) -> Array:
        fitted = state["fitted"]
        normality = fitted.score_samples if hasattr(fitted, "score_samples") else fitted.decision_function
        return -np.ravel(normality(X)).astype(float)

    def _with(self, params: Params) -> Self:
        ours = {name: params.get(name, getattr(self, name)) for name in ("reject", "threshold")}
        theirs = {name: value for name, value in params.items() if name not in ours}
        return type(self)(clone(self.estimator).set_params(**theirs), **ours)
