"""The kernel family straight from its equations, with nothing shared or reduced: the answer that tests compare with."""

import math

import numpy as np
from scipy.spatial.distance import cdist, pdist

from dkrlvoc.methods.clusters import cluster


def kernel(A, X, conventions):
    width = cdist(X, X, "sqeuclidean").mean() if conventions == "released" else 2 * pdist(X).mean() ** 2
    return np.exp(-cdist(A, X, "sqeuclidean") / width)


def laplacian(X, K, k, conventions):
    n = len(X)
    if conventions == "released":
        centres = [K[:, members == 1].mean(axis=1) for members in cluster(K, k, 0)]
        v = min((K[:, 0] - centre for centre in centres), key=np.linalg.norm)
        return np.outer(v, v) + 1e-8 * np.eye(n)
    M = np.zeros((n, n))
    for rows in map(np.flatnonzero, cluster(X, k, 0)):
        M[np.ix_(rows, rows)] = len(rows) / n * (np.eye(len(rows)) - 1 / len(rows))
    return M


def outputs(model, X, X_new):
    """The last layer's outputs for the training rows and for the new rows."""
    p, n = model.get_params(), len(X)
    depth = p.get("n_autoencoders", 0)
    for layer in range(depth + 1):
        K, K_new = kernel(X, X, p["conventions"]), kernel(X_new, X, p["conventions"])
        C = p["C"] if layer < depth else p.get("C_final", p["C"])
        if layer == 0 and "n_clusters" in p:
            matrix = K + laplacian(X, K, p["n_clusters"], p["conventions"]) @ K / C + p["graph_reg"] / C * np.eye(n)
        else:
            matrix = K + np.eye(n) / C
        weights = np.linalg.solve(matrix, X if layer < depth else np.ones(n))
        X, X_new = K @ weights, K_new @ weights
    return X, X_new


def accepted(model, X, X_new):
    training, new = outputs(model, X, X_new)
    distances, s, n = np.sort(np.abs(training - 1)), np.abs(new - 1), len(X)
    if model.conventions == "released":
        return s < distances[math.ceil(round(n * (1 - model.reject), 9)) - 1]
    if type(model).__name__ == "VOCKELM":
        return s**2 <= model.reject * training.mean()
    return s <= distances[::-1][max(1, math.floor(round(model.reject * n, 9))) - 1]
