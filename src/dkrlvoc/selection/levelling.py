"""Takes from a method's scores what the covariates still predict of them.

Norms put each feature on one scale. How the features go together can still differ, so that one site's or one age's
healthy people score high, or scatter more. The held-out targets show by how much.
"""

from typing import Any

import numpy as np
from scipy.special import ndtri_exp

from dkrlvoc.arrays import Array
from dkrlvoc.selection.calibration import HeldOut, patient_means
from dkrlvoc.selection.covariate_terms import Term, design_of, penalty_blocks
from dkrlvoc.selection.folds import patient_weights
from dkrlvoc.selection.norms import spread_factor
from dkrlvoc.selection.shrinkage import ridge

Levelling = dict[str, Any]

# Fewer held-out patients would show only noise.
MIN_PATIENTS = 50


def _normal_scores(held_out: HeldOut, scores: Array) -> Array:
    """Standard normal among the held-out targets. It keeps the order of all scores."""
    return -ndtri_exp(-np.maximum(held_out.surprise(scores), 1e-300))


def _regress(design: Array, values: Array, patients: Array, blocks: Array) -> tuple[Array, Array]:
    """The slopes, and each row's fitted value had its patient been left out."""
    weights = patient_weights(patients)
    centred = values - weights @ values / weights.sum()
    fit = ridge(design, centred[:, None], weights, blocks)
    fitted = design @ fit.slopes[:, 0]
    leverage = np.minimum(np.square(design @ fit.rotation) @ fit.gains[:, 0], 0.9)
    return fit.slopes[:, 0], fitted - leverage / (1 - leverage) * patient_means(centred - fitted, patients)[patients]


def learn_levelling(held_out: HeldOut, terms: list[Term], covariates: Array) -> tuple[Levelling | None, HeldOut]:
    """`covariates` are those of the held-out scores. Returns these levelled too, as a new target's would be."""
    patients, blocks = held_out.patients, penalty_blocks(terms)
    if patients is None or patients.max() + 1 < MIN_PATIENTS or not len(blocks):
        return None, held_out
    design = design_of(terms, covariates, clipped=True)
    centre = np.average(design, axis=0, weights=patient_weights(patients))
    normal = _normal_scores(held_out, held_out.scores)
    shift, expected = _regress(design - centre, normal, patients, blocks)
    sizes = np.abs(normal - expected)
    stretch, wider = _regress(design - centre, sizes / (sizes.mean() or 1), patients, blocks)
    levelling = {"scores": held_out.scores, "patients": patients, "centre": centre, "shift": shift, "stretch": stretch}
    return levelling, HeldOut.of((normal - expected) / spread_factor(wider), patients)


def levelled(levelling: Levelling, terms: list[Term], scores: Array, covariates: Array) -> Array:
    design = design_of(terms, covariates, clipped=True) - levelling["centre"]
    normal = _normal_scores(HeldOut(levelling["scores"], levelling["patients"]), scores)
    return (normal - design @ levelling["shift"]) / spread_factor(design @ levelling["stretch"])
