"""The contract of a method, and the scikit-learn outlier detector that it makes of each."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import inf
from numbers import Integral, Real
from typing import Any, ClassVar, NamedTuple, Self, TypeVar, dataclass_transform

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OutlierMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from dkrlvoc.arrays import Array
from dkrlvoc.errors import NotComputable, suggest
from dkrlvoc.selection import calibration
from dkrlvoc.selection.folds import checked_groups
from dkrlvoc.selection.preparation import State
from dkrlvoc.threads import threads_for

T = TypeVar("T")
Params = dict[str, Any]
Grid = Mapping[str, Sequence[Any]]
# Orders candidates by their cross-validated AUROC, the best first.
Ranker = Callable[[list[Params]], list[Params]]
# `grid_scores` on one fold's rows.
Scorer = Callable[[Sequence[Params]], tuple[Array, Array]]

# Rows scored at once, which bounds the memory of a rows-by-training-rows matrix.
CHUNK_ROWS = 2048


class ApproximationWarning(UserWarning):
    """There are too many training rows for the exact solver."""


class Training(NamedTuple):
    """The targets, and the outliers for a method that `learns_outliers`. Both number their patients alike."""

    X: Array
    groups: Array | None = None
    outliers: Array | None = None
    outlier_groups: Array | None = None

    def without(self, held: Array) -> "Training":
        """Less the masked targets, and their patients' outliers."""
        if self.groups is None:
            return self._replace(X=self.X[~held])
        if self.outliers is None or self.outlier_groups is None:
            return self._replace(X=self.X[~held], groups=self.groups[~held])
        kept = ~np.isin(self.outlier_groups, self.groups[held])
        return Training(self.X[~held], self.groups[~held], self.outliers[kept], self.outlier_groups[kept])


@dataclass_transform(eq_default=False)
def parameters(method: type[T]) -> type[T]:
    """Give a method the constructor that scikit-learn wants, which only stores, from its annotated attributes."""
    return dataclass(repr=False, eq=False)(method)


def in_chunks(function: Callable[[Array], Array], X: Array) -> Array:
    return np.concatenate([function(X[start : start + CHUNK_ROWS]) for start in range(0, len(X), CHUNK_ROWS)])


def require(name: str, value: object, valid: bool, what: str) -> None:
    if not valid:
        raise ValueError(f"{name} must be {what}; got {value!r}")


