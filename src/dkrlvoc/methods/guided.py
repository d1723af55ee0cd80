"""The detector for those who have a few labelled outliers."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags
from sklearn.utils.validation import check_consistent_length

from dkrlvoc.arrays import Array
from dkrlvoc.errors import NotComputable
from dkrlvoc.methods.guidance import guided_scores, learn_guidance, too_few_guides
from dkrlvoc.selection.detector import Detector, State, Training, parameters
from dkrlvoc.selection.folds import checked_groups, checked_targets


@parameters
class Guided(Detector):
    """Learns from labelled outliers which direction matters, and still flags a row that is unusual in another way.

    It is trained on both classes, so it is no one-class method. It scales its input itself and needs no tuning.

    Parameters
    ----------
    reject : The share of new targets to flag. The threshold is set on held-out target patients, whose outlier
        rows are held out with them.
    """

    reject: float = 0.1

    threshold = "calibrated"
    learns_outliers: ClassVar[bool] = True
    # Each fit puts its scores on the scale of -ln p itself, so a refit on fewer rows keeps the scale.
    calibration_folds: ClassVar[int] = 5
    fewest_calibration_folds: ClassVar[int] = 3

    def fit(self, X: ArrayLike, y: Any = None, groups: ArrayLike | None = None) -> Self:
        """`y` is +1 for targets and -1 for outliers. `groups` names each row's patient."""
        if y is None:
            raise ValueError("Guided requires y to be passed: +1 for targets, -1 for outliers. Without, use Ensemble.")
        rows = self._validate(X, reset=True)
        check_consistent_length(rows, y, groups)
        is_target, patients = checked_targets(y), checked_groups(groups)
        patients = np.arange(len(rows)) if patients is None else patients
        self.n_labelled_patients_ = len(np.unique(patients[~is_target]))
        if reason := too_few_guides(self.n_labelled_patients_):
            raise NotComputable(reason)
        return self.fit_training(Training(rows[is_target], patients[is_target], rows[~is_target], patients[~is_target]))

    def fit_predict(self, X: ArrayLike, y: Any = None, **kwargs: Any) -> Array:
        return self.fit(X, y, **kwargs).predict(X)

    def learn(self, X: Array) -> State:
        raise ValueError("Guided has nothing to search, and needs its outliers: call Guided().fit(X, y, groups)")

    def learn_from(self, training: Training) -> State:
        targets, patients, outliers, outlier_patients = training
        if patients is None or outliers is None or outlier_patients is None:
            return self.learn(targets)
        is_outlier = np.repeat([False, True], [len(targets), len(outliers)])
        return learn_guidance(np.vstack([targets, outliers]), is_outlier, np.append(patients, outlier_patients))

    def anomaly(self, state: State, X: Array) -> Array:
        return guided_scores(state, X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
