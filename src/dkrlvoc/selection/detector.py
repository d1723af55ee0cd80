"""The scikit-learn outlier detector that every method is."""

import warnings
from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any, ClassVar, Self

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

Params = dict[str, Any]
Grid = dict[str, Sequence[Any]]

# Rows scored at once, which bounds the memory of a rows-by-training-rows matrix.
CHUNK_ROWS = 2048


class ApproximationWarning(UserWarning):
    """There are too many training rows for the exact solver."""


def in_chunks(function: Callable[[Array], Array], X: Array) -> Array:
    return np.concatenate([function(X[start : start + CHUNK_ROWS]) for start in range(0, len(X), CHUNK_ROWS)])


def require(name: str, value: object, valid: bool, what: str) -> None:
    if not valid:
        raise ValueError(f"{name} must be {what}; got {value!r}")


class Detector(OutlierMixin, BaseEstimator):
    """A one-class method. Subclasses store their parameters and give `_learn` and `_score`.

    Every subclass takes `reject`, the share of targets to flag, and `threshold`: "calibrated" sets the
    threshold on the scores of held-out targets, "training" on those of the training rows, as the papers do.
    """

    reject: float
    threshold: str

    # What the workflow searches, besides `reject`.
    default_grid: ClassVar[Grid] = {}
    # The values of `reject` that the paper protocol searches.
    reject_grid: ClassVar[Sequence[float]] = (0.01, 0.05, 0.1)
    # More training rows than this are refused, before anything is allocated.
    max_rows: ClassVar[int | None] = None
    # Whether `_learn` depends on `reject`, so that the search needs a fit for each value.
    learns_reject: ClassVar[bool] = False
    # scikit-learn's checks that cannot hold for this method, with the reasons.
    expected_failed_checks: ClassVar[dict[str, str]] = {}

    # What a method defines. These change nothing on `self`, and their scores rise with anomaly.

    def _learn(self, X: Array) -> State:
        raise NotImplementedError

    def _score(self, state: State, X: Array) -> Array:
        raise NotImplementedError

    def _training_scores(self, state: State, X: Array) -> Array:
        """What `_training_threshold` rests on."""
        return self._score_rows(state, X)

    def _training_threshold(self, scores: Array, reject: float) -> Array:
        """The highest score accepted, along the last axis: number max(1, floor(reject * N)) from the top (57)."""
        rank = max(1, int(reject * scores.shape[-1] + calibration.TIE))
        return calibration.with_ties(np.sort(scores, axis=-1)[..., -rank])

    def _grid_scores(self, candidates: Sequence[Params], X: Array, X_new: Array) -> tuple[Array, Array]:
        """The training scores and the scores of `X_new`, a row for each candidate. Override to share work."""
        training, new = [], []
        for params in candidates:
            model = self._with(params)
            state = model._learn(X)
            training.append(model._training_scores(state, X))
            new.append(model._score_rows(state, X_new))
        return np.array(training), np.array(new)

    def _complexity(self) -> float:
        """Orders candidates when there are no outliers to choose by: higher fits the targets more tightly."""
        return 0.0

    def _for_fewer_rows(self, share: float) -> Params:
        """The parameters that keep scores on the same scale when only this share of the rows is trained on."""
        return {}

    def _note_on_size(self, n_rows: int) -> str:
        """What to tell the user if this many training rows make the method approximate (see `max_exact_rows`)."""
        return ""

    def _check_params(self) -> None:
        """Raise ValueError for a parameter out of range."""
        require("reject", self.reject, isinstance(self.reject, Real) and 0 < self.reject < 1, "between 0 and 1")
        require("threshold", self.threshold, self.threshold in ("calibrated", "training"), "'calibrated' or 'training'")

    def _grid(self) -> Grid:
        return self.default_grid

    def _for_features(self, names: Sequence[str]) -> Self:
        """The method, with whatever it can tell from the features' names filled in."""
        return self

    def _auditions(self) -> list[Params]:
        """For a method made of members: each member alone, for the search to rank where there are outliers."""
        return []

    def _cast(self, ranked: Sequence[Params]) -> Params:
        """The parameters that join the best of the `_auditions`, which come best first."""
        return {}

    # What all methods share.

    def _method(self) -> "Detector":
        """The method itself, without any preparation around it."""
        return self

    def _with(self, params: Params) -> Self:
        """A copy with other parameters; far cheaper than `clone`, which matters on a grid of thousands."""
        if unknown := params.keys() - vars(self).keys():
            name = min(unknown)
            raise ValueError(f"{type(self).__name__} has no parameter '{name}'. {suggest(name, self.get_params())}")
        changed = object.__new__(type(self))
        changed.__dict__ = vars(self) | params
        return changed

    def _check_size(self, n_rows: int) -> None:
        if self.max_rows is not None and n_rows > self.max_rows:
            raise NotComputable(
                f"{type(self).__name__} takes at most {self.max_rows:,} training rows; got {n_rows:,}. "
                "Use the kernel family or Ensemble, which approximate at this size."
            )

    def _validate(self, X: ArrayLike, reset: bool) -> Array:
        # A model keeps its training rows, so it must not share them with the caller.
        return validate_data(self, X, reset=reset, dtype=np.float64, order="C", copy=reset)

    def _features(self, X: Array) -> Array:
        """X without its covariates."""
        return X

    def _score_rows(self, state: State, X: Array) -> Array:
        return in_chunks(lambda rows: self._score(state, rows), X)

    def fit(self, X: ArrayLike, y: object = None, groups: ArrayLike | None = None) -> Self:
        """Fit to targets. `y` is ignored; `groups` names each row's patient, so that calibration holds them out."""
        self._check_params()
        rows = self._validate(X, reset=True)
        check_consistent_length(rows, groups)
        self._check_size(len(rows))
        model = self._for_features(list(self.feature_names_in_)) if hasattr(self, "feature_names_in_") else self
        patients = checked_groups(groups)
        if note := self._note_on_size(len(rows)):
            warnings.warn(note, ApproximationWarning, stacklevel=2)
        self.calibrated_ = self.threshold == "calibrated"
        with threads_for(len(rows)):
            if not self.calibrated_:
                self.state_ = model._learn(rows)
                self.reference_scores_ = self._training_scores(self.state_, rows)
            elif note:
                # A refit would have other landmarks and so another scale. The model itself is calibrated instead.
                aside, owners = calibration.set_aside(self._features(rows), patients)
                self.state_ = model._with({"max_exact_rows": 1})._learn(rows[~aside])
                self.held_out_ = calibration.HeldOut.of(self._score_rows(self.state_, rows[aside]), owners)
            else:

                def score(held: Array) -> Array:
                    train, held_out = calibration.divided(rows, held)
                    refit = model._with(model._method()._for_fewer_rows(len(train) / len(rows)))
                    return self._score_rows(refit._learn(train), held_out)

                self.state_ = model._learn(rows)
                (self.held_out_,) = calibration.hold_out(score, self._features(rows), patients)
        if self.calibrated_:
            self.reference_scores_ = self.held_out_.scores
        self._warn_if_unattainable()
        return self

    @property
    def attainable_(self) -> bool:
        """Whether there were enough targets to keep false alarms to `reject`."""
        return not self.calibrated_ or self.held_out_.attains(self.reject)

    def _warn_if_unattainable(self) -> None:
        if not self.attainable_:
            message = f"{self.held_out_.too_few(self.reject)}, and predict flags at that level"
            warnings.warn(message, calibration.CalibrationWarning, stacklevel=3)

    @property
    def offset_(self) -> float:
        """The lowest `score_samples` that is accepted. It follows `reject`, with no refit."""
        if self.calibrated_:
            return -self.held_out_.threshold(self.reject)
        return -float(self._training_threshold(self.reference_scores_, self.reject))

    def score_samples(self, X: ArrayLike) -> Array:
        """Higher is more normal."""
        check_is_fitted(self)
        return -self._score_rows(self.state_, self._validate(X, reset=False))

    def decision_function(self, X: ArrayLike) -> Array:
        """Negative for outliers."""
        scores = self.score_samples(X)
        Detector._check_params(self)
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
