"""The search as a scikit-learn estimator."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import rankdata
from sklearn.base import BaseEstimator, MetaEstimatorMixin, OutlierMixin, clone
from sklearn.utils import _safe_indexing
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from dkrlvoc.arrays import Array
from dkrlvoc.selection.detector import Detector, Grid, parameters, require
from dkrlvoc.selection.folds import (
    checked_groups,
    checked_targets,
    coarsest_divisible,
    deal,
    equal_rows,
    patients_and_units,
    splits_of,
)
from dkrlvoc.selection.foreign import Foreign
from dkrlvoc.selection.gaps import too_empty
from dkrlvoc.selection.preparation import ready_for_gaps, standard_preparation
from dkrlvoc.selection.prepared import Prepared
from dkrlvoc.selection.search import Choice, Problem, default_scoring, search


@parameters
class OneClassSearch(MetaEstimatorMixin, OutlierMixin, BaseEstimator):
    """Choose a detector's parameters by cross-validation, training on targets only, then refit on all targets.

    Parameters
    ----------
    estimator : One of this package's detectors, or any scikit-learn outlier detector.
    param_grid : Lists of values by parameter name. None searches the method's `default_grid`.
    cv : A number of folds, a scikit-learn splitter, or (train, validation) pairs of row numbers.
    scoring : "f1", "gmean", "auroc" or "consistency". "auto" is the paper's criterion for a training threshold,
        and AUROC for a calibrated one. With no outliers it is always consistency.
    scale : Fill missing values, and take z-scores on each fold's training targets.
    random_state : Seeds the folds, when `cv` is a number.
    """

    estimator: Any
    param_grid: Grid | None = None
    cv: Any = 5
    scoring: str = "auto"
    scale: bool = False
    random_state: int | None = 0

    def _splits(self, X: Array, is_target: Array, groups: Array | None) -> list[tuple[Array, Array]]:
        if not isinstance(self.cv, Integral):
            pairs = self.cv.split(X, np.where(is_target, 1, -1), groups) if hasattr(self.cv, "split") else self.cv
            return [(np.arange(len(X))[train], np.arange(len(X))[validation]) for train, validation in pairs]
        require("cv", self.cv, int(self.cv) >= 2, "at least 2")
        units = coarsest_divisible([patients_and_units(X, groups)[1], equal_rows(X)], is_target)
        n_folds = min(int(self.cv), len(np.unique(units[is_target])))
        return splits_of(deal(units, ~is_target, n_folds, np.random.default_rng(self.random_state)))

    def fit(self, X: ArrayLike, y: ArrayLike | None = None, groups: ArrayLike | None = None) -> Self:
        """`y` is +1 for targets and -1 for outliers, or None for targets only. `groups` keeps patients together."""
        rows = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan" if self.scale else True)
        check_consistent_length(rows, y, groups)
        is_target = checked_targets(np.ones(len(rows)) if y is None else y)
        patients = checked_groups(groups)
        is_target, is_outlier = is_target & ~too_empty(rows), ~is_target & ~too_empty(rows)
        if not is_target.any():
            raise ValueError("every target has more than half of its features missing")

        method = clone(self.estimator) if isinstance(self.estimator, Detector) else Foreign(self.estimator)
        if hasattr(self, "feature_names_in_"):
            method = method.for_features(list(self.feature_names_in_))
        preparation = standard_preparation(gaps=bool(np.isnan(rows).any())).with_gaps_learnt(rows[is_target], None)
        detector = Prepared(method, preparation) if self.scale else method
        problem = Problem(rows, is_target, [is_outlier], self._splits(rows, is_target, patients), patients)
        grid = method.default_grid if self.param_grid is None else self.param_grid
        (choice,) = search(detector, grid, problem, default_scoring(method) if self.scoring == "auto" else self.scoring)

        self.scoring_, self.cv_results_ = choice.scoring, _results(choice)
        self.best_index_, self.best_params_ = choice.best, choice.params
        self.best_score_ = float(choice.mean_scores[choice.best])
        targets = _safe_indexing(X, is_target) if hasattr(X, "columns") else rows[is_target]
        self.best_estimator_ = detector.with_params(choice.params).fit(
            targets, groups=None if patients is None else patients[is_target]
        )
        if self.scale:
            state = self.best_estimator_.state_
            state["preparation"] = ready_for_gaps(state["preparation"], rows[is_target])
        return self

    @property
    def _best(self) -> Detector:
        check_is_fitted(self)
        return self.best_estimator_

    @property
    def offset_(self) -> float:
        return self._best.offset_

    def predict(self, X: ArrayLike) -> Array:
        return self._best.predict(X)

    def fit_predict(self, X: ArrayLike, y: ArrayLike | None = None, **kwargs: Any) -> Array:
        return self.fit(X, y, **kwargs).predict(X)

    def score_samples(self, X: ArrayLike) -> Array:
        return self._best.score_samples(X)

    def decision_function(self, X: ArrayLike) -> Array:
        return self._best.decision_function(X)

    def p_values(self, X: ArrayLike) -> Array:
        return self._best.p_values(X)


def _results(choice: Choice) -> dict[str, Any]:
    """Laid out like GridSearchCV's `cv_results_`."""
    merit = choice.mean_scores * (-1 if choice.scoring == "consistency" else 1)
    ranks = rankdata(-np.fmax(merit.round(12), -np.inf), method="min")
    return {
        "params": choice.candidates,
        **{f"param_{name}": [params[name] for params in choice.candidates] for name in choice.params},
        **{f"split{fold}_test_score": scores for fold, scores in enumerate(choice.fold_scores.T)},
        "mean_test_score": choice.mean_scores,
        "std_test_score": np.ma.masked_invalid(choice.fold_scores).std(axis=1).filled(np.nan),
        "rank_test_score": ranks,
    }
