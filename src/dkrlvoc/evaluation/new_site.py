"""What `dkrlvoc adapt` would do for a site that the model never saw."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from dkrlvoc.arrays import Array
from dkrlvoc.evaluation.covariate_checks import covariate_doubts
from dkrlvoc.evaluation.design import covariate_levels, site_covariate
from dkrlvoc.evaluation.outcomes import OK, Outcome, adapted_copies
from dkrlvoc.evaluation.splits import random_stream
from dkrlvoc.evaluation.training import Rows
from dkrlvoc.selection.adaptation import MIN_CONTROLS, learn_adaptation, to_local
from dkrlvoc.selection.calibration import HeldOut
from dkrlvoc.selection.folds import deal
from dkrlvoc.selection.norms import Norms, values_at, z_scores
from dkrlvoc.selection.preparation import norms_in
from dkrlvoc.selection.prepared import Prepared

CONTROLS = 20


def _draws(units: Array, is_target: Array, rng: np.random.Generator) -> Iterator[tuple[Array, Array]]:
    """Pairs of masks: the local controls, and those tested with them. Everybody is tested once, by other people."""
    n_targets = len(np.unique(units[is_target]))
    folds = deal(units, ~is_target, -(-n_targets // max(1, n_targets - CONTROLS)), rng)
    for fold in np.unique(folds):
        drawn = rng.permutation(np.unique(units[is_target & (folds != fold)]))[:CONTROLS]
        yield is_target & np.isin(units, drawn), folds == fold


def _adapt(outcome: Outcome, model: Prepared, norms: Norms, rows: Rows, is_target: Array, seed: int) -> None:
    features, covariates = np.hsplit(rows.X[outcome.rows], [len(norms["mean"])])
    z = z_scores(norms, features, covariates)
    patients, units = rows.groupings[0][outcome.rows], rows.units[0][outcome.rows]
    found = np.full((5, len(z)), np.nan)
    for controls, tested in _draws(units, is_target, random_stream(seed, "adapt", outcome.repeat, outcome.fold)):
        adaptation, left_out = learn_adaptation(z[controls], units[controls], norms["constant"])
        about = np.vstack([covariates[controls], covariates[tested]])
        moved = values_at(norms, np.vstack([left_out, to_local(adaptation, z[tested])]), about)
        reference, raw = np.split(model.anomaly_in_chunks(model.state_, np.hstack([moved, about])), [controls.sum()])
        held_out = HeldOut.of(reference, units[controls])
        scores = held_out.surprise(raw)
        flagged = np.where(held_out.attains(model.reject), raw > held_out.threshold(model.reject), np.nan)
        calls = held_out.patient_calls(scores, (2 * patients + is_target)[tested], model.reject)
        found[:, tested] = scores, held_out.p_values(raw), flagged, *calls
    outcome.scores, outcome.p_values, outcome.flagged, outcome.patient_p_values, outcome.patient_flagged = found
    outcome.calibrated = not np.isnan(outcome.flagged).any()
    outcome.status = OK if outcome.calibrated else f"no calls: {held_out.too_few(model.reject)}"


def adapted_outcomes(
    unadapted: Outcome, model: Prepared, rows: Rows, is_target: Array, covariates: pd.DataFrame, seed: int
) -> list[Outcome]:
    """`is_target` is of the tested rows. A site with too few controls keeps its unadapted result, and its doubts."""
    outcomes, norms = adapted_copies([unadapted]), norms_in(model.state_["preparation"])
    if norms is None or len(np.unique(rows.units[0][unadapted.rows][is_target])) <= MIN_CONTROLS:
        for outcome in outcomes:
            outcome.note = f"a site with {MIN_CONTROLS} controls or fewer is not adapted"
        return outcomes
    levels = covariate_levels(covariates)
    doubts = covariate_doubts(norms["terms"], levels, covariates.iloc[unadapted.rows], [str(site_covariate(levels))])
    for outcome in outcomes:
        _adapt(outcome, model, norms, rows, is_target, seed)
        outcome.doubts = ["; ".join(reasons) for reasons in doubts]
    return outcomes
