"""The one-class minimax probability machine."""

import numpy as np

from dkrlvoc.arrays import Array
from dkrlvoc.methods.expansion import Expansion
from dkrlvoc.methods.extent import measure_extent, overshoot
from dkrlvoc.selection.detector import State, parameters


@parameters
class MPM(Expansion):
    """Lanckriet's kernel machine: the weights are the inverse covariance of the kernel's rows times their mean.

    `ridge` is added to the covariance's diagonal, and `width` multiplies the kernel family's σ.
    """

    max_rows = 5_000
    positive_params = ("width", "ridge")

    width: float = 1.0
    ridge: float = 1e-6
    reject: float = 0.1
    threshold: str = "calibrated"
    conventions: str = "equations"

    def _solve(self, similarity: Array, X: Array) -> State:
        n = len(X)
        mean = similarity.mean(axis=0)
        centred = similarity - mean
        covariance = centred.T @ centred / n
        covariance.flat[:: n + 1] += self.ridge
        weights = np.linalg.solve(covariance, mean)
        # The training rows' mean output is then 1, so refits on other rows score on the same scale.
        return {"support": np.arange(n), "weights": weights / (weights @ mean), "extent": measure_extent(X)}

    def _output(self, state: State, log_similarity: Array, X: Array) -> Array:
        # A distant row's output is 0, which negative weights let nearer rows undercut: hence the guard.
        return overshoot(state["extent"], X) - np.exp(log_similarity) @ state["weights"]
