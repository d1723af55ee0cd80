"""The recommended detector: several one-class scores, averaged on the scale of their leave-one-out p-values."""

from collections.abc import Sequence
from typing import ClassVar, Self

import numpy as np

from dkrlvoc.arrays import Array
from dkrlvoc.datasets.images.features.tissue_words import tissue_families
from dkrlvoc.methods import members, nystrom
from dkrlvoc.methods.deviation import Directed, Directions, direction_signs
from dkrlvoc.methods.extent import measure_extent, overshoot
from dkrlvoc.methods.families import in_each, learn_by_family, score_by_family
from dkrlvoc.methods.focal import focal_deviations, focal_floor, learn_focal
from dkrlvoc.selection.calibration import surprise
from dkrlvoc.selection.detector import Params, Ranker, Scorer, State, in_chunks, parameters, require

DEFAULT_MEMBERS = ("neighbours:manhattan", "variance:manhattan:1:10", "variance:soft:1:1", "reconstruction:soft:1:1")
# Where the way of the disease is known it leads, and one member watches for anything else.
DIRECTED_MEMBERS = ("deviation:0.05", "deviation:0.075", "deviation:0.1", "deviation:0.15", "neighbours:manhattan")
# Each family of features gets these. The two kernel members share their work.
FAMILY_MEMBERS = ("whitened:soft", "variance:soft:1:1", "reconstruction:soft:1:1")
# With the deviations, what the search tries in each family and on all features. The whole library would cost too much.
FAMILY_LIBRARY = (*DEFAULT_MEMBERS, *members.WHITENED)
CHOSEN_MEMBERS = 5


def _surprises(references: Array, scores: Array) -> Array:
    return np.array([surprise(reference, row) for reference, row in zip(references, scores, strict=True)])


def _z_scores(state: State, X: Array) -> Array:
    return (X - state["members"]["mean"]) / state["members"]["spread"]


def _floor(state: State, X: Array) -> Array:
    """Members average over features, so one that alone has gone the way of the disease sets a floor."""
    if "focal" not in state:
        return np.full(len(X), -np.inf)
    worst = focal_deviations(state["focal"], _z_scores(state, X)).max(axis=1)
    return focal_floor(surprise(state["focal"]["reference"], worst))


def _guard(state: State, X: Array) -> Array:
    """Kernels level off and robust distances shrug at one wild value, so a very distant row's distance is added."""
    return overshoot(state["extent"], _z_scores(state, X))


def _stray(lowest: Array, highest: Array, X: Array, spread: Array) -> Array:
    """Rises once any one feature lies over 1 SD outside the training range. Among many, the members would miss it."""
    excess = (np.maximum(X - highest, lowest - X) / spread).max(axis=1)
    return 2 * np.log1p(np.maximum(excess - 1, 0))


def _stray_left_out(X: Array, spread: Array) -> Array:
    ordered = np.sort(X, axis=0)
    # Without itself, only a row at the end of a range can lie outside it.
    return _stray(ordered[min(1, len(X) - 1)], ordered[max(0, len(X) - 2)], X, spread)


