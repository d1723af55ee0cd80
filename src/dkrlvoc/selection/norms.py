"""Norms: each feature's mean and spread among targets of given covariates. docs/norms.md has the method."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dkrlvoc.arrays import Array
from dkrlvoc.selection.covariate_terms import Term, design_of, is_unknown, learn_term, penalty_blocks
from dkrlvoc.selection.shrinkage import ridge

Norms = dict[str, Any]

# A feature that depends on the covariates far more, or less, than the others gets a penalty of its own.
PENALTY_FACTORS = (1.0, 1 / 8, 1 / 64, 1 / 512, 8.0)
# Fewer patients than this cannot show how the spread changes, nor whether logs fit better.
PATIENTS_FOR_SHAPE = 25
# Covariates may narrow or widen the spread by this factor at most.
SPREAD_LIMIT = 3.0
# A failed measurement counts as this many times the usual residual, so that it cannot widen everyone's norm.
WILD = 5.0
GAP_ROUNDS = 6


def _unknown(terms: list[Term], covariates: Array) -> Array:
    columns = [is_unknown(term, values) for term, values in zip(terms, covariates.T, strict=True)]
    return np.array(columns, dtype=float).reshape(len(terms), len(covariates)).T


def _logged(X: Array, log_from: Array) -> Array:
    """Logs of the columns with a positive `log_from`. Below it they run on straight, so a zero stays finite."""
    logged = log_from > 0
    if not logged.any():
        return X
    above = np.maximum(X, np.where(logged, log_from, 1))
    return np.where(logged, np.log(above) + X / above - 1, X)


def _unlogged(Y: Array, log_from: Array) -> Array:
    columns = np.flatnonzero(log_from)
    above = Y[..., columns] - np.log(log_from[columns])
    X = Y.copy()
    X[..., columns] = log_from[columns] * (np.exp(np.clip(above, 0, 100)) + np.minimum(above, 0))
    return X


class _RoughFit:
    """A lightly penalised fit, to fill gaps and to choose the scale before the real one."""

    def __init__(self, design: Array, weights: Array) -> None:
        self.design = np.column_stack([np.ones(len(design)), design])
        weighted = self.design.T * weights
        penalties = np.diag(np.append(0, np.full(design.shape[1], 0.1)))
        self.solver = np.linalg.inv(weighted @ self.design + penalties) @ weighted

    def __call__(self, Y: Array) -> Array:
        return self.design @ (self.solver @ Y)

    def filled(self, Y: Array, gaps: Array) -> Array:
        """Gaps take their fitted values, which pull the fit nowhere."""
        if not gaps.any():
            return Y
        columns = np.flatnonzero(gaps.any(axis=0))
        part, absent, Y = Y[:, columns], gaps[:, columns], Y.copy()
        part = np.where(absent, np.nansum(part, axis=0) / np.maximum((~absent).sum(axis=0), 1), part)
        for _ in range(GAP_ROUNDS):
            part = np.where(absent, self(part), part)
        Y[:, columns] = part
        return Y


def _best_scale(X: Array, rough: _RoughFit, weights: Array) -> tuple[Array, Array]:
    """X without gaps and with logs where Box and Cox's likelihood prefers them; and `log_from`."""
    gaps = np.isnan(X)
    if weights.sum() < PATIENTS_FOR_SHAPE:
        return rough.filled(X, gaps), np.zeros(X.shape[1])
    least, plain = np.fmin.reduce(X), rough.filled(X, gaps)
    # A measure may be 0 now and then, as a closed ventricle is. A count that is often 0 stays as it is.
    positive = (least >= 0) & (np.count_nonzero(X == 0, axis=0) < len(X) / 10)
    log_from = positive * np.where(least > 0, least / 2, np.nan_to_num(plain.mean(axis=0)) / 5)
    logs = rough.filled(_logged(X, log_from), gaps)
    plain_noise, log_noise = (weights @ np.square(Y - rough(Y)) for Y in (plain, logs))
    # A value's slope on the log scale is 1 / value, and that of `log_from` below it.
    size = weights @ np.maximum(logs * positive, np.log(np.where(positive, log_from, 1))) / weights.sum()
    better = positive & (log_noise * np.exp(2 * size) < plain_noise)
    return np.where(better, logs, plain), log_from * better


