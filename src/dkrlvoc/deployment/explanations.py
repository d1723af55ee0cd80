"""Which of a case's features lie furthest from the training targets, and whether it was one of them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from dkrlvoc.arrays import Array
from dkrlvoc.datasets.freesurfer.morphometry import disease_direction
from dkrlvoc.selection.gaps import MedianGaps
from dkrlvoc.selection.preparation import Preparation, prepare, standard_preparation
from dkrlvoc.selection.scaling import ZScores, is_constant

SHOWN_FEATURES = 3
# A row is recognised by a few random projections of its z-scores. Unlike a hash, they survive rounding.
PROJECTIONS = 4
SAME_ROW_SD = 1e-4


def learn_norms(X: Array, covariates: Sequence[str]) -> dict[str, Any]:
    n_features = X.shape[1] - len(covariates)
    adjusted = standard_preparation(covariates).learn(X)
    plain = Preparation([MedianGaps(), ZScores()], len(covariates)).learn(X)
    axes = np.random.default_rng(0).normal(size=(n_features, PROJECTIONS)) / np.sqrt(n_features)
    z = prepare(plain, X)
    # Sorted, so that they do not give away the order of the rows.
    marks = np.unique(z @ axes, axis=0)
    constant = is_constant(z) | is_constant(prepare(adjusted, X))
    return {"adjusted": adjusted, "plain": plain, "constant": constant, "axes": axes, "marks": marks}


def was_trained_on(norms: dict[str, Any], X: Array) -> Array:
    return KDTree(norms["marks"]).query(prepare(norms["plain"], X) @ norms["axes"])[0] < SAME_ROW_SD


def readable(name: str) -> str:
    """FreeSurfer features as a clinician says them; other names are the user's own."""
    if not disease_direction(name):
        return name
    block, region = name.split("_", 1)
    region = region.replace("-", " ").replace("_", " ")
    if block == "volume":
        return " ".join(word if word.isupper() else word.lower() for word in region.split())
    return f"{region} {'white matter' if block == 'wm' else 'thickness'}"


def explain(norms: dict[str, Any], names: Sequence[str], X: Array) -> list[str]:
    """For each row, such as "hippocampus −3.1 SD; amygdala −2.4 SD". An imputed value explains nothing."""
    z = np.where(np.isnan(X[:, : len(names)]), 0, prepare(norms["adjusted"], X))
    labels, constant = [readable(name) for name in names], norms["constant"]

    def phrase(feature: int, value: float) -> str:
        # A feature that never varied in training has no SD, so its difference is in its own units.
        size = f"{value:+.3g} (constant in training)" if constant[feature] else f"{value:+.1f} SD"
        return f"{labels[feature]} {size.replace('-', '−')}"

    largest = np.argsort(-np.abs(z), axis=1, kind="stable")[:, :SHOWN_FEATURES]
    return [
        "; ".join(phrase(f, row[f]) for f in top if abs(row[f]) > 1e-9) for row, top in zip(z, largest, strict=True)
    ]
