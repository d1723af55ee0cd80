"""Recognising a row that a model was fitted to, without keeping the row."""

from typing import Any

import numpy as np
from scipy.spatial import KDTree

from dkrlvoc.arrays import Array
from dkrlvoc.selection.gaps import MedianGaps
from dkrlvoc.selection.preparation import Preparation, prepare
from dkrlvoc.selection.scaling import ZScores

Marks = dict[str, Any]

# A row is recognised by a few random projections of its z-scores. Unlike a hash, they survive rounding.
PROJECTIONS = 4
SAME_ROW_SD = 1e-4


def marks_of(marks: Marks, X: Array) -> Array:
    # Sorted, so that they do not give away the order of the rows.
    return np.unique(prepare(marks["plain"], X) @ marks["axes"], axis=0)


def learn_marks(X: Array, n_covariates: int) -> Marks:
    n_features = X.shape[1] - n_covariates
    marks = {
        "plain": Preparation([MedianGaps(), ZScores()], n_covariates).learn(X),
        "axes": np.random.default_rng(0).normal(size=(n_features, PROJECTIONS)) / np.sqrt(n_features),
    }
    return marks | {"marks": marks_of(marks, X)}


def is_marked(marks: Marks, X: Array) -> Array:
    return KDTree(marks["marks"]).query(prepare(marks["plain"], X) @ marks["axes"])[0] < SAME_ROW_SD
