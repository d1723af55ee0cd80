"""Leng's one-class extreme learning machine, with a random hidden layer in place of the kernel."""

from collections.abc import Sequence
from typing import ClassVar, Self

import numpy as np
from scipy.special import expit
from sklearn.utils import check_random_state

from dkrlvoc.arrays import Array
from dkrlvoc.methods.extent import measure_extent, normalised, overshoot
from dkrlvoc.methods.shared_grid import SharedGrid
from dkrlvoc.selection.detector import Grid, Params, State, parameters


def hidden_layer(layer: State, X: Array) -> Array:
    return expit(normalised(layer["extent"], X) @ layer["input_weights"] + layer["biases"])


@parameters
class OCELM(SharedGrid):
    """Ridge regression of the constant 1 on `n_hidden` random sigmoid units; the score is abs(output - 1).

    A larger `C` means less regularisation. The units' weights are scaled to the spread of the training rows.
    """

    default_grid: ClassVar[Grid] = {"C": (2.0**-8, 2.0**-4, 1.0, 2.0**4, 2.0**8)}
    count_params = ("n_hidden",)
    positive_params = ("C",)

    n_hidden: int = 200
    C: float = 1.0
    reject: float = 0.1
    threshold: str = "calibrated"
    random_state: int | None = 0

    def for_fewer_rows(self, share: float) -> Params:
        return {"C": self.C / share}

    def complexity(self) -> float:
        # The penalty weighs against a Gram matrix that grows with the number of units.
        return self.C * self.n_hidden

    def _draw_layer(self, X: Array) -> State:
        random = check_random_state(self.random_state)
        return {
            "extent": measure_extent(X),
            "input_weights": random.standard_normal((X.shape[1], self.n_hidden)),
            "biases": random.standard_normal(self.n_hidden),
        }

    def _learn_all(self, models: Sequence[Self], X: Array) -> list[State]:
        states, shared = [], {}
        for model in models:
            if (key := (model.n_hidden, model.random_state)) not in shared:
                layer = model._draw_layer(X)
                hidden = hidden_layer(layer, X)
                shared[key] = layer, hidden.T @ hidden, hidden.sum(axis=0)
            layer, gram, sums = shared[key]
            states.append({**layer, "output_weights": np.linalg.solve(gram + np.eye(len(gram)) / model.C, sums)})
        return states

    def anomaly(self, state: State, X: Array) -> Array:
        # Far away the units saturate, and in some directions their sum is 1 by chance: hence the guard.
        return np.abs(hidden_layer(state, X) @ state["output_weights"] - 1) + overshoot(state["extent"], X)
