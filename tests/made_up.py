"""Small made-up studies, evaluated in this process by the workflow's own code."""

import numpy as np
import pandas as pd

from dkrlvoc.config.resolve import resolve
from dkrlvoc.config.settings import Method, Settings
from dkrlvoc.datasets.registry import KINDS, source_of
from dkrlvoc.datasets.study import make_study
from dkrlvoc.deployment.fitting import fit_models
from dkrlvoc.evaluation.protocols import evaluate
from dkrlvoc.evaluation.splits import make_splits

FEATURES = [f"x{number}" for number in range(6)]
SMALL_GRIDS = {"dkrlvoc": {"n_clusters": [1]}, "ocrf": {"n_trees": [3]}, "autoencoder": {"max_steps": [5]}}
CLINIC = {"kind": "table", "id": "visit", "group": "patient", "label": "label", "tasks": [{"target": "healthy"}]}


def visits(healthy=20, ill=10, each=2, shift=2.0, seed=0):
    """Patients with `each` similar visits."""
    rng, patients = np.random.default_rng(seed), np.repeat(np.arange(healthy + ill), each)
    values = rng.normal(size=(healthy + ill, 6))[patients] + 0.3 * rng.normal(size=(len(patients), 6))
    return pd.DataFrame(values + shift * (patients >= healthy)[:, None], columns=FEATURES).assign(
        visit=[f"visit-{row}" for row in range(len(patients))],
        patient=[f"person-{number}" for number in patients],
        label=np.where(patients < healthy, "healthy", "ill"),
    )


def spec_of(dataset, **settings):
    return resolve({"datasets": {"data": dataset}, **settings}, KINDS)["datasets"]["data"]


def study_of(folder, table, **keys):
    table.to_csv(folder / "table.csv", index=False)
    dataset = CLINIC | {"path": str(folder / "table.csv"), "repeats": 1} | keys
    spec = spec_of({key: value for key, value in dataset.items() if value is not None})
    return read_study(spec), spec


def read_study(spec):
    source = source_of(spec)
    paths = source.to_extract(source.files())
    cohort = source.reader().load(source, [source.extract(paths, 1)] if paths else [])
    return make_study(cohort, source, Settings.of(spec).sampling)


def splits_for(study, spec):
    return make_splits(study, Settings.of(spec).splitting)


def outcomes_of(study, spec, method="ockelm", protocol="strict", **entry):
    fitting = Settings.of(spec).fitting
    return evaluate(study, splits_for(study, spec), fitting, Method(method, **entry), ["all"], [protocol])


def model_of(study, spec, method="ensemble"):
    _, _, model = next(fit_models(study, Settings.of(spec).fitting, Method(method, SMALL_GRIDS.get(method, {}))))
    assert not isinstance(model, str), model
    return model
