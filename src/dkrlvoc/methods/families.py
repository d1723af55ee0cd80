"""Members that see one family of features, named as in `whitened:soft@texture`.

A distance over all features is mostly that of the largest family. A member for each gives them an equal say.
"""

from collections.abc import Sequence

import numpy as np

from dkrlvoc.arrays import Array
from dkrlvoc.methods.members import learn_members, score_members
from dkrlvoc.selection.detector import State, require
from dkrlvoc.selection.scaling import mean_and_spread


def in_each(members: Sequence[str], families: Sequence[str]) -> list[str]:
    return [f"{member}@{family}" for member in members for family in dict.fromkeys(families)]


def learn_by_family(
    names: Sequence[str], families: Sequence[str], X: Array, signs: Array, exact: bool, seed: int | None
) -> tuple[State, Array]:
    """As `learn_members`. `families` has one for each feature. A member that names none sees every feature."""
    valid = len(families) in (0, X.shape[1]) and all(families)
    require("families", families, valid, f"a name for each of {X.shape[1]} features")
    if not any("@" in name for name in names):
        return learn_members(names, X, signs, exact, seed)
    members, _, own = np.array([name.partition("@") for name in names]).T
    parts, left_out = [], []
    for family in np.unique(own):
        places = np.flatnonzero(own == family)
        columns = np.flatnonzero(np.array(families) == family) if family else np.arange(X.shape[1])
        require("a member's family", str(family), len(columns) > 0, f"one of `families`, {sorted(set(families))}")
        fitted, scores = learn_members(members[places].tolist(), X[:, columns], signs[columns], exact, seed)
        parts.append({"places": places, "columns": columns, "fitted": fitted})
        left_out.append(scores)
    mean, spread = mean_and_spread(X)
    return {"parts": parts, "mean": mean, "spread": spread}, _in_order(parts, left_out)


def score_by_family(state: State, X: Array) -> Array:
    """As `score_members`."""
    if "parts" not in state:
        return score_members(state, X)
    parts = state["parts"]
    return _in_order(parts, [score_members(part["fitted"], X[:, part["columns"]]) for part in parts])


def _in_order(parts: list[State], scores: list[Array]) -> Array:
    return np.vstack(scores)[np.concatenate([part["places"] for part in parts]).argsort()]