@parameters
class Ensemble(Directed):
    """Averages neighbour distances, kernel variances and reconstruction errors, or directed deviations.

    It scales its input itself, needs no tuning, and is never trained on outliers. `OneClassSearch` uses labelled
    outliers, where there are any, to choose its members.

    Parameters
    ----------
    members : Names from `dkrlvoc.methods.members`. None takes the default ones.
    directions : As in `Deviation`. With a calibrated threshold, a single feature that is far out for the rest of
        its row, the way of the disease, is then flagged whichever the members are.
    reject, threshold, random_state, max_exact_rows : As in `DKRLVOC`. The training threshold rests on
        leave-one-out scores.
    families : A family's name for each feature. Each family then has members of its own, such as
        `whitened:soft@texture`, and so an equal say however many features it has. Columns named as the features
        of `tissue` need no entry.
    """

    reject_grid: ClassVar[Sequence[float]] = (0.01, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5)
    # Each fit sets its scale by its own leave-one-out scores.
    fewest_calibration_folds = 2

    members: Sequence[str] | None = None
    directions: Directions = None
    reject: float = 0.1
    threshold: str = "calibrated"
    random_state: int | None = 0
    max_exact_rows: int = nystrom.MAX_EXACT_ROWS
    families: Sequence[str] | None = None

    def for_features(self, names: Sequence[str]) -> Self:
        families = (tissue_families(names) or None) if self.families is None else self.families
        return super().for_features(names).with_params({"families": families})

    def _families(self) -> list[str]:
        return [] if self.families is None else list(map(str, self.families))

    def _knows_nothing(self) -> bool:
        """Neither chosen members nor directions say how outliers differ, so it may be in a single feature."""
        return self.members is None and not self._has_directions()

    def _members(self) -> Sequence[str]:
        if self.members is not None:
            return self.members
        if families := self._families():
            return in_each(DIRECTED_MEMBERS if self._has_directions() else FAMILY_MEMBERS, families)
        return DIRECTED_MEMBERS if self._has_directions() else DEFAULT_MEMBERS

    def _library(self) -> list[str]:
        library = members.library(self._has_directions())
        if families := self._families():
            few = [name for name in library if name in FAMILY_LIBRARY or name.startswith("deviation")]
            return few + in_each(few, families)
        return library

    def check_params(self) -> None:
        super().check_params()
        names = [str(name).partition("@")[0] for name in self._members()]
        valid = len(names) > 0 and all(map(members.NAME.fullmatch, names))
        require("members", self.members, valid, f"a list of names such as {list(DEFAULT_MEMBERS)}")

    def learn(self, X: Array) -> State:
        signs = direction_signs(self.directions, X.shape[1])
        exact = len(X) <= max(1, self.max_exact_rows)
        fitted, left_out = learn_by_family(self._members(), self._families(), X, signs, exact, self.random_state)
        state: State = {"members": fitted, "left_out": left_out, "references": np.sort(left_out, axis=1)}
        z = _z_scores(state, X)
        state["extent"] = measure_extent(z)
        if signs.any() and self.threshold == "calibrated":
            focal, deviations = learn_focal(z, signs)
            state["focal"] = focal | {"reference": np.sort(deviations.max(axis=1))}
        return state | {"range": [X.min(axis=0), X.max(axis=0)] if self._knows_nothing() else None}

    def anomaly(self, state: State, X: Array) -> Array:
        scores = _surprises(state["references"], score_by_family(state["members"], X)).mean(axis=0)
        if state["range"]:
            lowest, highest = state["range"]
            scores += _stray(lowest, highest, X, state["members"]["spread"])
        return np.maximum(scores, _floor(state, X)) + _guard(state, X)

    def for_fewer_rows(self, share: float) -> Params:
        if self.members is None:
            return {}
        return {"members": [members.with_C_times(1 / share, name) for name in self.members]}

    def training_scores(self, state: State, X: Array) -> Array:
        scores = _surprises(state["references"], state["left_out"]).mean(axis=0)
        # The approximation scores only the rows that it set aside, and among thousands hardly any is a stray.
        if state["range"] and len(scores) == len(X):
            scores += _stray_left_out(X, state["members"]["spread"])
        return scores

    def scorer(self, X: Array, X_new: Array) -> Scorer:
        """Each member is fitted once, for all the candidates that have it."""
        surprises: dict[str, Array] = {}
        beside: dict[str, Array] = {}

        def fit(names: list[str]) -> None:
            state = self.with_params({"members": names}).learn(X)
            new = in_chunks(lambda rows: score_by_family(state["members"], rows).T, X_new).T
            both = _surprises(state["references"], np.hstack([state["left_out"], new]))
            surprises.update(zip(names, both, strict=True))
            beside.update(floor=_floor(state, X_new), guard=_guard(state, X_new))

        def scores(candidates: Sequence[Params]) -> tuple[Array, Array]:
            models = [self.with_params(params) for params in candidates]
            if any(params.keys() - {"members"} for params in candidates) or any(one._knows_nothing() for one in models):
                return self.grid_scores(candidates, X, X_new)
            casts = [model._members() for model in models]
            if wanted := dict.fromkeys(name for cast in casts for name in cast if name not in surprises):
                fit(list(wanted))
            means = np.array([sum(surprises[name] for name in cast) / len(cast) for cast in casts])
            return means[:, : -len(X_new)], np.maximum(means[:, -len(X_new) :], beside["floor"]) + beside["guard"]

        return scores

    def preselect(self, rank: Ranker) -> Params:
        """The members that do best alone."""
        if self.members is not None:
            return {}
        ranked = rank([{"members": [name]} for name in self._library()])
        return {"members": [params["members"][0] for params in ranked[:CHOSEN_MEMBERS]]}
