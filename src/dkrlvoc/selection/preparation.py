"""What happens to the features before a method sees them: a chain of steps, each fitted on training targets alone.

A matrix X holds the features, and then a column for each covariate. A new step is a class and a line in STEPS.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from dkrlvoc.arrays import Array
from dkrlvoc.selection.folds import patient_weights
from dkrlvoc.selection.gaps import FEW_GAPS, DrawGaps, MedianGaps
from dkrlvoc.selection.norms import NormScores
from dkrlvoc.selection.scaling import LinearAdjustment, ZScores

# What is learnt: nested dicts and lists of arrays and JSON scalars, so that it saves without pickle.
State = dict[str, Any]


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


@dataclass(frozen=True)
class Preparation:
    steps: Sequence[Step]
    n_covariates: int = 0

    def learn(self, X: Array, groups: Array | None = None) -> State:
        """Each step learns from what the steps before it give."""
        n_features = X.shape[1] - self.n_covariates
        features, covariates = np.hsplit(X, [n_features])
        weights = np.ones(len(X)) if groups is None else patient_weights(groups)
        fitted: list[State] = []
        for step in self.steps:
            fitted.append({"step": _NAMES[type(step)], **step.learn(features, covariates, weights)})
            if len(fitted) < len(self.steps):
                features = step.apply(fitted[-1], features, covariates)
        return {"n_features": n_features, "steps": fitted}

    def with_gaps_learnt(self, X: Array, groups: Array | None) -> "Preparation":
        """For folds of the training targets X. Learning how to fill costs more than most fits, so they share it.

        With many gaps they do not, since held-out rows would then look more typical than new ones.
        """
        missing = np.isnan(X[:, : X.shape[1] - self.n_covariates]).mean()
        if missing > FEW_GAPS or not any(isinstance(step, DrawGaps) for step in self.steps):
            return self
        pairs = zip(self.steps, self.learn(X, groups)["steps"], strict=True)
        steps = [DrawGaps(state) if isinstance(step, DrawGaps) else step for step, state in pairs]
        return Preparation(steps, self.n_covariates)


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
