"""k-means data description."""

import numpy as np
from sklearn import config_context
from sklearn.cluster import KMeans

from dkrlvoc.arrays import Array
from dkrlvoc.methods.centres import NearestCentre
from dkrlvoc.selection.detector import State


class KMeansDetector(NearestCentre):
    """The distance to the nearest of `n_clusters` k-means centres."""

    def __init__(
        self, n_clusters: int = 5, reject: float = 0.1, threshold: str = "calibrated", random_state: int | None = 0
    ) -> None:
        self.n_clusters = n_clusters
        self.reject = reject
        self.threshold = threshold
        self.random_state = random_state

    def _learn(self, X: Array) -> State:
        # Adding 0 turns -0.0 into 0.0, whose bytes differ.
        distinct = {row.tobytes(): row for row in X + 0.0}
        if len(distinct) <= self.n_clusters:
            return {"centres": np.array(list(distinct.values()))}
        with config_context(assume_finite=True, skip_parameter_validation=True):
            clusters = KMeans(self.n_clusters, n_init=1, random_state=self.random_state).fit(X)
        return {"centres": clusters.cluster_centers_}
