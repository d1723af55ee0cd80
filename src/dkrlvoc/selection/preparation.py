"""What happens to the features before a method sees them: a chain of steps, each fitted on training targets alone.

A matrix X holds the features, and then a column for each covariate. A new step is a class and a line in STEPS.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Any, Protocol

import numpy as np

from dkrlvoc.arrays import Array
from dkrlvoc.selection.folds import patient_weights
from dkrlvoc.selection.gaps import FEW_GAPS, DrawGaps, MedianGaps
from dkrlvoc.selection.norms import NormScores
from dkrlvoc.selection.scaling import LinearAdjustment, ZScores

# What is learnt: nested dicts and lists of arrays and JSON scalars, so that it saves without pickle.
State = dict[str, Any]
# Given all that an array depends on, its shape and a way to compute it: that array, which another may have computed.
Share = Callable[[Sequence[Array], tuple[int, int], Callable[[], Array]], Array]


class Step(Protocol):
    def learn(self, features: Array, covariates: Array, weights: Array) -> State:
        """The `weights` of each patient's rows sum to 1."""

    @staticmethod
    def apply(state: State, features: Array, covariates: Array) -> Array:
        """New features from the state alone, since a saved model has nothing else. It changes no argument."""


# Saved models hold these names, so a step keeps its name and its meaning for good.
STEPS: dict[str, type[Step]] = {
    "median_gaps": MedianGaps,
    "draw_gaps": DrawGaps,
    "linear_adjustment": LinearAdjustment,
    "norms": NormScores,
    "z_scores": ZScores,
}
_NAMES = {step: name for name, step in STEPS.items()}


def _in_parts(rows: Array, *like: Array) -> list[Array]:
    return [rows[start:end] for start, end in pairwise(accumulate(map(len, like), initial=0))]


@dataclass(frozen=True)
class Preparation:
    steps: Sequence[Step]
    n_covariates: int = 0
    share: Share | None = None

    def learn(self, X: Array, groups: Array | None = None) -> State:
        return self.learn_and_apply(X, groups)[0]

    def learn_and_apply(self, X: Array, groups: Array | None, *others: Array) -> tuple[State, list[Array]]:
        """What is learnt from X alone, and then X and the others as `prepare` gives them, all in one pass.

        Each step learns from what the steps before it give.
        """
        n, n_features, rows = len(X), X.shape[1] - self.n_covariates, np.vstack([X, *others]) if others else X
        features, covariates = rows[:, :n_features], rows[:, n_features:]
        weights = np.ones(n) if groups is None else patient_weights(groups)
        fitted: list[State] = []
        for step in self.steps:
            fitted.append({"step": _NAMES[type(step)], **step.learn(features[:n], covariates[:n], weights)})
            features = step.apply(fitted[-1], features, covariates)
        return {"n_features": n_features, "steps": fitted}, _in_parts(np.ascontiguousarray(features), X, *others)

    def for_fold(self, X: Array, groups: Array | None, *others: Array) -> list[Array]:
        """The rows of `learn_and_apply`. Norms cost more than most fits, and all methods have the same folds."""
        if not (self.share and self.steps and isinstance(first := self.steps[0], NormScores)):
            return self.learn_and_apply(X, groups, *others)[1]
        norms, rest = Preparation([first], self.n_covariates), Preparation(self.steps[1:])
        inputs = [np.array(first.types), np.empty(0) if groups is None else groups, X, *others]
        shape = sum(map(len, (X, *others))), X.shape[1] - self.n_covariates
        z = self.share(inputs, shape, lambda: np.vstack(norms.learn_and_apply(X, groups, *others)[1]))
        own, *new = _in_parts(z, X, *others)
        return rest.learn_and_apply(own, groups, *new)[1]

    def with_gaps_learnt(self, X: Array, groups: Array | None) -> "Preparation":
        """For folds of the training targets X. Learning how to fill costs more than most fits, so they share it.

        With many gaps they do not, since held-out rows would then look more typical than new ones.
        """
        missing = np.isnan(X[:, : X.shape[1] - self.n_covariates]).mean()
        if missing > FEW_GAPS or not any(isinstance(step, DrawGaps) for step in self.steps):
            return self
        pairs = zip(self.steps, self.learn(X, groups)["steps"], strict=True)
        steps = [DrawGaps(state) if isinstance(step, DrawGaps) else step for step, state in pairs]
        return replace(self, steps=steps)


def prepare(state: State, X: Array) -> Array:
    features, covariates = np.hsplit(X, [state["n_features"]])
    for fitted in state["steps"]:
        features = STEPS[fitted["step"]].apply(fitted, features, covariates)
    return np.ascontiguousarray(features)


def standard_preparation(
    covariates: Sequence[str] = (), scale: bool = True, gaps: bool = True, linear: bool = False
) -> Preparation:
    """`covariates` are their types. `gaps=False` saves every fold the work of filling, for complete data.

    `linear` is for the `paper` protocol. Norms come before the filling, so that a draw suits the row's age and site.
    """
    wanted: list[tuple[Step, bool]] = [
        (NormScores(covariates), bool(covariates) and not linear),
        (DrawGaps(), gaps),
        (LinearAdjustment(covariates), bool(covariates) and linear),
        (ZScores(), scale),
    ]
    return Preparation([step for step, is_wanted in wanted if is_wanted], len(covariates))


def norms_in(state: State) -> State | None:
    return next((fitted for fitted in state["steps"] if fitted["step"] == _NAMES[NormScores]), None)


def ready_for_gaps(state: State, X: Array) -> State:
    """A preparation that was learnt on the complete rows X, for new rows that may not be complete."""
    steps = state["steps"]
    if any(fitted["step"] == _NAMES[DrawGaps] for fitted in steps):
        return state
    before = steps[:1] if norms_in(state) else []
    filling = Preparation([DrawGaps()]).learn(prepare(state | {"steps": before}, X))
    return state | {"steps": before + filling["steps"] + steps[len(before) :]}
