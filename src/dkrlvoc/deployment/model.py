"""A fitted model as one file, without pickle. docs/models.md describes the format."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from dkrlvoc.arrays import Array, load_tree, save_tree
from dkrlvoc.errors import InputError
from dkrlvoc.evaluation.design import Levels, covariate_kinds
from dkrlvoc.methods.registry import METHODS, import_class
from dkrlvoc.selection.preparation import Prepared

FORMAT = "dkrlvoc-model"
FORMAT_VERSION = 1


@dataclass
class Model:
    """Everything needed to score a new case. It holds no sample's ID and no path."""

    task: str
    target: list[str]
    method: str
    params: dict[str, Any]
    # How to read new cases: `kind`, `feature_set`, `feature_names`, `covariates` and the kind's own keys.
    recipe: dict[str, Any]
    levels: Levels
    # The fitted preparation and method, and the sorted scores of held-out targets.
    state: dict[str, Any]
    held_out_scores: Array
    # What explains a case, and what recognises a training row.
    norms: dict[str, Any]
    n_train: int
    n_train_patients: int
    note: str
    written_by: str

    @property
    def feature_names(self) -> list[str]:
        return self.recipe["feature_names"]

    @property
    def reject(self) -> float:
        return self.params["reject"]

    def raw_scores(self, X: Array) -> Array:
        """Of rows that hold the features and then the coded covariates. Higher is more anomalous."""
        detector = Prepared(
            import_class(METHODS[self.method])(**self.params), covariates=list(covariate_kinds(self.levels).values())
        )
        return detector._score_rows(self.state, X) if len(X) else np.empty(0)

    def save(self, path: str | Path) -> None:
        save_tree(path, {"format": FORMAT, "format_version": FORMAT_VERSION, **vars(self)})


def load_model(path: str | Path) -> Model:
    """Open a model that the `models` stage saved, in this release or an earlier one."""
    if not Path(path).is_file():
        raise InputError(f"{path}: no such model file. Models are in results/<dataset>/models/.")
    try:
        tree = load_tree(path)
        if tree["format"] != FORMAT:
            raise ValueError("another format")
        if tree["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{path} has model format version {tree['format_version']}, which is newer than this release "
                f"reads ({FORMAT_VERSION}). Upgrade dkrlvoc."
            )
        if tree["method"] not in METHODS:
            raise InputError(f"{path} uses the method '{tree['method']}', which this release lacks. Upgrade dkrlvoc.")
        model = Model(**{field.name: tree[field.name] for field in fields(Model)})
        # Parts that do not fit together fail here, and not in the middle of a user's cases.
        model.raw_scores(np.full((1, len(model.feature_names) + len(model.levels)), np.nan))
    except InputError:
        raise
    except Exception as error:  # A damaged archive can fail in any of zipfile's, NumPy's or JSON's ways.
        raise InputError(
            f"{path} is damaged or no dkrlvoc model ({type(error).__name__}). Copy it again, or rerun `models`."
        ) from error
    return model
