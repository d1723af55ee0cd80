"""Gathers a dataset's models, and scores its `apply_to` cases and unused labels with them."""

import os
import shutil
from pathlib import Path

import pandas as pd

from dkrlvoc.datasets.cohort import Cohort
from dkrlvoc.datasets.study import load_study
from dkrlvoc.pipeline.job import Job
from dkrlvoc.tsv import read_tsv, write_tsv

KEY = ["task", "features", "method", "origin"]


def _gather(folders: list[str], destination: Path) -> pd.DataFrame:
    destination.mkdir(parents=True, exist_ok=True)
    for path in (path for folder in folders for path in Path(folder).glob("*.npz")):
        try:
            os.link(path, destination / path.name)
        except OSError:  # Some shared file systems have no hard links.
            shutil.copyfile(path, destination / path.name)
    index = pd.concat(read_tsv(Path(folder, "index.tsv"), as_text=True) for folder in folders)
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
            model = load_model(Path(job.output.models, row.file))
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
    index = _gather(job.input.folders, Path(job.output.models))
    unused = load_study(job.input.study).unused
    results = _score(job, index, unused) if job.settings["cases"] or len(unused.samples) else ([], [])
    for parts, path in zip(results, (job.output.cases, job.output.patients), strict=True):
        write_tsv(pd.concat(parts) if parts else pd.DataFrame(columns=KEY), path)
