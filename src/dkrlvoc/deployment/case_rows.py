"""New cases as the rows that a model scores, with the reasons to refuse or to doubt each."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dkrlvoc.arrays import Array
from dkrlvoc.datasets.cohort import Cohort
from dkrlvoc.deployment.model import Model
from dkrlvoc.evaluation.covariate_checks import covariate_doubts
from dkrlvoc.evaluation.design import coded, design_matrix, is_missing
from dkrlvoc.selection.gaps import TOO_EMPTY, too_empty


@dataclass
class CaseRows:
    """Each has an entry for every row of the cases' `samples`."""

    X: Array
    # Why it cannot be scored, or "".
    refusals: Array
    # Why its score is not calibrated.
    doubts: list[list[str]]


def _is_local(model: Model, name: str, values: pd.Series) -> Array:
    """Whether a case is from the site that the model was adapted to. One that names no site is taken to be."""
    site = model.adaptation["site"].get(name) if model.adaptation else None
    if site is None:
        return np.zeros(len(values), dtype=bool)
    if not site:
        return np.isnan(coded(values, model.levels[name]))
    return values.str.casefold().isin(["", site.casefold()]).to_numpy()


def unseen_levels(model: Model, cases: Cohort) -> Array:
    """For each case, a sentence if a category that the config named has a level that no training target had."""
    reasons = np.full(len(cases.samples), "", dtype=object)
    for name, known in model.levels.items():
        if known and len(reasons) and name not in model.recipe.get("default_covariates", []):
            values = cases.covariates[name]
            unseen = np.isnan(coded(values, known)) & ~is_missing(values) & ~_is_local(model, name, values)
            reasons[unseen] = [
                f"the model has not seen {name} '{one}' (only {', '.join(known)})" for one in values[unseen]
            ]
    return reasons


def _after_adapting(model: Model, covariates: pd.DataFrame) -> tuple[pd.DataFrame, list[list[str]]]:
    """The covariates with the local site filled in, and the ways in which each case is unlike the local controls."""
    assert model.adaptation
    sites, lacking = model.adaptation["site"], model.adaptation["lacking"]
    doubts = covariate_doubts(model.norms["terms"], model.levels, covariates, [*sites, *lacking])
    for name in lacking:
        for row in np.flatnonzero(~is_missing(covariates[name])):
            doubts[row].append(f"its {name} is known, but the model was adapted with controls that had none")
    for name, site in sites.items():
        is_local = _is_local(model, name, covariates[name])
        for row in np.flatnonzero(~is_local):
            doubts[row].append(f"the model was adapted to another {name} than '{covariates[name].iloc[row]}'")
        covariates = covariates.assign(**{name: covariates[name].mask(is_local, site)})
    return covariates, doubts


def case_rows(model: Model, cases: Cohort) -> CaseRows:
    refusals, covariates = unseen_levels(model, cases), cases.covariates.reindex(cases.samples.index)
    if model.adaptation:
        covariates, doubts = _after_adapting(model, covariates)
    else:
        doubts = covariate_doubts(model.norms["terms"], model.levels, covariates)
    X = design_matrix(replace(cases, covariates=covariates), model.recipe["feature_set"], model.levels)
    refusals[too_empty(model.split(X)[0])] = TOO_EMPTY
    return CaseRows(X, refusals, doubts)