class Detector(OutlierMixin, BaseEstimator):
    """A one-class method. A subclass lists its `@parameters`, and gives `learn` and `anomaly`.

    Every subclass takes `reject`, the share of targets to flag, and `threshold`: "calibrated" sets the
    threshold on the scores of held-out targets, "training" on those of the training rows, as the papers do.
    One that takes `max_exact_rows` approximates beyond that many rows.
    """

    reject: float
    threshold: str

    # What the workflow searches, besides `reject`.
    default_grid: ClassVar[Grid] = {}
    # The values of `reject` that the paper protocol searches.
    reject_grid: ClassVar[Sequence[float]] = (0.01, 0.05, 0.1)
    # The parameters that must be whole numbers from 1, and those that must be positive, if the method has them.
    count_params: ClassVar[Sequence[str]] = ()
    positive_params: ClassVar[Sequence[str]] = ()
    # More training rows than this are refused, before anything is allocated.
    max_rows: ClassVar[int | None] = None
    # Whether `learn` depends on `reject`, so that the search needs a fit for each value.
    learns_reject: ClassVar[bool] = False
    # Whether `learn_from` wants a task's labelled outliers too.
    learns_outliers: ClassVar[bool] = False
    # The folds that calibrate a small cohort, and a large one. Few will do if fewer rows leave the scores' scale alone.
    calibration_folds: ClassVar[int] = calibration.FOLDS
    fewest_calibration_folds: ClassVar[int] = 10
    # scikit-learn's checks that cannot hold for this method, with the reasons.
    expected_failed_checks: ClassVar[dict[str, str]] = {}

    # What a method must define. These change nothing on `self`.

    def learn(self, X: Array) -> State:
        raise NotImplementedError

    def anomaly(self, state: State, X: Array) -> Array:
        """A score for each row, which rises with anomaly."""
        raise NotImplementedError

    # What a method may redefine.

    def learn_from(self, training: Training) -> State:
        """`learn`, for a method that needs the patients or the outliers."""
        return self.learn(training.X)

    def check_params(self) -> None:
        """Raise ValueError for a parameter out of range."""
        require("reject", self.reject, isinstance(self.reject, Real) and 0 < self.reject < 1, "between 0 and 1")
        require("threshold", self.threshold, self.threshold in ("calibrated", "training"), "'calibrated' or 'training'")
        for name, value in vars(self).items():
            if name in self.count_params:
                require(name, value, isinstance(value, Integral) and int(value) >= 1, "a whole number of at least 1")
            elif name in self.positive_params:
                require(name, value, isinstance(value, Real) and 0 < float(value) < inf, "a positive number")

    def training_scores(self, state: State, X: Array) -> Array:
        """What `training_threshold` rests on."""
        return self.anomaly_in_chunks(state, X)

    def training_threshold(self, scores: Array, reject: float) -> Array:
        """The highest score accepted, along the last axis: number max(1, floor(reject * N)) from the top (57)."""
        rank = max(1, int(reject * scores.shape[-1] + calibration.TIE))
        return calibration.with_ties(np.sort(scores, axis=-1)[..., -rank])

    def grid_scores(self, candidates: Sequence[Params], X: Array, X_new: Array) -> tuple[Array, Array]:
        """The training scores and the scores of `X_new`, a row for each candidate. Override to share work."""
        training, new = [], []
        for model in map(self.with_params, candidates):
            state = model.learn(X)
            training.append(model.training_scores(state, X))
            new.append(model.anomaly_in_chunks(state, X_new))
        return np.array(training), np.array(new)

    def scorer(self, X: Array, X_new: Array) -> Scorer:
        """The search calls it for `preselect`, and again for the grid. Override to share work between the calls."""
        return lambda candidates: self.grid_scores(candidates, X, X_new)

    def preselect(self, rank: Ranker) -> Params:
        """Parameters that are settled in a round of their own, before the grid is searched."""
        return {}

    def complexity(self) -> float:
        """Orders candidates when there are no outliers to choose by: higher fits the targets more tightly."""
        return 0.0

    def for_fewer_rows(self, share: float) -> Params:
        """The parameters that keep scores on the same scale when only this share of the rows is trained on."""
        return {}

    def for_features(self, names: Sequence[str]) -> Self:
        """The method, with whatever it can tell from the features' names filled in."""
        return self

    # What all methods share.

    @property
    def method(self) -> "Detector":
        """The method itself, without any preparation around it."""
        return self

    def features_of(self, X: Array) -> Array:
        """X without any covariates."""
        return X

    def with_params(self, params: Params) -> Self:
        """A copy with other parameters; far cheaper than `clone`, which matters on a grid of thousands."""
        if unknown := params.keys() - vars(self).keys():
            name = min(unknown)
            raise ValueError(f"{type(self).__name__} has no parameter '{name}'. {suggest(name, self.get_params())}")
        changed = object.__new__(type(self))
        changed.__dict__ = vars(self) | params
        return changed

    def check_size(self, n_rows: int) -> str:
        """Refuse too many training rows, or return a note if they make the method approximate."""
        method = self.method
        if method.max_rows is not None and n_rows > method.max_rows:
            raise NotComputable(
                f"{type(method).__name__} takes at most {method.max_rows:,} training rows; got {n_rows:,}. "
                "Use the kernel family or Ensemble, which approximate at this size."
            )
        exact = getattr(method, "max_exact_rows", n_rows)
        return f"more than {exact:,} training rows: fitted by a Nyström approximation" if n_rows > exact else ""

    def anomaly_in_chunks(self, state: State, X: Array) -> Array:
        return in_chunks(lambda rows: self.anomaly(state, rows), X)

    def refit_scores(self, training: Training, X_new: Array) -> Array:
        """From a fit that is not kept."""
        return self.anomaly_in_chunks(self.learn_from(training), X_new)

    def _validate(self, X: ArrayLike, reset: bool) -> Array:
        # A model keeps its training rows, so it must not share them with the caller.
        return validate_data(self, X, reset=reset, dtype=np.float64, order="C", copy=reset)

    def fit(self, X: ArrayLike, y: object = None, groups: ArrayLike | None = None) -> Self:
        """Fit to targets. `y` is ignored; `groups` names each row's patient, so that calibration holds them out."""
        rows = self._validate(X, reset=True)
        check_consistent_length(rows, groups)
        return self.fit_training(Training(rows, checked_groups(groups)))

    def fit_training(self, training: Training) -> Self:
        """`fit`, on arrays that have been checked."""
        self.check_params()
        X = training.X
        model = self.for_features(list(self.feature_names_in_)) if hasattr(self, "feature_names_in_") else self
        if note := self.check_size(len(X)):
            warnings.warn(note, ApproximationWarning, stacklevel=3)
        self.calibrated_ = self.threshold == "calibrated"
        with threads_for(len(X)):
            if not self.calibrated_:
                self.state_ = model.learn_from(training)
                self.reference_scores_ = self.training_scores(self.state_, X)
                return self
            if note:
                # A refit would have other landmarks and so another scale. The model itself is calibrated instead.
                aside, patients = calibration.set_aside(self.features_of(X), training.groups)
                self.state_ = model.with_params({"max_exact_rows": 1}).learn_from(training.without(aside))
                scores = self.anomaly_in_chunks(self.state_, X[aside])
                self.held_out_ = calibration.HeldOut.of(scores, patients, np.flatnonzero(aside))
            else:
                self.state_, self.held_out_ = model.learn_from(training), model._held_out_by_refits(training)
        self.reference_scores_ = self.held_out_.scores
        self._warn_if_unattainable()
        return self

    def _held_out_by_refits(self, training: Training) -> calibration.HeldOut:
        scaling_without = calibration.fold_scaling(training.X)

        def score(held: Array) -> Array:
            rest, rescale = training.without(held), scaling_without(held)
            rest = rest._replace(X=rescale(rest.X), outliers=None if rest.outliers is None else rescale(rest.outliers))
            refit = self.with_params(self.method.for_fewer_rows(len(rest.X) / len(held)))
            return refit.refit_scores(rest, rescale(training.X[held]))

        return self.hold_out(score, training.X, training.groups)[0]

    def hold_out(self, score: Callable[[Array], Array], X: Array, groups: Array | None) -> list[calibration.HeldOut]:
        folds = self.method.fewest_calibration_folds, self.method.calibration_folds
        return calibration.hold_out(score, self.features_of(X), groups, *folds)

    @property
    def attainable_(self) -> bool:
        """Whether there were enough targets to keep false alarms to `reject`."""
        return not self.calibrated_ or self.held_out_.attains(self.reject)

    def _warn_if_unattainable(self) -> None:
        if not self.attainable_:
            message = f"{self.held_out_.too_few(self.reject)}, and predict flags at that level"
            warnings.warn(message, calibration.CalibrationWarning, stacklevel=4)

    @property
    def offset_(self) -> float:
        """The lowest `score_samples` that is accepted. It follows `reject`, with no refit."""
        if self.calibrated_:
            return -self.held_out_.threshold(self.reject)
        return -float(self.training_threshold(self.reference_scores_, self.reject))

    def score_samples(self, X: ArrayLike) -> Array:
        """Higher is more normal."""
        check_is_fitted(self)
        return -self.anomaly_in_chunks(self.state_, self._validate(X, reset=False))

    def decision_function(self, X: ArrayLike) -> Array:
        """Negative for outliers."""
        scores = self.score_samples(X)
        Detector.check_params(self)
        self._warn_if_unattainable()
        return scores - self.offset_

    def predict(self, X: ArrayLike) -> Array:
        """+1 for targets and -1 for outliers."""
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def p_values(self, X: ArrayLike) -> Array:
        """The share of new targets expected to look at least as anomalous as each row."""
        scores = -self.score_samples(X)
        if not self.calibrated_:
            raise ValueError("p-values rest on held-out scores: fit with threshold='calibrated'")
        return self.held_out_.p_values(scores)
