"""Gathers a dataset's models, and scores its `apply_to` cases and unused labels with them."""

import shutil
from pathlib import Path
from typing import Any

import pandas as pd

from dkrlvoc.datasets.study import Study
from dkrlvoc.evaluation.headline import preferred
from dkrlvoc.methods.registry import GUIDED
from dkrlvoc.tsv import read_tsv, write_tsv

KEY = ["task", "features", "method", "origin"]
METRIC_COLUMNS = [
    "task", "features", "method", "level", "metric", "estimate", "low", "high", "status",
    "n_target", "n_outlier", "n_target_patients", "n_outlier_patients", "calibrated",
    "n_left_out", "n_shared_patients", "n_unscored",
]  # fmt: skip


def gather_models(listings: list[str], folder: Path) -> None:
    tables = {Path(listing): read_tsv(listing, as_text=True) for listing in listings}
    for listing, table in tables.items():
        for name in filter(None, table["file"]):
            shutil.copyfile(listing.with_name(name), folder / name)
    write_tsv(pd.concat(tables.values()), folder / "index.tsv")


def _with_pages(index: pd.DataFrame, headline_set: str) -> set[str]:
    """The files of the headline's model, and of the guided one beside it. `predict --report` serves any other."""
    index = index[index["task"] == preferred("task", index["task"])]
    features = headline_set if headline_set in set(index["features"]) else index["features"].iloc[0]
    index = index[index["features"] == features]
    return set(index["file"][index["method"].isin([preferred("method", index["method"]), GUIDED])])


def score_with_models(
    listing: Path,
    study: Study,
    seed: int,
    options: dict[str, Any] | None,
    extractors: dict[str, Any],
    workers: int,
    pages: Path,
) -> list[pd.DataFrame]:
    """Tables by sample, by patient, and of metrics if `apply_to` has labels. `pages` is for its patients' pages."""
    unused = study.unused
    index = read_tsv(listing, as_text=True).query("status == 'ok'")
    if index.empty or not (options or len(unused.samples)):
        return [pd.DataFrame(columns=KEY)] * 2 + [pd.DataFrame(columns=METRIC_COLUMNS)]
    # Imported here, since most runs have nothing to score and scikit-learn takes a second to load.
    from dkrlvoc.deployment.inputs import read_cases
    from dkrlvoc.deployment.model import load_model
    from dkrlvoc.deployment.outside_cohort import outside_metrics
    from dkrlvoc.deployment.patients import patient_summary
    from dkrlvoc.deployment.scoring import score_cases
    from dkrlvoc.deployment.tile_files import write_tiles
    from dkrlvoc.deployment.tiles import with_tile_scores
    from dkrlvoc.report.patients.pages import write_patient_pages

    paged = _with_pages(index, study.headline_set)
    samples: list[pd.DataFrame] = []
    patients: list[pd.DataFrame] = []
    metrics: list[dict[str, Any]] = []
    for features, rows in index.groupby("features", sort=False):
        origins = {"unused": unused} if len(unused.samples) else {}
        for row in rows.itertuples():
            model = load_model(listing.with_name(row.file))
            if options and "apply_to" not in origins:
                paths = list(map(Path, options["path"]))
                reading = options | extractors.get(features, {}) | {"workers": workers}
                origins["apply_to"] = read_cases(model.recipe, paths, reading)
            for origin, read in origins.items():
                cases = with_tile_scores(model, read, model.reject)
                scored = score_cases(model, cases)
                if origin == "apply_to" and row.file in paged:
                    write_patient_pages((pages / row.file).with_suffix(".html"), model, cases, scored)
                    if cases.tiles:
                        write_tiles(cases.tiles.places, (pages / row.file).with_suffix(".tiles.tsv"))
                if origin == "apply_to":
                    metrics += outside_metrics(model, cases, scored, study, seed)
                scored.insert(1, "label", cases.qc["label"].to_numpy())
                key = dict(zip(KEY, (row.task, features, row.method, origin), strict=True))
                for table, collected in ((scored, samples), (patient_summary(scored), patients)):
                    collected.append(table.assign(**key)[[*KEY, *table]])
    return [pd.concat(samples), pd.concat(patients), pd.DataFrame(metrics, columns=METRIC_COLUMNS, dtype=object)]