def _leverage(norms: Norms, design: Array) -> Array:
    """The variance of the fitted mean, in units of the noise. It is large at a small site or an extreme age."""
    return np.square(design @ norms["rotation"]) @ norms["gains"] + norms["mean_variance"]


def spread_factor(change: Array) -> Array:
    return np.clip(1 + change, 1 / SPREAD_LIMIT, SPREAD_LIMIT)


def _size_slopes(design: Array, sizes: Array, weights: Array, blocks: Array) -> tuple[Array, Array]:
    """Of residuals' sizes, whose mean is 1. Also the mean squared error of the fitted sizes."""
    centred = sizes - weights @ sizes / weights.sum()
    fit = ridge(design, centred, weights, blocks)
    return fit.slopes, fit.freedom * (weights @ np.square(centred)) / weights.sum() ** 2


def _learn_spread(design: Array, residuals: Array, gaps: Array, weights: Array, blocks: Array) -> Norms:
    """Regresses the absolute residuals: first on a term that all features share, then what is left of each."""
    measured = np.maximum(weights @ ~gaps, 1e-9)
    shared = own = np.zeros((len(blocks), 1))
    error = 0.5 / np.maximum(measured, 2)
    if weights.sum() >= PATIENTS_FOR_SHAPE and len(blocks) and not gaps.all():
        sizes = np.minimum(residuals / np.maximum(weights @ residuals / measured, 1e-300), WILD)
        sizes[gaps] = 1
        overall = sizes[:, ~gaps.all(axis=0)].mean(axis=1, keepdims=True)
        shared, shared_error = _size_slopes(design, overall, weights, blocks)
        sizes /= spread_factor(design @ shared)
        sizes[gaps] = 1
        own, own_error = _size_slopes(design, sizes, weights, blocks)
        error = error + shared_error + own_error
    squares = np.square(residuals / (spread_factor(design @ shared) * spread_factor(design @ own)))
    squares = np.minimum(squares, WILD**2 * (weights @ squares) / measured)
    # A spread fits the rows that it was fitted to better than new ones, by four times its own squared error.
    spread = np.sqrt(weights @ squares / measured * (1 + 4 * error))
    return {"shared_spread": shared, "own_spread": own, "spread": np.where(spread > 0, spread, 1)}


def _is_constant(X: Array) -> Array:
    """Empty columns too."""
    highest = np.fmax.reduce(X)
    return ~(highest - np.fmin.reduce(X) > 1e-13 * np.abs(highest))


def learn_norms(X: Array, covariates: Array, types: Sequence[str], weights: Array | None = None) -> Norms:
    """From targets, whose features and covariates may have gaps. Each patient's `weights` sum to 1."""
    weights = np.ones(len(X)) if weights is None else weights
    terms = [learn_term(values, of_type, weights) for values, of_type in zip(covariates.T, types, strict=True)]
    design, blocks = design_of(terms, covariates), penalty_blocks(terms)
    constant = _is_constant(X)
    Y, log_from = _best_scale(np.where(constant, 0, X), _RoughFit(design, weights), weights)
    mean = weights @ Y / weights.sum()
    Y -= mean
    fit = ridge(design, Y, weights, blocks, PENALTY_FACTORS)
    norms: Norms = {"terms": terms, "log_from": log_from, "constant": constant}
    norms |= {"mean": np.where(constant, np.fmax.reduce(X), mean), "mean_variance": 1 / max(weights.sum(), 2)}
    norms |= {"slopes": fit.slopes, "rotation": fit.rotation, "gains": fit.gains}

    residuals, gaps = np.abs(Y - design @ fit.slopes), np.isnan(X) | constant
    residuals[gaps] = 0
    # A row pulls the fit towards itself, and a row without its age also varies by what age explains.
    retained = np.maximum(1 - _leverage(norms, design), 0.01)
    noise = weights @ (residuals * residuals / retained) / np.maximum(weights @ ~gaps, 1e-9)
    norms["explained"] = _explained(terms, design, fit.slopes, weights) / np.where(noise > 0, noise, np.inf)
    residuals /= np.sqrt(retained + _unknown(terms, covariates) @ norms["explained"])
    return norms | _learn_spread(design, residuals, gaps, weights, blocks)


