"""The baseline for speed: a plain NumPy fit for each (C, C_final, k) in each fold, as the authors' code does."""

from itertools import product

import numpy as np

from dkrlvoc.methods.clusters import cluster


def squared_distances(A, B):
    return np.maximum((A * A).sum(axis=1)[:, None] + (B * B).sum(axis=1) - 2 * A @ B.T, 0)


def kernels(X, X_new):
    squared = squared_distances(X, X)
    sigma = np.sqrt(squared[np.triu_indices(len(X), 1)]).mean()
    return np.exp(-squared / (2 * sigma**2)), np.exp(-squared_distances(X_new, X) / (2 * sigma**2))


def fit_and_score(X, X_new, C, C_final, k):
    """The distances s of the training rows and of the new rows."""
    n, identity = len(X), np.eye(len(X))
    M = np.zeros((n, n))
    for members in cluster(X, k, 0):
        rows = np.flatnonzero(members)
        M[np.ix_(rows, rows)] = len(rows) / n * (np.eye(len(rows)) - 1 / len(rows))
    K, K_new = kernels(X, X_new)
    B = np.linalg.solve(K + M @ K / C + identity / C, X)
    X, X_new = K @ B, K_new @ B
    K, K_new = kernels(X, X_new)
    B = np.linalg.solve(K + identity / C, X)
    K, K_new = kernels(K @ B, K_new @ B)
    b = np.linalg.solve(K + identity / C_final, np.ones(n))
    return np.abs(K @ b - 1), np.abs(K_new @ b - 1)


def f1_by_reject(X, is_target, split, point, rejects):
    train, validation = split
    training, new = fit_and_score(X[train[is_target[train]]], X[validation], *point)
    ordered, targets = np.sort(training)[::-1], is_target[validation]
    kept = [new <= ordered[max(1, int(reject * len(ordered) + 1e-9)) - 1] for reject in rejects]
    return [2 * (accepted & targets).sum() / (accepted.sum() + targets.sum()) for accepted in kept]


def points(grid):
    """(C, C_final, k) in the order that breaks ties."""
    return [(C, C_final, k) for k, C_final, C in product(grid["n_clusters"], grid["C_final"], grid["C"])]


def choose(X, is_target, splits, grid):
    every = points(grid)
    f1 = np.mean([[f1_by_reject(X, is_target, split, p, grid["reject"]) for p in every] for split in splits], axis=0)
    reject, index = np.unravel_index(f1.T.round(12).argmax(), f1.T.shape)
    return dict(zip(("C", "C_final", "n_clusters"), every[index], strict=True)) | {"reject": grid["reject"][reject]}
