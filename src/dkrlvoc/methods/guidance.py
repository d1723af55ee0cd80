"""The score of `Guided`: the direction of the labelled outliers, joined with a one-class score for any other way.

Each is about -ln p among the targets of other patients. The larger counts, once each p is divided by its share of the
false alarms (a weighted Bonferroni test).
"""

import numpy as np

from dkrlvoc.arrays import Array
from dkrlvoc.methods.direction import direction_scores, learn_direction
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
# The one-class score's least share of the false alarms.
LEAST_SHARE = 0.05
# With this many outlier patients, a one-class score that finds them all gains half of the false alarms besides.
HALF_SHARE_PATIENTS = 5
# The score of p = 0.05.
ALARM = 3.0


def too_few_guides(n_patients: int) -> str:
    """Why outliers from this many patients cannot guide a model, or "" if they can."""
    if n_patients >= MIN_GUIDES:
        return ""
    return f"labelled outliers from at least {MIN_GUIDES} patients are needed; got {n_patients}"


def _one_class_share(targets: Array, outliers: Array, n_patients: int) -> float:
    """A direction from few patients is unsure, so a one-class score that finds them too is trusted the more."""
    is_outlier = np.repeat([False, True], [len(targets), len(outliers)])
    skill = max(0.0, 2 * float(auroc(np.append(targets, outliers), is_outlier)) - 1)
    return LEAST_SHARE + skill**2 * HALF_SHARE_PATIENTS / (HALF_SHARE_PATIENTS + n_patients)


def learn_guidance(X: Array, is_outlier: Array, patients: Array) -> State:
    mean, spread = mean_and_spread(X[~is_outlier])
    sample = in_turns(MAX_ROWS, is_outlier, patients)
    z, is_outlier, patients = (X[sample] - mean) / spread, is_outlier[sample], patients[sample]
    state: State = {"mean": mean, "spread": spread, "extremes": np.sort(np.abs(z[~is_outlier]).max(axis=1))}
    units = coarsest_divisible([patients], ~is_outlier)
    state["whitening"], left_out = learn_whitening(z[~is_outlier], units[~is_outlier])
    state["distances"] = np.sort(left_out)
    # A calibration's fold can hold out every patient who has outliers. The one-class score is then alone.
    if is_outlier.any():
        state["direction"], state["projections"] = learn_direction(z, is_outlier, units)
        distances = whitened_distances(state["whitening"], z[is_outlier])
        state["share"] = _one_class_share(left_out, distances, len(np.unique(patients[is_outlier])))
    return state


def _evidence(reference: Array, scores: Array) -> Array:
    """-ln p. Beyond every reference score it rises twice as fast, so that a small share can still raise an alarm."""
    surprises = surprise(reference, scores)
    return surprises + np.maximum(surprises - np.log(len(reference) + 1), 0)


def _one_class_scores(state: State, z: Array) -> Array:
    distance = _evidence(state["distances"], whitened_distances(state["whitening"], z))
    # Among many features a distance misses one wild value. That second look has about a third of the weight.
    return np.maximum(distance, _evidence(state["extremes"], np.abs(z).max(axis=1)) - 1)


def guided_scores(state: State, X: Array) -> Array:
    z = (X - state["mean"]) / state["spread"]
    if "direction" not in state:
        return _one_class_scores(state, z)
    along = surprise(state["projections"], direction_scores(state["direction"], z)) + np.log1p(-state["share"])
    aside = _one_class_scores(state, z) + np.log(state["share"])
    # Past an alarm it rises slowly, so that an odd healthy sample does not outrank clear cases of the disease.
    return np.maximum(along, np.minimum(aside, ALARM) + np.log1p(np.maximum(aside - ALARM, 0)))
