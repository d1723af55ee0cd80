"""A base for methods that learn a whole grid faster than its points one by one."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from dkrlvoc.arrays import Array
from dkrlvoc.selection.detector import Detector, Params, State


class SharedGrid(Detector):
    """Subclasses give `_learn_all`. A single fit is a grid of one, so the two cannot disagree."""

    def _learn_all(self, models: Sequence[Self], X: Array) -> list[State]:
        raise NotImplementedError

    def learn(self, X: Array) -> State:
        return self._learn_all([self], X)[0]

    def grid_scores(self, candidates: Sequence[Params], X: Array, X_new: Array) -> tuple[Array, Array]:
        states = self._learn_all([self.with_params(params) for params in candidates], X)
        training = [self.training_scores(state, X) for state in states]
        return np.array(training), np.array([self.anomaly_in_chunks(state, X_new) for state in states])
