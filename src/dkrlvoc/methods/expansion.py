"""Methods whose output is a weighted sum of similarities to training rows: OCSVM, LPDD and MPM."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar

import numpy as np

from dkrlvoc.arrays import Array
from dkrlvoc.methods.kernels import CONVENTIONS, kernel_width, squared_distances
from dkrlvoc.selection.detector import Detector, Grid, Params, State, in_chunks, parameters, require


class Expansion(Detector):
    """Subclasses give `_log_similarity`, `_solve` and `_output`. `width` multiplies the kernel family's σ."""

    width: float
    conventions: str

    default_grid: ClassVar[Grid] = {"width": (2.0, 1.0, 0.5)}
    positive_params: ClassVar[Sequence[str]] = ("width",)

    def _log_similarity(self, squared: Array, scale: float) -> Array:
        return squared * (-1 / scale)

    def _solve(self, similarity: Array, X: Array) -> State:
        """The indices of the rows that count (`support`), their `weights`, and whatever else `_output` needs."""
        raise NotImplementedError

    def _output(self, state: State, log_similarity: Array, X: Array) -> Array:
        raise NotImplementedError

    def check_params(self) -> None:
        super().check_params()
        require("conventions", self.conventions, self.conventions in CONVENTIONS, " or ".join(map(repr, CONVENTIONS)))

    def complexity(self) -> float:
        return 1 / self.width

    @staticmethod
    def _scales(models: Sequence["Expansion"], family_width: Callable[[str], float]) -> Array:
        """Each model's w in exp(-d² / w), given the kernel family's under either convention."""
        bases = {name: family_width(name) for name in {model.conventions for model in models}}
        return np.array([bases[model.conventions] * model.width**2 for model in models])

    def _learn_all(self, models: Sequence["Expansion"], X: Array) -> list[State]:
        """One distance matrix serves every model, and one similarity matrix those with the same width."""
        squared = squared_distances(X, X)
        scales = self._scales(models, partial(kernel_width, squared))
        states = {}
        for scale in np.unique(scales).tolist():
            similarity = self._log_similarity(squared, scale)
            np.exp(similarity, out=similarity)
            for i in np.flatnonzero(scales == scale).tolist():
                states[i] = {**models[i]._solve(similarity, X), "scale": scale}
            del similarity  # or two would be held at once
        return [states[i] for i in range(len(models))]

    def learn(self, X: Array) -> State:
        [state] = self._learn_all([self], X)
        rows = X[state.pop("support")]
        return {**state, "rows": rows}

    def anomaly(self, state: State, X: Array) -> Array:
        return self._output(state, self._log_similarity(squared_distances(X, state["rows"]), state["scale"]), X)

    def _score_all(self, states: Sequence[State], X: Array, X_new: Array) -> Array:
        used = np.unique(np.concatenate([state["support"] for state in states]))

        def score(rows: Array) -> Array:
            squared = squared_distances(rows, X[used])
            parts = (squared[:, np.searchsorted(used, state["support"])] for state in states)
            return np.column_stack(
                [
                    self._output(state, self._log_similarity(part, state["scale"]), rows)
                    for state, part in zip(states, parts, strict=True)
                ]
            )

        return in_chunks(score, X_new).T

    def _all_training_scores(self, states: Sequence[State], X: Array) -> Array:
        return self._score_all(states, X, X)

    def grid_scores(self, candidates: Sequence[Params], X: Array, X_new: Array) -> tuple[Array, Array]:
        states = self._learn_all([self.with_params(params) for params in candidates], X)
        return self._all_training_scores(states, X), self._score_all(states, X, X_new)


@parameters
class Boundary(Expansion):
    """An expansion with positive weights that learns its own boundary, where the sum equals `level`.

    The score is 1 + log(level / sum). It orders rows as the sum does, but still rises where the sum underflows.
    """

    learns_reject = True

    width: float = 1.0
    reject: float = 0.1
    threshold: str = "calibrated"
    conventions: str = "equations"

    def _output(self, state: State, log_similarity: Array, X: Array) -> Array:
        nearest = log_similarity.max(axis=1)
        relative_sum = np.exp(log_similarity - nearest[:, None]) @ state["weights"]
        return 1 + np.log(state["level"] / relative_sum) - nearest

    # The training threshold is the boundary itself, so no training row needs scoring.

    def training_scores(self, state: State, X: Array) -> Array:
        return np.ones(len(X))

    def _all_training_scores(self, states: Sequence[State], X: Array) -> Array:
        return np.ones((len(states), len(X)))
