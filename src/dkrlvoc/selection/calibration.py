"""Thresholds and p-values from the scores of held-out targets. Here, higher scores are more anomalous."""

from collections.abc import Callable

import numpy as np

from dkrlvoc.arrays import Array
from dkrlvoc.errors import NotComputable
from dkrlvoc.selection.folds import coarsest_divisible, deal
from dkrlvoc.selection.scaling import mean_and_spread

# With five folds the refitted models see so few rows that nothing may be flagged.
FOLDS = 20
# This many scores fix a 10% level to within a point, so large cohorts skip the remaining folds.
ENOUGH_SCORES = 1000
# Equal rows can score differently in the last digits, depending on the batch they are in. Such scores are ties.
TIE = 1e-9

Scorer = Callable[[Array, Array], Array]


class CalibrationWarning(UserWarning):
    """There are too few targets for the share of false alarms that was asked for."""


def _folds(n_rows: int, groups: Array | None) -> tuple[Array, Array]:
    everything = np.arange(n_rows)
    units = coarsest_divisible([everything if groups is None else groups], everything)
    return units, deal(units, np.zeros(n_rows), FOLDS, np.random.default_rng(0))


def set_aside(n_rows: int, groups: Array | None) -> Array:
    """The rows that calibrate a model too large to refit: one group in twenty, or in ten if that gives too few."""
    units, folds = _folds(n_rows, groups)
    return folds <= (FOLDS <= len(np.unique(units)) < FOLDS * ENOUGH_SCORES)


def _is_standardised(X: Array) -> bool:
    """Whether X is z-scores taken on these very rows, with N or N - 1."""
    variance = X.var(axis=0)
    unit = np.isclose(variance, 1, atol=1e-4) | np.isclose(variance, 1 - 1 / len(X), atol=1e-4)
    return bool(unit.any() and (unit | (variance < 1e-20)).all() and np.abs(X.mean(axis=0)[unit]).max() < 1e-4)


def held_out_scores(score: Scorer, X: Array, groups: Array | None) -> Array:
    """Scores of rows whose group was left out of training, sorted along the last axis.

    `score(train, held_out)` returns a score for each held-out row, or a row of them for each of several models.
    """
    if len(X) < 2:
        raise NotComputable("a calibrated threshold needs at least 2 targets; got 1 sample")
    units, folds = _folds(len(X), groups)
    scores, standardised = [], _is_standardised(X)
    for fold in np.unique(folds):
        rows = X
        if standardised:
            # Rows look more typical on a scale that they helped to set. New rows will not have, so these must not.
            mean, spread = mean_and_spread(X[folds != fold])
            rows = (X - mean) / spread
        scores.append(score(rows[folds != fold], rows[folds == fold]))
        if len(np.unique(units[folds <= fold])) >= ENOUGH_SCORES:
            break
    return np.sort(np.concatenate(scores, axis=-1), axis=-1)


def with_ties(scores: Array, side: int = 1) -> Array:
    """Scores moved just above (or, with -1, below) anything that ties with them."""
    return scores + side * TIE * np.abs(scores)


def alarms_allowed(n_scores: int, reject: float) -> int:
    """How many ranks have a p-value of at most `reject`; 0 means that the level cannot be attained."""
    return min(n_scores, int(reject * (n_scores + 1) + TIE))


def too_few(n_scores: int, reject: float) -> str:
    smallest = 1 / (n_scores + 1)
    return f"{n_scores} targets are too few for reject={reject}; the smallest attainable p-value is {smallest:.3g}"


def calibrated_threshold(held_out: Array, reject: float) -> Array:
    """The highest score still accepted. A level that cannot be attained gives the strictest one that can."""
    return with_ties(held_out[..., -max(1, alarms_allowed(held_out.shape[-1], reject))])


def p_values(held_out: Array, scores: Array) -> Array:
    """The share of targets that score at least as high, counting the new row as one of them."""
    at_least = len(held_out) - np.searchsorted(with_ties(held_out), scores, side="left")
    return (1 + at_least) / (1 + len(held_out))


def surprise(reference: Array, scores: Array) -> Array:
    """Scores on a scale that models share: about -ln(p) among the sorted `reference`, and rising beyond it.

    Unlike a p-value it keeps the order of all scores, even of those beyond every reference score.
    """
    n = len(reference)
    last_of_tie = np.append(reference[1:] > with_ties(reference[:-1]), True)
    knots, below = reference[last_of_tie], np.flatnonzero(last_of_tie)
    mid_ranks = (below + np.append(-1, below[:-1]) + 1) / 2
    levels = -np.log((n - mid_ranks) / (n + 1))
    spread = np.mean(reference[n // 2 :] - reference[(n - 1) // 2]) or np.ptp(reference) or abs(knots[0]) or 1.0
    above = np.log1p(np.maximum(scores - knots[-1], 0) / spread)
    beneath = np.maximum(knots[0] - scores, 0) / spread
    return np.interp(scores, knots, levels) / (1 + beneath) + above
