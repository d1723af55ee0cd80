"""Models for new cases: each task fitted on all its data, as one round of the strict protocol is."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from dkrlvoc import __version__
from dkrlvoc.datasets.cohort import Spec
from dkrlvoc.datasets.study import Study
from dkrlvoc.datasets.tasks import Task, by_target
from dkrlvoc.deployment.explanations import learn_norms
from dkrlvoc.deployment.model import Model
from dkrlvoc.errors import NotComputable
from dkrlvoc.evaluation.design import covariate_kinds, covariate_levels, design_matrix
from dkrlvoc.evaluation.protocols import reason_for
from dkrlvoc.evaluation.setup import make_setup
from dkrlvoc.evaluation.splits import random_stream, unit_levels
from dkrlvoc.evaluation.training import TrainingSide, train


def _fit_family(study: Study, spec: Spec, method: dict[str, Any], features: str, tasks: list[Task]) -> list[Model]:
    cohort = study.cohort
    labels = cohort.samples["label"].to_numpy(str)
    is_target = np.isin(labels, tasks[0].target)
    if is_target.sum() < 2:
        raise NotComputable(f"fewer than 2 usable samples are labelled {tasks[0].target_name}")
    levels = covariate_levels(cohort.covariates[is_target] if len(cohort.covariates) else cohort.covariates)
    kinds, X = covariate_kinds(levels), design_matrix(cohort, features, levels)
    setup = make_setup(spec, method, cohort, features, "strict")
    trained = train(setup, TrainingSide(X, labels, unit_levels(cohort)), tasks, random_stream(spec["seed"], "models"))
    own = {"feature_set": features, "feature_names": list(cohort.features[features]), "covariates": kinds}
    norms = learn_norms(X[is_target], list(kinds.values()))
    return [
        Model(
            task=task.name,
            target=list(task.target),
            method=method["name"],
            params=fit.model.detector.get_params(),
            recipe=cohort.recipe | own,
            levels=levels,
            state=fit.model.state_,
            held_out_scores=fit.model.reference_scores_,
            norms=norms,
            n_train=int(is_target.sum()),
            n_train_patients=cohort.samples["group"][is_target].nunique(),
            note=fit.note,
            written_by=__version__,
        )
        for task, fit in zip(tasks, trained, strict=True)
    ]


def fit_models(study: Study, spec: Spec, method: dict[str, Any]) -> Iterator[tuple[Task, str, Model | str]]:
    """For each task and feature set, its model or the reason why there is none."""
    for features in study.cohort.features:
        for tasks in by_target(study.tasks).values():
            try:
                models: list[Model] | list[str] = _fit_family(study, spec, method, features, tasks)
            except Exception as error:  # One task's failure must not cost the other models.
                models = [reason_for(error)] * len(tasks)
            yield from ((task, features, models[index]) for index, task in enumerate(tasks))
