"""One method's models for all of a dataset's tasks."""

from pathlib import Path

import pandas as pd

from dkrlvoc.config.settings import Fitting, Method
from dkrlvoc.datasets.study import Study
from dkrlvoc.deployment.fitting import fit_models
from dkrlvoc.deployment.model import Model
from dkrlvoc.files import file_name
from dkrlvoc.tsv import write_tsv

COLUMNS = ["task", "features", "method", "file", "n_train", "n_train_patients", "status", "note"]


def save_models(folder: Path, study: Study, fitting: Fitting, method: Method) -> None:
    """With index.tsv, which says why any is missing."""
    rows = []
    for task, features, model in fit_models(study, fitting, method):
        if isinstance(model, Model):
            name = f"{file_name(task.name)}.{file_name(features)}.{method.name}.npz"
            model.save(folder / name)
            note = "; ".join(filter(None, [model.note, model.recipe.get("synthetic") and "synthetic data"]))
            rows.append([task.name, features, method.name, name, model.n_train, model.n_train_patients, "ok", note])
        else:
            rows.append([task.name, features, method.name, None, None, None, f"no model: {model}", None])
    write_tsv(pd.DataFrame(rows, columns=COLUMNS, dtype=object), folder / "index.tsv")
