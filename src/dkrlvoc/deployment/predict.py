"""Raw files in, scored and explained cases out."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from dkrlvoc.datasets.cohort import Cohort
from dkrlvoc.datasets.keys import Cases
from dkrlvoc.datasets.new_cases import load_new_cases
from dkrlvoc.deployment.model import Model, load_model
from dkrlvoc.deployment.scoring import COLUMNS, patient_summary, score_cases, unseen_levels
from dkrlvoc.errors import InputError
from dkrlvoc.threads import available_cores
from dkrlvoc.tsv import SEPARATORS, write_tsv

PathLike = str | os.PathLike[str]


def patients_file(output: Path) -> Path:
    return output.with_name(f"{output.stem}.patients{output.suffix}")


def read_cases(recipe: dict[str, Any], paths: list[Path], options: dict[str, Any]) -> Cohort:
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} does not exist. Check the path of the cases to score.")
    cases = Cases.from_dict(options | {"path": list(map(str, paths))})
    return load_new_cases(recipe, cases, options.get("workers", available_cores()))


def _check_output(output: Path) -> None:
    if output.suffix.lower() not in SEPARATORS or output.is_dir():
        raise InputError(f"{output}: the output is a table, so its name must end in .tsv or .csv.")
    for path, start in ((output, COLUMNS[:3]), (patients_file(output), ["group", "n_samples"])):
        # A slip of the hand must not replace the cases, or any other table, with the scores.
        if path.exists() and path.stat().st_size:
            with path.open("rb") as file:
                if not file.read(100).startswith(SEPARATORS[output.suffix.lower()].join(start).encode()):
                    raise InputError(f"{path} exists and holds no earlier predictions. Choose another output.")


def predict(
    model: Model | PathLike,
    inputs: PathLike | Iterable[PathLike],
    output: PathLike | None = None,
    reject: float | None = None,
    sheet: PathLike | None = None,
    worksheet: str | None = None,
    **reading: Any,
) -> pd.DataFrame:
    """Score raw images, FreeSurfer subjects or table rows, and return a row for each.

    `output` also saves the table, with a summary for each patient beside it. `reject` overrides the model's share of
    false alarms. `sheet` is a file with the cases' patients and covariates, and `worksheet` the tab to read in an
    Excel workbook. `reading` takes `separator`, `decimal`, `encoding`, `header_row` and `missing_values`, as in the
    config.
    """
    if unknown := reading.keys() - {"separator", "decimal", "encoding", "header_row", "missing_values"}:
        raise TypeError(f"predict() got an unexpected keyword argument '{min(unknown)}'")
    if reject is not None and not 0 < reject < 1:
        raise InputError(f"reject must be a share between 0 and 1, such as 0.05; got {reject}.")
    if output is not None:
        _check_output(Path(output))
    model = model if isinstance(model, Model) else load_model(Path(model))
    paths = [Path(inputs)] if isinstance(inputs, str | os.PathLike) else [Path(path) for path in inputs]
    if not paths:
        raise InputError("There are no inputs. Name the files or folders to score.")
    if sheet is not None and not Path(sheet).exists():
        raise InputError(
            f"{sheet} does not exist. --sheet is a file of patients and covariates; --worksheet names a workbook's tab."
        )
    options = {"labels": sheet and os.fspath(sheet), "sheet": worksheet, **reading}
    cases = read_cases(model.recipe, paths, {key: value for key, value in options.items() if value is not None})

    where = ", ".join(map(str, paths[:3]))
    if len(unseen := [reason for reason in unseen_levels(model, cases) if reason]):
        raise InputError(f"{sheet or where}: {unseen[0]}. Leave those cases out, or train a model that includes it.")
    table = score_cases(model, cases, reject)
    if table["anomaly_score"].isna().all():
        reasons = "; ".join(f"{row.sample}: {row.reason}" for row in table.head(3).itertuples())
        raise InputError(f"{where}: no case can be scored ({reasons or 'none was found'}).")
    if output is not None:
        write_tsv(table, Path(output))
        write_tsv(patient_summary(table), patients_file(Path(output)))
    return table
