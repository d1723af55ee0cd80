"""Metrics along the last axis, so that one call serves a whole grid or every bootstrap draw.

For F1, precision and recall the target class is positive, as in the paper.
"""

import numpy as np
from numpy.typing import ArrayLike

from dkrlvoc.arrays import Array


def ratio(top: ArrayLike, bottom: ArrayLike) -> Array:
    """NaN where the bottom is 0."""
    bottom = np.asarray(bottom, dtype=float)
    return np.asarray(top) / np.where(bottom == 0, np.nan, bottom)


def decision_metrics(
    kept_targets: ArrayLike, kept_outliers: ArrayLike, targets: ArrayLike, outliers: ArrayLike
) -> dict[str, Array]:
    """From how many of the targets and of the outliers were accepted. Accepting nothing has precision 0."""
    tp, fp, targets, outliers = (
        np.asarray(count, dtype=float) for count in (kept_targets, kept_outliers, targets, outliers)
    )
    recall, precision = ratio(tp, targets), np.nan_to_num(ratio(tp, tp + fp))
    return {
        "f1": ratio(2 * tp, tp + fp + targets),
        "precision": precision,
        "recall": recall,
        "gmean": np.sqrt(precision * recall),
        "accuracy": ratio(tp + outliers - fp, targets + outliers),
        "detection_rate": ratio(outliers - fp, outliers),
        "false_alarm_rate": ratio(targets - tp, targets),
    }


def targets_below(target_scores: Array, scores: Array) -> Array:
    """For each score, how many targets score lower, ties counting a half. Rows are separate models."""
    counts = np.empty(scores.shape)
    for row, (ordered, values) in enumerate(zip(np.sort(target_scores, axis=1), scores, strict=True)):
        counts[row] = ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")
    return counts / 2


def auroc(scores: Array, is_outlier: Array, weights: Array | None = None) -> Array:
    """The chance that an outlier scores above a target. Each row of `weights` counts the samples anew."""
    weights = np.ones(len(scores)) if weights is None else weights
    targets = np.flatnonzero(~is_outlier)
    targets = targets[np.argsort(scores[targets])]
    running = np.zeros((*weights.shape[:-1], len(targets) + 1))
    np.cumsum(weights[..., targets], axis=-1, out=running[..., 1:])
    below, up_to = (scores[targets].searchsorted(scores[is_outlier], side) for side in ("left", "right"))
    wins = (weights[..., is_outlier] * (running[..., below] + running[..., up_to])).sum(axis=-1) / 2
    return ratio(wins, running[..., -1] * weights[..., is_outlier].sum(axis=-1))
