"""Any scikit-learn outlier detector, under the same search and calibration as the package's own."""

from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from dkrlvoc.arrays import Array
from dkrlvoc.errors import NotComputable
from dkrlvoc.selection.detector import Detector, Params, State
from dkrlvoc.selection.scaling import mean_and_spread

# This many made-up rows, this many SD from the mean in every feature, show which way an estimator's scores run.
DISTANT_ROWS, DISTANT_SD = 20, 10


class WrongWay(NotComputable):
    """An estimator takes distant rows for the most normal ones."""


def _is_from_pyod(estimator: Any) -> bool:
    last = estimator[-1] if isinstance(estimator, Pipeline) else estimator
    return any(base.__module__.startswith("pyod.") for base in type(last).__mro__)


class Foreign(Detector):
    """Wraps an estimator that has `fit` and `score_samples` or `decision_function`, higher being more normal.

    PyOD's detectors score the other way, and are turned round.
    """

    def __init__(self, estimator: Any, reject: float = 0.1, threshold: str = "calibrated") -> None:
        self.estimator = estimator
        self.reject = reject
        self.threshold = threshold

    def learn(self, X: Array) -> State:
        state = {"fitted": clone(self.estimator).fit(X)}
        mean, spread = mean_and_spread(X)
        distant = mean + DISTANT_SD * spread * np.random.default_rng(0).choice([-1, 1], (DISTANT_ROWS, X.shape[1]))
        typical = np.median(self.anomaly(state, X[:: max(1, len(X) // DISTANT_ROWS)]))
        if np.mean(self.anomaly(state, distant) < typical) >= 0.9:
            raise WrongWay(
                f"the scores of {type(self.estimator).__name__} run the wrong way: made-up rows far from the targets "
                "look more normal than the targets do. Higher must mean more normal, so negate its scores"
            )
        return state

    def anomaly(self, state: State, X: Array) -> Array:
        fitted = state["fitted"]
        if _is_from_pyod(fitted):
            return np.ravel(fitted.decision_function(X)).astype(float)
        normality = fitted.score_samples if hasattr(fitted, "score_samples") else fitted.decision_function
        return -np.ravel(normality(X)).astype(float)

    def with_params(self, params: Params) -> Self:
        ours = {name: params.get(name, getattr(self, name)) for name in ("reject", "threshold")}
        theirs = {name: value for name, value in params.items() if name not in ours}
        return type(self)(clone(self.estimator).set_params(**theirs), **ours)
