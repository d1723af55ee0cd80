"""The matrix that a detector sees: a feature set and the covariates."""

import numpy as np
import pandas as pd

from dkrlvoc.arrays import Array
from dkrlvoc.datasets.cohort import Cohort
from dkrlvoc.datasets.covariates import names_place
from dkrlvoc.selection.gaps import too_empty
from dkrlvoc.selection.scaling import NUMBER, TEXT

# For each covariate: its levels if it is text, else None.
Levels = dict[str, list[str] | None]


def covariate_levels(covariates: pd.DataFrame) -> Levels:
    return {
        name: None if pd.api.types.is_numeric_dtype(values) else sorted(set(values) - {""})
        for name, values in covariates.items()
    }


def levels_under(protocol: str, cohort: Cohort) -> Levels:
    """The paper adjusted for nothing, so its protocol takes only the covariates that the config names."""
    defaults = cohort.recipe.get("default_covariates", []) if protocol == "paper" else []
    return covariate_levels(cohort.covariates.drop(columns=defaults))


def site_covariate(levels: Levels) -> str | None:
    """The category that says where a sample was measured; of several, the finest."""
    places = [name for name, known in levels.items() if known is not None and names_place(name)]
    return max(places, key=lambda name: len(levels[name] or ()), default=None)


def covariate_types(levels: Levels) -> dict[str, str]:
    return {name: NUMBER if known is None else TEXT for name, known in levels.items()}


def usable_labels(cohort: Cohort, features: str) -> Array:
    """Each sample's label, or "" where too much of this feature set is missing, so that it is in no task."""
    return np.where(too_empty(cohort.features[features].to_numpy(float)), "", cohort.samples["label"].to_numpy(str))


def count_unseen_levels(levels: Levels, trained: Array, tested: Array) -> int:
    """How many tested rows have a text covariate, such as a site, at a level that no training row had."""
    unseen = np.zeros(len(tested), dtype=bool)
    for column, known in enumerate(levels.values(), -len(levels)):
        if known is not None:
            unseen |= ~np.isin(tested[:, column], trained[:, column]) & ~np.isnan(tested[:, column])
    return int(unseen.sum())


def is_missing(values: pd.Series) -> Array:
    return (values.isna() | (values == "")).to_numpy()


def coded(values: pd.Series, known: list[str] | None) -> Array:
    """A covariate as numbers: text as the number of its level, and NaN if it has none."""
    if known is not None:
        values = values.str.casefold().map({level.casefold(): number for number, level in enumerate(known)})
    return values.to_numpy(float)


def design_matrix(cohort: Cohort, features: str, levels: Levels) -> Array:
    """The features, and then the coded covariates."""
    covariates = [coded(cohort.covariates[name], known) for name, known in levels.items()]
    return np.column_stack([cohort.features[features].to_numpy(float), *covariates])
