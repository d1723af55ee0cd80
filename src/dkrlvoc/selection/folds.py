"""Dealing samples to folds, whole patients at a time."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from dkrlvoc.arrays import Array


def codes(values: Array | Sequence[object]) -> Array:
    """0, 1, ... for the distinct values, in sorted order."""
    return np.unique(np.asarray(values), return_inverse=True)[1].ravel()


def patient_weights(patients: Array) -> Array:
    """For each row, so that every patient's sum to 1."""
    numbers = codes(patients)
    return 1 / np.bincount(numbers)[numbers]


def checked_groups(groups: ArrayLike | None) -> Array | None:
    """A caller's `groups`. A row of an unknown patient could belong on either side of a split, so it is refused."""
    if groups is None:
        return None
    if pd.isna(np.asarray(groups, dtype=object)).any():
        raise ValueError("groups has missing values: name every row's patient, or leave those rows out")
    return codes(np.asarray(groups))


def checked_targets(y: ArrayLike) -> Array:
    """Which rows a caller's `y` marks as targets."""
    labels = np.ravel(y)
    is_target = labels == 1
    if not is_target.any() or not (is_target | (labels == -1)).all():
        raise ValueError("y must be +1 for targets and -1 for outliers, with at least one target")
    return is_target


def linked(*groupings: Array) -> Array:
    """Units that keep together all samples sharing a value in any of the groupings."""
    n = len(groupings[0])
    nodes = np.concatenate([n * (i + 1) + codes(grouping) for i, grouping in enumerate(groupings)])
    samples = np.tile(np.arange(n), len(groupings))
    size = n * (len(groupings) + 1)
    graph = coo_array((np.ones(len(nodes)), (samples, nodes)), shape=(size, size))
    return codes(connected_components(graph, directed=False)[1][:n])


def coarsest_divisible(groupings: Sequence[Array], rows: Array) -> Array:
    """The first grouping (patients, slides, ...) that has two or more groups among `rows`; else single samples."""
    for grouping in groupings:
        if len(np.unique(grouping[rows])) > 1:
            return grouping
    return np.arange(len(groupings[0]))


def equal_rows(X: Array) -> Array:
    """A number for each distinct row, in the order of first appearance."""
    # Adding 0 turns -0 into 0, and gaps get one pattern of bits.
    rows = np.ascontiguousarray(np.where(np.isnan(X), np.nan, X + 0.0))
    return pd.factorize(np.array([row.tobytes() for row in rows], dtype=object))[0]


def _can_be_equal_by_chance(distinct: Array) -> bool:
    """Whether different people could have equal rows, as on a few coarse scales, going by how often values agree."""
    pairs = len(distinct) * (len(distinct) - 1)
    agreeing = (np.unique(column, return_counts=True)[1] for column in distinct.T)
    return bool(pairs * np.prod([(counts * (counts - 1)).sum() / max(1, pairs) for counts in agreeing]) > 0.01)


def patients_and_units(X: Array, groups: Array | None) -> tuple[Array, Array]:
    """Each row's patient, and the units that no split may part: patients, joined wherever their rows are equal.

    Copies of a row are one patient, whatever `groups` says.
    """
    everything, equal = np.arange(len(X)), equal_rows(X)
    patients = units = everything if groups is None else groups
    if equal.max() + 1 < len(X):
        units = linked(patients, equal)
        if not _can_be_equal_by_chance(X[np.unique(equal, return_index=True)[1]]):
            patients = units
    return patients, coarsest_divisible([units, equal], everything)


def deal(units: Array, strata: Array, n_folds: int, rng: np.random.Generator) -> Array:
    """A fold for each sample: units stay whole, and each stratum's units are spread evenly.

    A unit in several strata counts in the lowest. So with targets as stratum 0, no fold lacks a target unless
    there are fewer target units than folds.
    """
    units, strata = codes(units), codes(strata)
    n_units = units.max() + 1
    stratum_of = np.full(n_units, strata.max())
    np.minimum.at(stratum_of, units, strata)
    shuffled = rng.permutation(n_units)
    order = shuffled[np.argsort(stratum_of[shuffled], kind="stable")]
    fold_of = np.empty(n_units, dtype=int)
    fold_of[order] = np.arange(n_units) % n_folds
    return fold_of[units]


def splits_of(folds: Array) -> list[tuple[Array, Array]]:
    """The row numbers outside and inside each fold."""
    return [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in np.unique(folds)]


def in_turns(limit: int, classes: Array, patients: Array) -> Array:
    """The numbers of at most `limit` rows. The classes take turns, and so do the patients within each."""
    if len(classes) <= limit:
        return np.arange(len(classes))
    rows = pd.DataFrame({"class": classes, "patient": patients}).sample(frac=1, random_state=0)
    rows = rows.iloc[np.argsort(rows.groupby(["class", "patient"]).cumcount(), kind="stable")]
    return np.sort(rows.index[np.argsort(rows.groupby("class").cumcount(), kind="stable")][:limit])
