"""The mean of a row's worst z-scores, counting only the direction that disease takes."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from numbers import Real
from typing import Any, Self

import numpy as np

from dkrlvoc.arrays import Array
from dkrlvoc.datasets.freesurfer.morphometry import disease_direction
from dkrlvoc.selection.detector import Detector, Grid, State, parameters, require
from dkrlvoc.selection.scaling import mean_and_spread

DIRECTIONS: dict[object, int] = {"low": -1, "both": 0, "high": 1, -1: -1, 0: 0, 1: 1}
# A value this many SD the harmless way is not healthy but wrong, so the excess counts after all.
IMPLAUSIBLE_SD = 6
CLEAR_SKEW = 0.5

Directions = Sequence[int | str] | Mapping[str, int | str] | None


def matching(pattern: str, names: Sequence[str]) -> list[int]:
    wanted = pattern.strip().casefold()
    return [i for i, name in enumerate(names) if name.casefold() == wanted or fnmatchcase(name.casefold(), wanted)]


def directions_by_name(directions: Directions, names: Sequence[str]) -> Directions:
    """A direction for each feature: as given by name or pattern, else FreeSurfer's known one, else both."""
    if directions is not None and not isinstance(directions, Mapping):
        return directions
    resolved: list[int | str] = [disease_direction(name) for name in names]
    for pattern, direction in (directions or {}).items():
        matches = matching(pattern, names)
        require("each key of directions", pattern, bool(matches), "a feature's name or a pattern that matches one")
        for index in matches:
            resolved[index] = direction
    return resolved


def direction_signs(directions: Any, n_features: int) -> Array:
    if directions is None:
        return np.zeros(n_features)
    require("directions", directions, not isinstance(directions, Mapping), "a list, unless X has column names")
    valid = len(directions) == n_features and all(direction in DIRECTIONS for direction in directions)
    require("directions", directions, valid, f"-1 ('low'), 0 ('both') or 1 ('high') for each of {n_features} features")
    return np.array([DIRECTIONS[direction] for direction in directions], dtype=float)


def _straightened(X: Array, log_from: Array) -> Array:
    """Logs of the columns with a positive `log_from`, continued in a straight line below it."""
    logged = log_from > 0
    values, least = X[:, logged], log_from[logged]
    X = X.copy()
    X[:, logged] = np.log(np.maximum(values, least)) + np.minimum(values / least - 1, 0)
    return X


def learn_deviations(X: Array, signs: Array) -> State:
    """Ventricles and many laboratory values have a long upper tail in health too, so these are scaled as logs."""
    mean, spread = mean_and_spread(X)
    z = (X - mean) / spread
    skewed = (signs > 0) & ((z * z * z).mean(axis=0) > CLEAR_SKEW)
    log_from = np.where(skewed, X.min(axis=0), 0)
    mean, spread = mean_and_spread(_straightened(X, log_from))
    return {"log_from": log_from, "mean": mean, "spread": spread, "signs": signs}


def deviations(state: State, X: Array) -> Array:
    return (_straightened(X, state["log_from"]) - state["mean"]) / state["spread"]


def worst_deviations(z: Array, signs: Array, share: float) -> Array:
    harm = np.where(signs == 0, np.abs(z), np.maximum(signs * z, np.abs(z) - IMPLAUSIBLE_SD))
    count = max(1, round(share * z.shape[1]))
    return np.sort(harm, axis=1)[:, -count:].mean(axis=1)


class Directed(Detector):
    """A method that knows which way disease moves each feature, and scales its input itself."""

    directions: Directions

    def for_features(self, names: Sequence[str]) -> Self:
        return self.with_params({"directions": directions_by_name(self.directions, names)})

    def _has_directions(self) -> bool:
        return self.directions is not None and any(DIRECTIONS.get(direction) for direction in self.directions)


@parameters
class Deviation(Directed):
    """The mean of the worst z-scores of a row. It scales its input itself.

    Parameters
    ----------
    directions : Which way disease moves each feature: -1 or "low", 1 or "high", 0 or "both". A list, or with
        named columns a mapping from names or patterns. Columns named as FreeSurfer features need no entry.
    share : The share of the features that is averaged.
    reverse : Turn the directions round, for when the targets are the patients.
    reject, threshold : As in `DKRLVOC`.
    """

    directions: Directions = None
    share: float = 0.1
    reverse: bool = False
    reject: float = 0.1
    threshold: str = "calibrated"

    def check_params(self) -> None:
        super().check_params()
        require("share", self.share, isinstance(self.share, Real) and 0 < self.share <= 1, "above 0 and at most 1")

    @property
    def default_grid(self) -> Grid:  # type: ignore[override]
        return {"reverse": (False, True)} if self._has_directions() else {}

    def learn(self, X: Array) -> State:
        state = learn_deviations(X, direction_signs(self.directions, X.shape[1]))
        return state | {"signs": -state["signs"] if self.reverse else state["signs"], "share": self.share}

    def anomaly(self, state: State, X: Array) -> Array:
        return worst_deviations(deviations(state, X), state["signs"], state["share"])
