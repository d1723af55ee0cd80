"""k-means for the variance embedding. A grid needs thousands of runs, each shorter than scikit-learn's set-up."""

import numpy as np

from dkrlvoc.arrays import Array

MAX_ITERATIONS = 100


def _seed_centres(X: Array, norms: Array, n_clusters: int, rng: np.random.Generator) -> Array:
    """k-means++. It stops early once every row coincides with a centre."""
    chosen = [int(rng.integers(len(X)))]
    nearest = np.full(len(X), np.inf)
    rounding = 1e-12 * norms.max()
    for draw in rng.random(n_clusters - 1):
        nearest = np.minimum(nearest, norms + norms[chosen[-1]] - 2 * (X @ X[chosen[-1]]))
        mass = np.cumsum(np.where(nearest > rounding, nearest, 0))
        if mass[-1] == 0:
            break
        chosen.append(int(np.searchsorted(mass, draw * mass[-1], side="right")))
    return X[chosen]


def membership(labels: Array) -> Array:
    """A row of 0s and 1s for each cluster that has members."""
    return (np.flatnonzero(np.bincount(labels))[:, None] == labels).astype(float)


def cluster(X: Array, n_clusters: int, seed: int | None) -> Array:
    """The membership matrix of at most `n_clusters` clusters: fewer if there are fewer distinct rows."""
    labels = np.zeros(len(X), dtype=int)
    if n_clusters > 1:
        X = X - X.mean(axis=0)
        centres = _seed_centres(X, np.einsum("ij,ij->i", X, X), n_clusters, np.random.default_rng(seed))
        for _ in range(MAX_ITERATIONS):
            nearest = (X @ centres.T - np.einsum("ij,ij->i", centres, centres) / 2).argmax(axis=1)
            # A large cohort never quite settles, and its last few moves change nothing that matters.
            settled = np.count_nonzero(nearest != labels) <= len(X) // 1000
            labels = nearest
            if settled:
                break
            members = membership(labels)
            centres = members @ X / members.sum(axis=1, keepdims=True)
    return membership(labels)