def fixed_norms(mean: Array, spread: Array, constant: Array, terms: list[Term], slopes: Array) -> Norms:
    """Plain z-scores in the form of norms: no logs, one spread for everybody, and no allowance for error."""
    zeros = np.zeros((len(slopes), 1))
    return {
        "terms": terms,
        "log_from": np.zeros(len(mean)),
        "constant": constant,
        "mean": mean,
        "mean_variance": 0.0,
        "slopes": slopes,
        "rotation": zeros,
        "gains": np.zeros((1, 1)),
        "explained": np.zeros((len(terms), len(mean))),
        "shared_spread": zeros,
        "own_spread": zeros,
        "spread": spread,
    }


def plain_norms(X: Array) -> Norms:
    """Each column's mean and sample deviation, for when nothing is known of the targets or of the features."""
    known, constant = np.ma.masked_invalid(X), _is_constant(X)
    spread = np.where(constant, 1, known.std(axis=0, ddof=1).filled(1))
    return fixed_norms(known.mean(axis=0).filled(np.nan), spread, constant, [], np.zeros((0, X.shape[1])))


def _explained(terms: list[Term], design: Array, slopes: Array, weights: Array) -> Array:
    """Covariates down, features across: the variance that each accounts for."""
    gram, owner = (design.T * weights) @ design / weights.sum(), np.arange(len(terms))
    owners = np.repeat(owner, [len(term["mean"]) for term in terms])
    return (owner[:, None] == owners) @ (slopes * ((gram * (owners[:, None] == owners)) @ slopes))


def _mean_and_spread(norms: Norms, covariates: Array) -> tuple[Array, Array]:
    """Of a new target, so the spread includes what is uncertain about its mean."""
    terms = norms["terms"]
    design = design_of(terms, covariates)
    variance = 1 + _leverage(norms, design) + _unknown(terms, covariates) @ norms["explained"]
    spread = norms["spread"] * np.sqrt(variance)
    if norms["shared_spread"].any():
        # The mean runs on past the training range. The spread stays as it was there.
        inside = design_of(terms, covariates, clipped=True)
        spread *= spread_factor(inside @ norms["shared_spread"]) * spread_factor(inside @ norms["own_spread"])
    spread[:, norms["constant"]] = 1
    return norms["mean"] + design @ norms["slopes"], spread


def z_scores(norms: Norms, X: Array, covariates: Array) -> Array:
    """NaN where X is. A feature that never varied has no SD, so its difference stays in its own units."""
    mean, spread = _mean_and_spread(norms, covariates)
    return (_logged(X, norms["log_from"]) - mean) / spread


def values_at(norms: Norms, z: Array | float, covariates: Array) -> Array:
    """The inverse of `z_scores`: with z = 0, the median target's features."""
    mean, spread = _mean_and_spread(norms, covariates)
    return _unlogged(mean + z * spread, norms["log_from"])


@dataclass(frozen=True)
class NormScores:
    """The step of preparation. Gaps pass through it."""

    # NUMBER or TEXT for each covariate. Text comes coded as the number of its level.
    types: Sequence[str]

    def learn(self, features: Array, covariates: Array, weights: Array) -> Norms:
        return learn_norms(features, covariates, self.types, weights)

    @staticmethod
    def apply(state: Norms, features: Array, covariates: Array) -> Array:
        return z_scores(state, features, covariates)
