"""The score of `Guided`: the direction of the labelled outliers, joined with a one-class score for any other way.

Each is about -ln p among the targets of other patients. The larger counts, once the one-class p is divided by its
small share of the false alarms, as in a weighted Bonferroni test.
"""

import numpy as np

from dkrlvoc.arrays import Array
from dkrlvoc.methods.direction import direction_scores, learn_direction
from dkrlvoc.methods.extent import measure_extent, overshoot
from dkrlvoc.methods.ridge import learn_whitening, whitened_distances
from dkrlvoc.selection.calibration import surprise
from dkrlvoc.selection.folds import coarsest_divisible, in_turns
from dkrlvoc.selection.metrics import auroc
from dkrlvoc.selection.preparation import State
from dkrlvoc.selection.scaling import mean_and_spread

# Fewer outlier patients than this show their own quirks, and not a disease.
MIN_GUIDES = 3
# More rows than this hardly move a direction.
MAX_ROWS = 6000
# The one-class score's share of the false alarms, if it finds none of the labelled outliers and if it finds them all.
SHARES = 0.02, 0.2
# With this many outlier patients, a one-class score that finds them all weighs as much as their direction.
HALF_WEIGHT_PATIENTS = 5
# The score of p = 0.05.
ALARM = 3.0
# This many targets say little about their tail, so it is taken as twice as long.
FEW_TARGETS = 20


def too_few_guides(n_patients: int) -> str:
    """Why outliers from this many patients cannot guide a model, or "" if they can."""
    if n_patients >= MIN_GUIDES:
        return ""
    return f"labelled outliers from at least {MIN_GUIDES} patients are needed; got {n_patients}"


def _trust(targets: Array, outliers: Array, n_patients: int) -> State:
    """A direction from few patients is unsure, so a one-class score that finds them too is blended into it."""
    is_outlier = np.repeat([False, True], [len(targets), len(outliers)])
    skill = max(0.0, 2 * float(auroc(np.append(targets, outliers), is_outlier)) - 1)
    blend = skill**2 * HALF_WEIGHT_PATIENTS / (HALF_WEIGHT_PATIENTS + n_patients)
    return {"blend": blend, "share": np.interp(skill, (0, 1), SHARES)}


def learn_guidance(X: Array, is_outlier: Array, patients: Array) -> State:
    mean, spread = mean_and_spread(X[~is_outlier])
    sample = in_turns(MAX_ROWS, is_outlier, patients)
    z, is_outlier, patients = (X[sample] - mean) / spread, is_outlier[sample], patients[sample]
    state: State = {"mean": mean, "spread": spread, "extremes": np.sort(np.abs(z[~is_outlier]).max(axis=1))}
    state["extent"] = measure_extent(z[~is_outlier])
    units = coarsest_divisible([patients], ~is_outlier)
    state["whitening"], left_out = learn_whitening(z[~is_outlier], units[~is_outlier])
    state["distances"] = np.sort(left_out)
    # A calibration's fold can hold out every patient who has outliers. The one-class score is then alone.
    if is_outlier.any():
        state["direction"], state["projections"] = learn_direction(z, is_outlier, units)
        distances = whitened_distances(state["whitening"], z[is_outlier])
        state |= _trust(left_out, distances, len(np.unique(patients[is_outlier])))
    return state


def _one_class_evidence(reference: Array, scores: Array) -> Array:
    """-ln p. Beyond every reference score it rises twice as fast, so that a small share can still raise an alarm."""
    surprises = surprise(reference, scores)
    return surprises + np.maximum(surprises - np.log(len(reference) + 1), 0)


def _evidence_along(reference: Array, scores: Array) -> Array:
    """-ln p, but a straight line over the top tenth, where ranks would let one odd target set the scale."""
    median, knee = np.quantile(reference, [0.5, 0.9])
    spread = (np.mean(reference[len(reference) // 2 :] - median) or 1.0) * (1 + (FEW_TARGETS / len(reference)) ** 2)
    return surprise(reference, np.minimum(scores, knee)) + np.maximum(scores - knee, 0) / spread


def _damped(scores: Array) -> Array:
    """Slow past an alarm, so that an odd healthy sample does not outrank clear cases of the disease."""
    return np.minimum(scores, ALARM) + np.log1p(np.maximum(scores - ALARM, 0))


def guided_scores(state: State, X: Array) -> Array:
    z = (X - state["mean"]) / state["spread"]
    distance = _one_class_evidence(state["distances"], whitened_distances(state["whitening"], z))
    # Among many features a distance misses one wild value. That second look has about a third of the weight.
    one_class = np.maximum(distance, _one_class_evidence(state["extremes"], np.abs(z).max(axis=1)) - 1)
    if "direction" in state:
        along = _evidence_along(state["projections"], direction_scores(state["direction"], z))
        along += state["blend"] * (_damped(distance) - along)
        scores = np.maximum(along, _damped(one_class + np.log(state["share"])))
    else:
        scores = _damped(one_class)
    # No damping may hide a row that is absurdly far away.
    return np.maximum(scores, overshoot(state["extent"], z))
