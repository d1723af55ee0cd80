"""Ypma and Duin's k-centers data description."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy.spatial.distance import pdist, squareform
from sklearn.utils import check_random_state

from dkrlvoc.arrays import Array
from dkrlvoc.methods.centres import NearestCentre
from dkrlvoc.methods.shared_grid import SharedGrid
from dkrlvoc.selection.detector import State, parameters


def _spread_out(distances: Array, first: int, k: int) -> Array:
    """Add the farthest row until there are k, which is already within twice the smallest radius."""
    centres, gaps = [first], distances[first]
    while len(centres) < k and gaps[farthest := int(gaps.argmax())] > 0:
        centres.append(farthest)
        gaps = np.minimum(gaps, distances[farthest])
    return np.array(centres)


def _refine(distances: Array, centres: Array) -> tuple[float, Array]:
    """Move each centre to the middle row of its cluster while that shrinks the radius. Returns both."""
    best = np.inf, centres
    while (radius := (to_centres := distances[centres]).min(axis=0).max()) < best[0]:
        best = radius, centres
        nearest = to_centres.argmin(axis=0)
        clusters = (np.flatnonzero(nearest == i) for i in range(len(centres)))
        centres = np.array([rows[distances[rows].max(axis=0)[rows].argmin()] for rows in clusters])
    return best


@parameters
class KCenters(NearestCentre, SharedGrid):
    """The distance to the nearest of `n_clusters` training rows, chosen so that the largest such distance is small.

    The best of `n_starts` local searches is kept.
    """

    max_rows = 5_000
    count_params = ("n_clusters", "n_starts")

    n_clusters: int = 5
    n_starts: int = 25
    reject: float = 0.1
    threshold: str = "calibrated"
    random_state: int | None = 0

    def _choose(self, X: Array, distances: Array) -> State:
        firsts = check_random_state(self.random_state).permutation(len(X))[: self.n_starts]
        tries = (_refine(distances, _spread_out(distances, first, self.n_clusters)) for first in firsts)
        _, centres = min(tries, key=lambda found: found[0])
        return {"centres": X[centres]}

    def _learn_all(self, models: Sequence[Self], X: Array) -> list[State]:
        distances = squareform(pdist(X))
        return [model._choose(X, distances) for model in models]
