"""Models for new cases: each task fitted on all its data, as one round of the strict protocol is."""

from collections.abc import Iterator

import numpy as np

from dkrlvoc import __version__
from dkrlvoc.arrays import array_bytes
from dkrlvoc.config.settings import Fitting, Method
from dkrlvoc.datasets.study import Study
from dkrlvoc.datasets.tasks import Task, by_target
from dkrlvoc.deployment.explanations import learn_explanation
from dkrlvoc.deployment.marks import learn_marks
from dkrlvoc.deployment.model import MAX_BYTES, Model
from dkrlvoc.errors import NotComputable
from dkrlvoc.evaluation.design import covariate_levels, covariate_types, usable_labels
from dkrlvoc.evaluation.outcomes import note_on_gaps
from dkrlvoc.evaluation.protocols import reason_for
from dkrlvoc.evaluation.setup import directions_in, make_method, make_setup
from dkrlvoc.evaluation.splits import random_stream
from dkrlvoc.evaluation.training import Rows, train, why_skipped
from dkrlvoc.methods.deviation import direction_signs, directions_by_name
from dkrlvoc.selection.folds import coarsest_divisible
from dkrlvoc.selection.preparation import ready_for_gaps


def _fit_family(study: Study, fitting: Fitting, method: Method, features: str, tasks: list[Task]) -> list[Model]:
    cohort = study.cohort
    labels = usable_labels(cohort, features)
    is_target = np.isin(labels, tasks[0].target)
    if is_target.sum() < 2:
        raise NotComputable(f"fewer than 2 usable samples are labelled {tasks[0].target_name}")
    levels = covariate_levels(cohort.covariates[is_target] if len(cohort.covariates) else cohort.covariates)
    types, rows = covariate_types(levels), Rows.of(cohort, features, levels)
    setup = make_setup(fitting, method, cohort, features, "strict")
    if reason := why_skipped(setup, rows, tasks[0]):
        raise NotComputable(reason)
    trained = train(setup, rows, tasks, random_stream(fitting.seed, "models"))
    names = list(cohort.features[features])
    own = {"feature_set": features, "feature_names": names, "covariates": types}
    signs = direction_signs(directions_by_name(directions_in(fitting.directions, cohort, features), names), len(names))
    patients = coarsest_divisible(rows.groupings, is_target)[is_target]
    norms, focal, worst = learn_explanation(rows.X[is_target], list(types.values()), signs, patients)
    is_guide = np.isin(labels, tasks[0].outlier) & setup.detector.method.learns_outliers
    marks = learn_marks(rows.X[is_target | is_guide], len(types))
    # The tasks have the same targets, and so the same preparation.
    preparation = ready_for_gaps(trained[0].model.state_["preparation"], rows.X[is_target])
    models = [
        Model(
            task=task.name,
            target=list(task.target),
            method=method.name,
            params=fit.model.detector.get_params(),
            recipe=cohort.recipe | own,
            levels=levels,
            state=fit.model.state_ | {"preparation": preparation},
            held_out_scores=fit.model.held_out_.scores,
            held_out_patients=fit.model.held_out_.patients,
            norms=norms,
            marks=marks,
            focal=focal,
            held_out_worst={"scores": worst.scores, "patients": worst.patients},
            n_train=int(is_target.sum()),
            n_train_patients=cohort.samples["group"][is_target].nunique(),
            n_labelled_patients=fit.n_labelled_patients,
            note="; ".join(filter(None, [note_on_gaps(cohort, labels, task.target), fit.note])),
            written_by=__version__,
        )
        for task, fit in zip(tasks, trained, strict=True)
    ]
    if any(array_bytes(vars(model)) > MAX_BYTES for model in models):
        raise NotComputable(f"it would pass the {MAX_BYTES / 1e9:g} GB that a model may take")
    return models


def fit_models(study: Study, fitting: Fitting, method: Method) -> Iterator[tuple[Task, str, Model | str]]:
    """For each task and feature set, its model or the reason why there is none."""
    # Tasks with the same targets share their fits, unless the method learns from the outliers too.
    alone = make_method(method).learns_outliers
    for features in study.cohort.features:
        for tasks in [[task] for task in study.tasks] if alone else by_target(study.tasks).values():
            try:
                models: list[Model] | list[str] = _fit_family(study, fitting, method, features, tasks)
            except Exception as error:  # One task's failure must not cost the other models.
                models = [reason_for(error)] * len(tasks)
            yield from ((task, features, models[index]) for index, task in enumerate(tasks))
