"""Thresholds and p-values from the scores of held-out targets. Here, higher scores are more anomalous."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dkrlvoc.arrays import Array
from dkrlvoc.errors import NotComputable
from dkrlvoc.selection.folds import codes, deal, patients_and_units
from dkrlvoc.selection.scaling import mean_and_spread

# With five folds the refitted models see so few rows that nothing may be flagged.
FOLDS = 20
# Cohorts of many patients get fewer folds, down to a method's fewest, with this many patients times folds.
PATIENTS_TIMES_FOLDS = 2000
# This many scores fix a 10% level to within a point, so large cohorts skip the remaining folds.
ENOUGH_SCORES = 1000
# Equal rows can score differently in the last digits, depending on the batch they are in. Such scores are ties.
TIE = 1e-9
# With fewer patients than this, not even one in ten can be set aside as unusual.
MIN_CALIBRATION_PATIENTS = 9


class CalibrationWarning(UserWarning):
    """There are too few targets for the share of false alarms that was asked for."""


def with_ties(scores: Array, side: int = 1) -> Array:
    """Scores moved just above (or, with -1, below) anything that ties with them."""
    return scores + side * TIE * np.abs(scores)


def surprise(reference: Array, scores: Array, weights: Array | None = None) -> Array:
    """Scores on a scale that models share: about -ln(p) among the sorted `reference`, and rising beyond it.

    Unlike a p-value it keeps the order of all scores, even of those beyond every reference score.
    """
    n = len(reference)
    last_of_tie = np.ones(n, dtype=bool)
    last_of_tie[:-1] = reference[1:] > with_ties(reference[:-1])
    knots, up_to = reference[last_of_tie], (np.arange(1.0, n + 1) if weights is None else weights.cumsum())[last_of_tie]
    mid_ranks = (up_to + np.concatenate([[0], up_to[:-1]]) - 1) / 2
    heights = -np.log((up_to[-1] - mid_ranks) / (up_to[-1] + 1))
    upper_half = reference[n // 2 :] - reference[(n - 1) // 2]
    spread = upper_half.sum() / len(upper_half) or np.ptp(reference) or abs(knots[0]) or 1.0
    above = np.log1p(np.maximum(scores - knots[-1], 0) / spread)
    beneath = np.maximum(knots[0] - scores, 0) / spread
    return np.interp(scores, knots, heights) / (1 + beneath) + above


def patient_means(values: Array, patients: Array) -> Array:
    """The mean for each of the patients 0, 1, ..."""
    return np.bincount(patients, values) / np.bincount(patients)


@dataclass(frozen=True)
class HeldOut:
    """The sorted scores of targets that the model scoring them had not seen, and a number for each one's patient."""

    scores: Array
    # None where they are not known, as in a version-1 model: every score then weighs the same.
    patients: Array | None = None
    # Each score's row among the training targets, while they are at hand.
    rows: Array | None = None

    @classmethod
    def of(cls, scores: Array, patients: Array, rows: Array | None = None) -> "HeldOut":
        order = np.argsort(scores, kind="stable")
        # Numbered by their lowest score, so that the numbers say nothing of the patients' names or order.
        _, first, numbers = np.unique(patients[order], return_index=True, return_inverse=True)
        return cls(scores[order], codes(first[numbers]), None if rows is None else rows[order])

    @cached_property
    def weights(self) -> Array:
        """Each patient weighs the same. They sum to Kish's effective number of scores, beside which a new row is 1.

        A patient with under half the usual number of rows weighs less. Among a handful of patients with many images
        each, one stray image would otherwise outweigh `reject` and set the threshold alone.
        """
        if self.patients is None:
            return np.ones(len(self.scores))
        sizes = np.bincount(self.patients)
        shares = 1 / np.maximum(sizes, np.median(sizes) / 2)[self.patients]
        return shares * shares.sum() / (shares**2).sum()

    @cached_property
    def _p_by_rank(self) -> Array:
        """The p-value of a row that lies above none of the scores, above one, ..., above all."""
        at_least = np.append(np.cumsum(self.weights[::-1])[::-1], 0)
        return (1 + at_least) / (1 + at_least[0])

    def p_values(self, scores: Array) -> Array:
        """The share of targets that score at least as high, counting the new row as one of them."""
        return self._p_by_rank[np.searchsorted(with_ties(self.scores), scores, side="left")]

    def surprise(self, scores: Array) -> Array:
        return surprise(self.scores, scores, self.weights)

    def attains(self, reject: float) -> bool:
        return bool(self._p_by_rank[-1] <= reject + TIE)

    def too_few(self, reject: float) -> str:
        n, smallest = len(self.scores), self._p_by_rank[-1]
        return f"{n} targets are too few for reject={reject}; the smallest attainable p-value is {smallest:.3g}"

    def threshold(self, reject: float) -> float:
        """The highest score still accepted. A level that cannot be attained gives the strictest one that can."""
        accepted = np.count_nonzero(self._p_by_rank[1:-1] > reject + TIE)
        return float(with_ties(self.scores[accepted]))

    def calls_patients(self) -> bool:
        return self.patients is not None and self.patients.max() + 1 >= MIN_CALIBRATION_PATIENTS

    def patient_calls(self, surprises: Array, patients: Array, reject: float) -> tuple[Array, Array]:
        """For each new row, its patient's p-value and call: 1, 0, or NaN if too few patients were held out.

        A patient's mean surprise is ranked among the held-out patients'. A mean of few rows varies more than one of
        many, so each of those contributes no more rows than the new patient has.
        """
        patients = codes(patients)
        sizes, means = np.bincount(patients), patient_means(surprises, patients)
        p_values, calls = np.full((2, len(sizes)), np.nan)
        if self.patients is not None and self.calls_patients():
            # RandomState's stream is frozen, so a saved model picks the same rows in every release of NumPy.
            shuffled = np.random.RandomState(self.patients).permutation(len(self.scores))
            order = shuffled[np.argsort(self.patients[shuffled], kind="stable")]
            owners, values = self.patients[order], self.surprise(self.scores[order])
            turns = np.arange(len(owners)) - np.searchsorted(owners, owners)
            for size in np.unique(sizes):
                pooled = HeldOut(np.sort(patient_means(values[turns < size], owners[turns < size])))
                p_values[sizes == size] = pooled.p_values(means[sizes == size])
                if pooled.attains(reject):
                    calls[sizes == size] = p_values[sizes == size] <= reject + TIE
        return p_values[patients], calls[patients]


