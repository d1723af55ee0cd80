"""One method's models for all of a dataset's tasks."""

from pathlib import Path

import pandas as pd

from dkrlvoc.datasets.study import load_study
from dkrlvoc.deployment.fitting import fit_models
from dkrlvoc.deployment.model import Model
from dkrlvoc.files import file_name
from dkrlvoc.pipeline.job import Job
from dkrlvoc.tsv import write_tsv


def fit(job: Job) -> None:
    with job.folder(Path(job.output.listing).parent) as folder:
        _save(job, folder)


def _save(job: Job, folder: Path) -> None:
    method, rows = job.settings["method"], []
    for task, features, model in fit_models(load_study(job.input.study), job.settings["spec"], method):
        row = {"task": task.name, "features": features, "method": method["name"]}
        if isinstance(model, Model):
            name = f"{file_name(task.name)}.{file_name(features)}.{method['name']}.npz"
            model.save(Path(folder, name))
            note = "; ".join(filter(None, [model.note, model.recipe.get("synthetic") and "synthetic data"]))
            rows.append(
                row
                | {
                    "file": name,
                    "n_train": model.n_train,
                    "n_train_patients": model.n_train_patients,
                    "status": "ok",
                    "note": note,
                }
            )
        else:
            rows.append(row | {"status": f"no model: {model}"})
    columns = ["task", "features", "method", "file", "n_train", "n_train_patients", "status", "note"]
    write_tsv(pd.DataFrame(rows, columns=columns, dtype=object), Path(folder, "index.tsv"))
