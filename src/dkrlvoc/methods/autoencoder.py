"""An auto-encoder with one hidden layer."""

from typing import ClassVar

import numpy as np
from scipy.optimize import minimize
from sklearn.utils import check_random_state

from dkrlvoc.arrays import Array
from dkrlvoc.methods.extent import measure_extent, normalised
from dkrlvoc.methods.pca import principal_axes
from dkrlvoc.selection.detector import Detector, Grid, State, parameters

# The first weights keep the units nearly linear, so that training starts from the principal components.
START_GAIN = 0.5
START_NOISE = 0.01


def _unpack(weights: Array, n_features: int) -> tuple[Array, Array, Array, Array]:
    """Views of the encoder and decoder (both units by features) and of their biases."""
    units = weights[:-n_features].reshape(-1, 2 * n_features + 1)
    return units[:, :n_features], units[:, n_features:-1], units[:, -1], weights[-n_features:]


def _forward(weights: Array, rows: Array) -> tuple[Array, Array]:
    """The hidden units' outputs and the errors of reconstruction."""
    encoder, decoder, hidden_bias, output_bias = _unpack(weights, rows.shape[1])
    hidden = np.tanh(rows @ encoder.T + hidden_bias)
    return hidden, hidden @ decoder + output_bias - rows


def loss_and_gradient(weights: Array, rows: Array, decay: float) -> tuple[float, Array]:
    """Half the mean over rows of the squared error, plus half of `decay` times the squared weights."""
    n, n_features = rows.shape
    hidden, errors = _forward(weights, rows)
    back = errors @ _unpack(weights, n_features)[1].T * (1 - hidden**2)
    by_unit = np.column_stack([back.T @ rows, hidden.T @ errors, back.sum(axis=0)])
    gradient = np.append(by_unit, errors.sum(axis=0)) / n + decay * weights
    return float(np.vdot(errors, errors) / n + decay * weights @ weights) / 2, gradient


@parameters
class AutoEncoder(Detector):
    """The length of the error with which `n_hidden` tanh units and a linear output layer reconstruct a row.

    It is trained by at most `max_steps` steps of L-BFGS, with the weight penalty `decay`.
    """

    # On few features the network can learn its training rows by heart, so the search decides when to stop.
    default_grid: ClassVar[Grid] = {"max_steps": (5, 25, 100)}
    count_params = ("n_hidden", "max_steps")
    positive_params = ("decay",)

    n_hidden: int = 5
    decay: float = 1e-4
    max_steps: int = 100
    reject: float = 0.1
    threshold: str = "calibrated"
    random_state: int | None = 0

    def complexity(self) -> float:
        return self.n_hidden * self.max_steps

    def _start(self, rows: Array) -> Array:
        n_features = rows.shape[1]
        axes = principal_axes(rows)[1][: self.n_hidden]
        # The noise wakes the units for which there is no component.
        size = self.n_hidden * (2 * n_features + 1) + n_features
        weights = check_random_state(self.random_state).normal(0, START_NOISE / np.sqrt(n_features), size)
        encoder, decoder, _, _ = _unpack(weights, n_features)
        encoder[: len(axes)], decoder[: len(axes)] = axes * START_GAIN, axes / START_GAIN
        # Rows that are all one point are reconstructed exactly by no weights at all.
        return weights if len(axes) else np.zeros(size)

    def learn(self, X: Array) -> State:
        extent = measure_extent(X)
        rows = normalised(extent, X)
        options = {"maxiter": self.max_steps}
        fit = minimize(loss_and_gradient, self._start(rows), (rows, self.decay), "L-BFGS-B", jac=True, options=options)
        return {"extent": extent, "weights": fit.x}

    def anomaly(self, state: State, X: Array) -> Array:
        _, errors = _forward(state["weights"], normalised(state["extent"], X))
        return state["extent"]["spread"] * np.linalg.norm(errors, axis=1)