def _folds(X: Array, groups: Array | None, fewest: int, most: int) -> tuple[Array, Array, Array]:
    if len(X) < 2:
        raise NotComputable("a calibrated threshold needs at least 2 targets; got 1 sample")
    patients, units = patients_and_units(X, groups)
    n_folds = min(most, max(fewest, PATIENTS_TIMES_FOLDS // len(np.unique(units))))
    return patients, units, deal(units, np.zeros(len(X)), n_folds, np.random.default_rng(0))


def set_aside(X: Array, groups: Array | None) -> tuple[Array, Array]:
    """The rows that calibrate a model too large to refit, and their patients: one in twenty, or in ten if too few."""
    patients, units, folds = _folds(X, groups, FOLDS, FOLDS)
    n_folds = 2 if FOLDS <= len(np.unique(units)) < FOLDS * ENOUGH_SCORES else 1
    return folds < n_folds, patients[folds < n_folds]


def hold_out(score: Callable[[Array], Array], X: Array, groups: Array | None, fewest: int, most: int) -> list[HeldOut]:
    """`score(mask)` trains on the other rows and scores the masked ones: a row of scores for each of its models."""
    patients, units, folds = _folds(X, groups, fewest, most)
    scores, held, n_units = [], [], np.bincount(folds[np.unique(units, return_index=True)[1]]).cumsum()
    for fold in np.unique(folds):
        scores.append(np.atleast_2d(score(folds == fold)))
        held.append(np.flatnonzero(folds == fold))
        if n_units[fold] >= ENOUGH_SCORES:
            break
    rows = np.concatenate(held)
    return [HeldOut.of(one, patients[rows], rows) for one in np.hstack(scores)]


def fold_scaling(X: Array) -> Callable[[Array], Callable[[Array], Array]]:
    """Given the mask of a fold, what puts rows on the scale of those that are not held out.

    Behind a StandardScaler every column of X has mean 0 and variance 1, and its rows look more typical than new ones
    will, having helped to set that scale. So each fold repeats the scaler. Any other X is left as it is.
    """
    variance = X.var(axis=0)
    # A scaler divides by N or by N - 1, and leaves a constant column alone.
    unit = np.isclose(variance[:, None], [1, 1 - 1 / len(X)], atol=1e-4).any(axis=1) & (np.abs(X.mean(axis=0)) < 1e-4)
    if not (unit.any() and (unit | (variance < 1e-20)).all()):
        return lambda held: lambda rows: rows

    def without(held: Array) -> Callable[[Array], Array]:
        mean, spread = mean_and_spread(X[~held])
        return lambda rows: (rows - mean) / spread

    return without
