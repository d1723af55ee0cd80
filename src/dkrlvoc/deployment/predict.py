"""Raw files in, scored and explained cases out."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from dkrlvoc.deployment import feature_scores, scoring, tile_files
from dkrlvoc.deployment.case_rows import unseen_levels
from dkrlvoc.deployment.inputs import PathLike, read_inputs
from dkrlvoc.deployment.model import Model, load_model
from dkrlvoc.deployment.patients import batch_warning, patient_summary
from dkrlvoc.deployment.tiles import with_tile_scores
from dkrlvoc.errors import InputError
from dkrlvoc.tsv import SEPARATORS, write_tsv


def beside(output: Path, what: str) -> Path:
    return output.with_name(f"{output.stem}.{what}{output.suffix}")


def _check_output(output: Path) -> None:
    if output.suffix.lower() not in SEPARATORS or output.is_dir():
        raise InputError(f"{output}: the output is a table, so its name must end in .tsv or .csv.")
    starts = {
        output: scoring.COLUMNS[:3],
        beside(output, "patients"): ["group", "n_samples"],
        beside(output, "features"): feature_scores.COLUMNS,
        beside(output, "tiles"): tile_files.COLUMNS,
    }
    for path, start in starts.items():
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
    sheet: PathLike | Iterable[PathLike] | None = None,
    worksheet: str | None = None,
    report: PathLike | None = None,
    **reading: Any,
) -> pd.DataFrame:
    """Score raw images, FreeSurfer subjects or table rows, and return a row for each.

    `output` also saves the table, with one by patient and one by feature beside it. `reject` overrides the model's
    share of false alarms. `sheet` is a file with the cases' patients and covariates, and `worksheet` the tab to read
    in an Excel workbook. `reading` takes `separator`, `decimal`, `encoding`, `header_row` and `missing_values`, as in
    the config. A model of your own features needs their `function`, or the folder of their `network`. `report` is an
    HTML file to write, with a page for each patient.
    """
    if reject is not None and not 0 < reject < 1:
        raise InputError(f"reject must be a share between 0 and 1, such as 0.05; got {reject}.")
    if output is not None:
        _check_output(Path(output))
    if report is not None:
        # Imported here, since the pages are built on this package, and few calls want them.
        from dkrlvoc.report.patients import pages

        pages.check_place(Path(report))
    model = model if isinstance(model, Model) else load_model(Path(model))
    cases, where = read_inputs(model, inputs, sheet, worksheet, reading)
    if unseen := [reason for reason in unseen_levels(model, cases) if reason]:
        raise InputError(
            f"{where}: {unseen[0]}. Leave those cases out, train a model that includes it, or for a new "
            "site use `dkrlvoc adapt`."
        )
    cases = with_tile_scores(model, cases, reject or model.reject)
    table = scoring.score_cases(model, cases, reject)
    if table["anomaly_score"].isna().all():
        reasons = "; ".join(f"{row.sample}: {row.reason}" for row in table.head(3).itertuples())
        raise InputError(f"{where}: no case can be scored ({reasons or 'none was found'}).")
    if output is not None:
        tiles = beside(Path(output), "tiles")
        # The tiles of an earlier call must not pass for this one's.
        if cases.tiles or tiles.exists():
            tile_files.write_tiles(
                cases.tiles.places if cases.tiles else pd.DataFrame(columns=tile_files.COLUMNS), tiles
            )
        write_tsv(table, Path(output))
        write_tsv(patient_summary(table), beside(Path(output), "patients"))
        write_tsv(feature_scores.feature_scores(model, cases, reject), beside(Path(output), "features"))
    if report is not None:
        pages.write_patient_pages(Path(report), model, cases, table, reject)
    if warning := batch_warning(table, reject or model.reject):
        logging.getLogger("dkrlvoc").warning(warning)
    return table
