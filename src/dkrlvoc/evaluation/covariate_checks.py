"""Whether the training targets' covariates cover a case's. If not, its score stands but its level is not promised."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from dkrlvoc.arrays import Array
from dkrlvoc.datasets.covariates import names_place
from dkrlvoc.evaluation.design import Levels, coded, is_missing
from dkrlvoc.selection.covariate_terms import Term

# With fewer patients, a site's own mean is hardly known.
MIN_LEVEL_PATIENTS = 5
# A curve is trusted for this share of the training range beyond each end.
MARGIN = 0.1


def _number_doubts(name: str, term: Term, values: Array) -> list[str]:
    if term["range"] is None:
        return [""] * len(values)
    low, high = term["range"]
    outside = np.abs(values - (low + high) / 2) > (0.5 + MARGIN) * (high - low)
    known = f"{low:.4g} and {high:.4g}" if term["two_valued"] else f"{low:.4g} to {high:.4g}"
    # Where sex was 1 and 2, a single 0 shows that the batch's 1 need not be the same sex either.
    recoded = term["two_valued"] and outside.any() and not {low, high} <= set(values)
    others = f"{name} seems to be coded otherwise than in training ({known})" if recoded else ""
    return [
        f"its {name}, {value:.4g}, is outside the training range ({known})" if far else others
        for value, far in zip(values, outside, strict=True)
    ]


def _level_doubts(name: str, term: Term, values: Array, shown: pd.Series) -> list[str]:
    patients = dict(zip(term["levels"], term["patients"].round().astype(int), strict=True))
    # As with numbers: a sex of 0 beside one of the two known codes puts that code in doubt too.
    present = set(shown) - {""}
    recoded = len(patients) == len(present) == 2 and all(map(str.isdigit, present)) and not names_place(name)
    recoded = recoded and len(patients.keys() & set(values)) == 1

    def doubt(code: float, level: str) -> str:
        if code not in patients:
            return f"the model has not seen {name} '{level}'"
        if recoded:
            return f"{name} seems to be coded otherwise than in training"
        few = patients[code] < MIN_LEVEL_PATIENTS
        return f"too few training targets had {name} '{level}' ({patients[code]})" if few else ""

    return [doubt(code, level) for code, level in zip(values, shown, strict=True)]


def covariate_doubts(
    terms: list[Term], levels: Levels, covariates: pd.DataFrame, settled: Collection[str] = ()
) -> list[list[str]]:
    """For each row, its reasons. Covariates that are `settled`, as the site is by adapting, give none."""
    reasons: list[list[str]] = [[] for _ in range(len(covariates))]
    for (name, known), term in zip(levels.items(), terms, strict=True):
        # A covariate that no training target had is not used.
        if name in settled or not len(term["mean"]):
            continue
        values = coded(covariates[name], known)
        if known is None:
            doubts = _number_doubts(name, term, values)
        else:
            doubts = _level_doubts(name, term, values, covariates[name])
        for own, doubt, missing in zip(reasons, doubts, is_missing(covariates[name]), strict=True):
            if missing or doubt:
                own.append(f"its {name} is missing" if missing else doubt)
    return reasons
