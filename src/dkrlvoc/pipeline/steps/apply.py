"""Gathers a dataset's models, and scores its `apply_to` cases and unused labels with them."""

import shutil
from pathlib import Path

import pandas as pd

from dkrlvoc.datasets.cohort import Cohort
from dkrlvoc.datasets.study import load_study
from dkrlvoc.pipeline.job import Job
from dkrlvoc.tsv import read_tsv, write_tsv

KEY = ["task", "features", "method", "origin"]


def _gather(listings: list[str], destination: Path) -> pd.DataFrame:
    for listing in map(Path, listings):
        for name in filter(None, read_tsv(listing, as_text=True)["file"]):
            shutil.copyfile(listing.with_name(name), destination / name)
    index = pd.concat(read_tsv(listing, as_text=True) for listing in listings)
    write_tsv(index, destination / "index.tsv")
    return index[index["status"] == "ok"]


def _score(job: Job, index: pd.DataFrame, unused: Cohort) -> tuple[list[pd.DataFrame], list[pd.DataFrame]]:
    # Imported here, since most runs have nothing to score and scikit-learn takes a second to load.
    from dkrlvoc.deployment.model import load_model
    from dkrlvoc.deployment.predict import read_cases
    from dkrlvoc.deployment.scoring import patient_summary, score_cases

    options = job.settings["cases"]
    samples: list[pd.DataFrame] = []
    patients: list[pd.DataFrame] = []
    for features, rows in index.groupby("features", sort=False):
        origins = {"unused": unused} if len(unused.samples) else {}
        for row in rows.itertuples():
            model = load_model(Path(job.output.listing).with_name(row.file))
            if options and "apply_to" not in origins:
                origins["apply_to"] = read_cases(
                    model.recipe, list(map(Path, options["path"])), options | {"workers": job.workers}
                )
            for origin, cases in origins.items():
                scored = score_cases(model, cases)
                scored.insert(1, "label", cases.qc["label"].to_numpy())
                key = dict(zip(KEY, (row.task, features, row.method, origin), strict=True))
                for table, collected in ((scored, samples), (patient_summary(scored), patients)):
                    collected.append(table.assign(**key)[[*KEY, *table]])
    return samples, patients


def apply(job: Job) -> None:
    with job.folder(Path(job.output.listing).parent) as folder:
        index = _gather(job.input.listings, folder)
    unused = load_study(job.input.study).unused
    results = _score(job, index, unused) if job.settings["cases"] or len(unused.samples) else ([], [])
    for parts, path in zip(results, (job.output.cases, job.output.patients), strict=True):
        write_tsv(pd.concat(parts) if parts else pd.DataFrame(columns=KEY), path)
