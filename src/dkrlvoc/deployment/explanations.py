"""Which of a case's features lie furthest from the training targets."""

from collections.abc import Sequence

import numpy as np

from dkrlvoc.arrays import Array
from dkrlvoc.datasets.feature_words import words_in_tables
from dkrlvoc.methods.focal import focal_deviations, learn_focal
from dkrlvoc.selection.calibration import FOLDS, HeldOut, hold_out
from dkrlvoc.selection.folds import patient_weights
from dkrlvoc.selection.norms import Norms, learn_norms, plain_norms, z_scores
from dkrlvoc.selection.preparation import State

SHOWN_FEATURES = 3
# Focal loss is laid at a feature's door only if the feature itself is this many SD the way of the disease.
FOCAL_FROM_SD = 1.0


def unusualness(focal: State | None, z: Array, constant: Array) -> Array:
    """Each feature's distance in SD from its norm, or from what the other features predict if that is greater."""
    # A gap explains nothing.
    z = np.nan_to_num(z)
    sizes = np.abs(z)
    if focal:
        columns = focal["columns"]
        harmed = z[:, columns] * focal["signs"] > FOCAL_FROM_SD
        sizes[:, columns] = np.maximum(sizes[:, columns], harmed * focal_deviations(focal, z * ~constant))
    return sizes


def _learn(X: Array, types: Sequence[str], signs: Array, patients: Array) -> tuple[Norms, State | None]:
    features, covariates = np.hsplit(X, [len(signs)])
    if not types and not signs.any():
        return plain_norms(features), None
    norms = learn_norms(features, covariates, types, patient_weights(patients))
    return norms, learn_focal(np.nan_to_num(z_scores(norms, features, covariates)), signs)[0] if signs.any() else None


def learn_explanation(
    X: Array, types: Sequence[str], signs: Array, patients: Array
) -> tuple[Norms, State | None, HeldOut]:
    """The targets' norms, what finds focal loss, and how unusual a held-out target's worst feature is."""

    def worst(held: Array) -> Array:
        norms, focal = _learn(X[~held], types, signs, patients[~held])
        return unusualness(focal, z_scores(norms, *np.hsplit(X[held], [len(signs)])), norms["constant"]).max(axis=1)

    return *_learn(X, types, signs, patients), hold_out(worst, X[:, : len(signs)], patients, FOLDS // 2, FOLDS)[0]


def explain(z: Array, sizes: Array, constant: Array, names: Sequence[str]) -> list[str]:
    """For each row, such as "hippocampus −3.1 SD; amygdala −2.4 SD". `sizes` are the features' `unusualness`."""
    labels = words_in_tables(names)

    def phrase(feature: int, value: float) -> str:
        # A feature that never varied in training has no SD, so its difference is in its own units.
        size = f"{value:+.3g} (constant in training)" if constant[feature] else f"{value:+.1f} SD"
        return f"{labels[feature]} {size.replace('-', '−')}"

    def phrases(row: Array, order: Array) -> str:
        # Close relatives can share their words, and then the most unusual speaks for all.
        named: dict[str, str] = {}
        for feature in order:
            if len(named) == SHOWN_FEATURES or abs(row[feature]) <= 1e-9:
                break
            named.setdefault(labels[feature], phrase(feature, row[feature]))
        return "; ".join(named.values())

    return [phrases(row, order) for row, order in zip(z, np.argsort(-sizes, axis=1, kind="stable"), strict=True)]
