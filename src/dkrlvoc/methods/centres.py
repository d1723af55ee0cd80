"""Methods that score a row by its distance to the nearest of a few centres."""

from collections.abc import Sequence
from typing import ClassVar

from scipy.spatial.distance import cdist

from dkrlvoc.arrays import Array
from dkrlvoc.selection.detector import Detector, Grid, State


class NearestCentre(Detector):
    """Subclasses learn `centres`: `n_clusters` of them, or every distinct row if there are no more than that."""

    n_clusters: int

    default_grid: ClassVar[Grid] = {"n_clusters": (2, 5, 10)}
    count_params: ClassVar[Sequence[str]] = ("n_clusters",)

    def complexity(self) -> float:
        return self.n_clusters

    def anomaly(self, state: State, X: Array) -> Array:
        return cdist(X, state["centres"]).min(axis=1)
