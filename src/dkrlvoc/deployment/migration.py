"""Models of earlier formats, brought up to the next one in memory. Their scores stay as they were."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dkrlvoc.selection.covariate_terms import Term
from dkrlvoc.selection.norms import Norms, fixed_norms

Tree = dict[str, Any]


def _as_chain(old: Tree) -> Tree:
    """Version 1 had one fixed preparation, some of whose parts were empty."""
    steps = [{"step": "median_gaps", "fill": old["fill"]}]
    if old["terms"]:
        steps.append({"step": "linear_adjustment", "terms": old["terms"], "slopes": old["slopes"]})
    if old["mean"] is not None:
        steps.append({"step": "z_scores", "mean": old["mean"], "spread": old["spread"]})
    return {"n_features": len(old["fill"]), "steps": steps}


def _as_term(old: Tree, n_train: int) -> Term:
    if old["levels"] is not None:
        return old | {"patients": old["mean"] * n_train}
    # Version 1 did not keep the training range.
    line = {"knots": np.empty(0), "mean": np.array([old["mean"]]), "whitening": np.array([[1 / old["spread"]]])}
    return line | {"levels": None, "range": None, "two_valued": False}


def _as_norms(old: Tree, n_train: int) -> Norms:
    """Version 1 explained a case by z-scores after a linear adjustment."""
    adjusted = old["adjusted"]
    mean = np.where(np.isnan(adjusted["fill"]), np.nan, adjusted["mean"])
    terms = [_as_term(term, n_train) for term in adjusted["terms"]]
    slopes = adjusted["slopes"] if terms else np.zeros((0, len(mean)))
    return fixed_norms(mean, adjusted["spread"], old["constant"], terms, slopes)


def _from_version_1(tree: Tree) -> Tree:
    state = tree["state"] | {"preparation": _as_chain(tree["state"]["preparation"])}
    old = tree["norms"]
    marks = {"plain": _as_chain(old["plain"]), "axes": old["axes"], "marks": old["marks"]}
    return tree | {"state": state, "norms": _as_norms(old, tree["n_train"]), "marks": marks}


# By the version that each starts from.
MIGRATIONS: dict[int, Callable[[Tree], Tree]] = {1: _from_version_1}
