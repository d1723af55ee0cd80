"""Filling missing values so that a gap carries no signal.

A median is more typical than any real value, and a draw from the column alone breaks its correlations. So a gap gets
a draw from what the row's other values predict, with the spread that real values have around that prediction.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from dkrlvoc.arrays import Array

TOO_EMPTY = "more than half of its features are missing"
# A feature that fewer training targets have has no known spread, so it is 0 for everyone.
MIN_KNOWN = 5
# Each feature's distribution is kept as its values at these normal scores.
KNOTS = np.linspace(-3.5, 3.5, 71)
# With at most this share of the cells missing, the folds of a training set may share what fills them.
FEW_GAPS = 0.08
# The factor model of the normal scores: its most factors, training rows and rounds.
MAX_FACTORS, MAX_ROWS, ROUNDS = 15, 1000, 12


def too_empty(features: Array) -> Array:
    """The rows that would be more draw than measurement. They are neither trained on nor scored."""
    return np.isnan(features).mean(axis=1) > 0.5


def medians(features: Array) -> Array:
    """Of each column's known values; NaN where there is none. `np.nanmedian` takes ten times as long."""
    ordered, known = np.sort(features, axis=0), np.maximum(1, np.count_nonzero(~np.isnan(features), axis=0))
    columns = np.arange(features.shape[1])
    return (ordered[(known - 1) // 2, columns] + ordered[known // 2, columns]) / 2


def _quantiles(ordered: Array) -> Array:
    """The values at KNOTS. A new value can lie beyond all known ones, so each tail goes on at its own slope."""
    scores = ndtri(np.arange(1, len(ordered) + 1) / (len(ordered) + 1))
    values = np.interp(KNOTS, scores, ordered)
    if inner := (len(ordered) + 2) // 4:
        beyond = np.maximum(np.abs(KNOTS) - scores[-1], 0) / (scores[inner] - scores[0])
        low, high = KNOTS < 0, KNOTS > 0
        values[high] += (ordered[-1] - ordered[-1 - inner]) * beyond[high]
        if ordered[0] < 0:
            values[low] -= (ordered[inner] - ordered[0]) * beyond[low]
        elif ordered[0] > 0:  # A measure that is always positive stays so.
            values[low] *= (ordered[0] / ordered[inner]) ** beyond[low]
    return values


def _interp_columns(values: Array, knots: Array, results: Array) -> Array:
    """`np.interp` of each column on its own row of `knots` and of `results`. Laid end to end, they take one call."""
    low, span = knots[:, 0], np.maximum(knots[:, -1] - knots[:, 0], 1e-300)
    starts = 2 * np.arange(len(knots))
    laid_out = (knots - low[:, None]) / span[:, None] + starts[:, None]
    return np.interp((values.clip(low, knots[:, -1]) - low) / span + starts, laid_out.ravel(), results.ravel())


def _normal_scores(quantiles: Array, features: Array) -> Array:
    """Tied values, as of a yes-or-no column, get the middle of their share."""
    below = np.broadcast_to(ndtr(KNOTS), quantiles.shape)
    highest = _interp_columns(features, quantiles, below)
    lowest = _interp_columns(-features, -quantiles[:, ::-1], below[:, ::-1])
    return ndtri((lowest + highest) / 2)


def _first_loadings(z: Array) -> Array:
    """The principal components that stand out from the rest by more than noise would (Marchenko and Pastur)."""
    n, d = z.shape
    _, singular, axes = np.linalg.svd(z, full_matrices=False)
    variances, count = singular**2 / n, 0
    while count < min(MAX_FACTORS, d - 1, n // 4):
        noise = variances[count:].sum() / (d - count)
        if variances[count] <= noise * (1 + np.sqrt((d - count) / n)) ** 2 + 1e-9:
            break
        count += 1
    return axes[:count].T * np.sqrt(variances[:count])


def _posterior(z: Array, precisions: Array, other: Array, other_doubt: Array, prior: Array) -> tuple[Array, Array]:
    """The mean and covariance of each row's vector v in z = v · other, given the precision of each cell."""
    moments = other[:, :, None] * other[:, None, :] + other_doubt
    covariance = np.linalg.inv(np.tensordot(precisions, moments, 1) + np.diag(prior))
    return np.einsum("ikl,il->ik", covariance, (precisions * z) @ other), covariance


def _factor_model(z: Array, known: Array) -> dict[str, Array]:
    """Variational Bayesian factor analysis. It allows for its own errors, which a plain fit would take for signal."""
    loadings = _first_loadings(z)
    d, k = loadings.shape
    doubt, noise = np.zeros((d, k, k)), np.maximum(1 - (loadings**2).sum(axis=1), 0.05)
    for _ in range(ROUNDS if k else 0):
        factors, spread = _posterior(z, known / noise, loadings, doubt, np.ones(k))
        # Left alone, the factors would take hundreds of rounds to reach the unit scale that the draws assume.
        whiten = np.linalg.inv(np.linalg.cholesky(factors.T @ factors / len(z) + spread.mean(axis=0)))
        factors, spread = factors @ whiten.T, whiten @ spread @ whiten.T
        relevance = 1 / (loadings**2 + np.einsum("jkk->jk", doubt)).mean(axis=0)
        loadings, doubt = _posterior(z.T, (known / noise).T, factors, spread, relevance)
        unsure = np.einsum("jk,jkl,jl->j", loadings, np.tensordot(known.T, spread, 1), loadings)
        unsure += np.einsum(
            "jkl,jkl->j", doubt, np.tensordot(known.T, spread + factors[:, :, None] * factors[:, None], 1)
        )
        errors = (known * (z - factors @ loadings.T) ** 2).sum(axis=0)
        noise = np.maximum((errors + unsure) / np.maximum(known.sum(axis=0), 1), 1e-3)
    return {"loadings": loadings, "noise": noise}


def _scrambled(bits: Array) -> Array:
    """The output function of the SplitMix64 generator."""
    bits = (bits ^ (bits >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> 27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> 31)


def _draws(rows: Array, count: int) -> Array:
    """Normal draws seeded by each row's own values, so that its score does not depend on the rows beside it."""
    steps = np.arange(1, count + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    # Single precision forgives the last digit, in which readers of numbers differ.
    bits = (np.nan_to_num(rows).clip(-1e38, 1e38).astype(np.float32) + np.float32(0)).view(np.uint32)
    seeds = _scrambled(bits + steps[: rows.shape[1]]).sum(axis=1, keepdims=True)
    return ndtri(((_scrambled(seeds + steps) >> 12) + 0.5) / 2.0**52)


@dataclass(frozen=True)
class DrawGaps:
    """A step of preparation: a Gaussian copula, so that draws keep each feature's skew and its ties."""

    # What was learnt already, from training rows of which the later ones are folds.
    learnt: dict[str, Any] | None = None

    def learn(self, features: Array, covariates: Array, weights: Array) -> dict[str, Any]:
        if self.learnt:
            return self.learnt
        counts = np.count_nonzero(~np.isnan(features), axis=0)
        measured = counts >= min(MIN_KNOWN, len(features) // 2 + 1)
        ordered = np.sort(features, axis=0).T
        quantiles = np.zeros((len(counts), len(KNOTS)))
        for column in np.flatnonzero(measured):
            quantiles[column] = _quantiles(ordered[column, : counts[column]])
        rows = features[:: -(-len(features) // MAX_ROWS)]
        known = ~np.isnan(rows) & (np.ptp(quantiles, axis=1) > 0)
        z = np.where(known, _normal_scores(quantiles, rows), 0)
        return {"measured": measured, "quantiles": quantiles, **_factor_model(z, known)}

    @staticmethod
    def apply(state: dict[str, Any], features: Array, covariates: Array) -> Array:
        filled = np.where(state["measured"], features, 0)
        gapped = np.isnan(filled).any(axis=1)
        if not gapped.any():
            return filled
        rows, quantiles, loadings, noise = filled[gapped], state["quantiles"], state["loadings"], state["noise"]
        (d, k), known = loadings.shape, ~np.isnan(rows)
        z = np.where(known, _normal_scores(quantiles, rows), 0)
        factors, spread = _posterior(z, known / noise, loadings, np.zeros(()), np.ones(k))
        draws = _draws(rows, d + k)
        factors += np.einsum("ikl,il->ik", np.linalg.cholesky(spread), draws[:, d:])
        drawn = (factors @ loadings.T + np.sqrt(noise) * draws[:, :d]) / np.sqrt(noise + (loadings**2).sum(axis=1))
        filled[gapped] = np.where(
            known, rows, _interp_columns(drawn, np.broadcast_to(KNOTS, quantiles.shape), quantiles)
        )
        return filled


@dataclass(frozen=True)
class MedianGaps:
    """The step of version-1 models, and for recognising a row: unlike a draw, a median survives rounding."""

    def learn(self, features: Array, covariates: Array, weights: Array) -> dict[str, Any]:
        return {"fill": medians(features)}

    @staticmethod
    def apply(state: dict[str, Any], features: Array, covariates: Array) -> Array:
        # A feature that no training target had can say nothing, so it is 0 for everyone.
        return np.where(np.isnan(features) | np.isnan(state["fill"]), np.nan_to_num(state["fill"]), features)
