"""k-means data description."""

import numpy as np

from dkrlvoc.arrays import Array
from dkrlvoc.methods.centres import NearestCentre
from dkrlvoc.methods.clusters import cluster
from dkrlvoc.methods.extent import mean_row
from dkrlvoc.selection.detector import State, parameters


@parameters
class KMeansDetector(NearestCentre):
    """The distance to the nearest of `n_clusters` k-means centres."""

    n_clusters: int = 5
    reject: float = 0.1
    threshold: str = "calibrated"
    random_state: int | None = 0

    def learn(self, X: Array) -> State:
        clusters = (X[members > 0] for members in cluster(X, self.n_clusters, self.random_state))
        return {"centres": np.array([mean_row(rows) for rows in clusters])}
