"""A detector and the preparation of its input, as one estimator."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import validate_data

from dkrlvoc.arrays import Array
from dkrlvoc.selection.detector import Detector, Params, Scorer, State, Training
from dkrlvoc.selection.levelling import learn_levelling, levelled
from dkrlvoc.selection.preparation import Preparation, norms_in, prepare


def prepared_scores(detector: Detector, state: State, X: Array) -> Array:
    """From a `Prepared`'s state alone, since a saved model has nothing else."""
    scores = detector.anomaly_in_chunks(state["detector"], prepare(state["preparation"], X))
    if state.get("levelling") and (norms := norms_in(state["preparation"])):
        return levelled(state["levelling"], norms["terms"], scores, X[:, state["preparation"]["n_features"] :])
    return scores


def _outliers(training: Training) -> list[Array]:
    return [] if training.outliers is None else [training.outliers]


def _with_rows(training: Training, X: Array, outliers: Array | None = None) -> Training:
    return training._replace(X=X, outliers=outliers)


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

    def features_of(self, X: Array) -> Array:
        return X[:, : X.shape[1] - self.preparation.n_covariates]

    def learn_from(self, training: Training) -> State:
        preparation, rows = self.preparation.learn_and_apply(training.X, training.groups, *_outliers(training))
        return {"preparation": preparation, "detector": self.detector.learn_from(_with_rows(training, *rows))}

    def refit_scores(self, training: Training, X_new: Array) -> Array:
        *rows, new = self.preparation.for_fold(training.X, training.groups, *_outliers(training), X_new)
        return self.detector.refit_scores(_with_rows(training, *rows), new)

    def fit_training(self, training: Training) -> Self:
        super().fit_training(training)
        if self.calibrated_ and (norms := norms_in(self.state_["preparation"])):
            covariates = training.X[self.held_out_.rows, -self.preparation.n_covariates :]
            self.state_["levelling"], self.held_out_ = learn_levelling(self.held_out_, norms["terms"], covariates)
            self.reference_scores_ = self.held_out_.scores
        return self

    def anomaly(self, state: State, X: Array) -> Array:
        return prepared_scores(self.detector, state, X)

    def training_scores(self, state: State, X: Array) -> Array:
        return self.detector.training_scores(state["detector"], prepare(state["preparation"], X))

    def scorer(self, X: Array, X_new: Array) -> Scorer:
        return self.detector.scorer(*self.preparation.for_fold(X, None, X_new))

    def training_threshold(self, scores: Array, reject: float) -> Array:
        return self.detector.training_threshold(scores, reject)

    def check_params(self) -> None:
        self.detector.check_params()

    @property
    def method(self) -> Detector:
        return self.detector

    def with_params(self, params: Params) -> Self:
        return type(self)(self.detector.with_params(params), self.preparation)
