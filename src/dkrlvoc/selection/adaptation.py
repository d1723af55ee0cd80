"""A new scanner or laboratory, as a shift and a stretch of each feature's z-scores. Any model can stand behind it."""

from typing import Any

import numpy as np

from dkrlvoc.arrays import Array
from dkrlvoc.selection.calibration import FOLDS
from dkrlvoc.selection.folds import codes, patient_weights
from dkrlvoc.selection.gaps import medians

Adaptation = dict[str, Any]

# With fewer, no score is rare enough among the controls to be flagged at 10%.
MIN_CONTROLS = 10
# One control's failed measurement counts as this many SD at most.
WILD_SD = 3.0


def _tamed(z: Array) -> Array:
    """Drawn in towards each column's median."""
    centre = medians(z)
    reach = WILD_SD * np.maximum(1.4826 * medians(np.abs(z - centre)), 1)
    return np.clip(z, centre - reach, centre + reach)


def _shrunk_scales(variances: Array, patients: Array) -> Array:
    """Twenty people fix one spread poorly. Each keeps only as much of its own as the features truly differ."""
    noise = 2 / np.maximum(patients - 1, 1)
    logs = np.log(variances) + noise / 2
    between = max(logs.var() - noise.mean(), 0)
    return np.exp((logs.mean() + (logs - logs.mean()) * between / (between + noise)) / 2)


def _learn(z: Array, weights: Array, constant: Array) -> Adaptation:
    z, patients = _tamed(z), weights @ ~np.isnan(z)
    shift = weights @ np.nan_to_num(z) / np.maximum(patients, 1e-9)
    variances = weights @ np.nan_to_num(z - shift) ** 2 / np.maximum(patients - 1, 1)
    # A feature that is the same for all, here or in training, says nothing about the spread.
    scale, varies = np.ones(len(shift)), (variances > 1e-12) & ~constant
    if varies.any():
        scale[varies] = _shrunk_scales(variances[varies], patients[varies])
    return {"shift": shift, "scale": scale}


def learn_adaptation(z: Array, patients: Array, constant: Array) -> tuple[Adaptation, Array]:
    """From the local controls' z-scores; `constant` marks the features that never varied in training.

    Also returns each control's local z-scores as a new case's would be: from the other controls alone.
    """
    weights, folds, held_out = patient_weights(patients), codes(patients) % FOLDS, np.empty(z.shape)
    for held in (folds == fold for fold in np.unique(folds)):
        held_out[held] = to_local(_learn(z[~held], weights[~held], constant), z[held])
    return _learn(z, weights, constant), held_out


def to_local(adaptation: Adaptation | None, z: Array) -> Array:
    return z if adaptation is None else (z - adaptation["shift"]) / adaptation["scale"]


def from_local(adaptation: Adaptation | None, z: Array) -> Array:
    return z if adaptation is None else adaptation["shift"] + z * adaptation["scale"]
