"""The files that `predict` and `adapt` are given, read as the model's training data were."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from dkrlvoc.datasets.cohort import Cohort
from dkrlvoc.datasets.keys import Cases
from dkrlvoc.datasets.new_cases import load_new_cases
from dkrlvoc.deployment.model import Model
from dkrlvoc.errors import InputError
from dkrlvoc.threads import available_cores

PathLike = str | os.PathLike[str]

READING = {"id", "group", "function", "network", "separator", "decimal", "encoding", "header_row", "missing_values"}


def read_cases(recipe: dict[str, Any], paths: list[Path], options: dict[str, Any]) -> Cohort:
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} does not exist. Check the path of the cases to score.")
    cases = Cases.from_dict(options | {"path": list(map(str, paths))})
    return load_new_cases(recipe, cases, options.get("workers", available_cores()))


def read_inputs(
    model: Model,
    inputs: PathLike | Iterable[PathLike],
    sheet: PathLike | Iterable[PathLike] | None,
    worksheet: str | None,
    reading: dict[str, Any],
) -> tuple[Cohort, str]:
    """The cases, and how a message names them."""
    if unknown := reading.keys() - READING:
        raise TypeError(f"got an unexpected keyword argument '{min(unknown)}'")
    paths, sheets = _paths(inputs), _paths(sheet or [])
    if not paths:
        raise InputError("There are no inputs. Name the files or folders to read.")
    if models := [path for path in paths if path.suffix == ".npz"]:
        raise InputError(f"{models[0]} is named like a model, and stands among the cases. Name only one model, first.")
    if absent := [path for path in sheets if not path.exists()]:
        raise InputError(
            f"{absent[0]} does not exist. --sheet is a file of patients and covariates; --worksheet names a "
            "workbook's tab."
        )
    options = {"labels": list(map(str, sheets)) or None, "sheet": worksheet, **reading}
    cases = read_cases(model.recipe, paths, {key: value for key, value in options.items() if value is not None})
    return cases, ", ".join(map(str, [*paths[:3], *sheets]))


def _paths(given: PathLike | Iterable[PathLike]) -> list[Path]:
    return [Path(given)] if isinstance(given, str | os.PathLike) else [Path(path) for path in given]
