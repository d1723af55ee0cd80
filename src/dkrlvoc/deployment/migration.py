"""Models of earlier formats, brought up to the next one in memory. Their scores stay as they were."""

from collections.abc import Callable
from typing import Any

Tree = dict[str, Any]


def _as_chain(old: Tree) -> Tree:
    """Version 1 had one fixed preparation, some of whose parts were empty."""
    steps = [{"step": "median_gaps", "fill": old["fill"]}]
    if old["terms"]:
        steps.append({"step": "linear_adjustment", "terms": old["terms"], "slopes": old["slopes"]})
    if old["mean"] is not None:
        steps.append({"step": "z_scores", "mean": old["mean"], "spread": old["spread"]})
    return {"n_features": len(old["fill"]), "steps": steps}


def _from_version_1(tree: Tree) -> Tree:
    state = tree["state"] | {"preparation": _as_chain(tree["state"]["preparation"])}
    norms = tree["norms"] | {name: _as_chain(tree["norms"][name]) for name in ("adjusted", "plain")}
    return tree | {"state": state, "norms": norms}


# By the version that each starts from.
MIGRATIONS: dict[int, Callable[[Tree], Tree]] = {1: _from_version_1}
