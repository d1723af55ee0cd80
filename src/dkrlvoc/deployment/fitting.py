"""Models for new cases: each task fitted on all its data, as one round of the strict protocol is."""

from collections.abc import Iterator
from typing import Any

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
from dkrlvoc.selection.preparation import State, ready_for_gaps


class _Family:
    """One feature set's models for tasks with the same targets. What rests on the targets alone is learnt once."""

    def __init__(self, study: Study, fitting: Fitting, method: Method, features: str, first: Task) -> None:
        cohort = study.cohort
        self.cohort, self.fitting, self.method, self.features = cohort, fitting, method, features
        self.is_target = np.isin(usable_labels(cohort, features), first.target)
        if self.is_target.sum() < 2:
            raise NotComputable(f"fewer than 2 usable samples are labelled {first.target_name}")
        covariates = cohort.covariates
        self.levels = covariate_levels(covariates[self.is_target] if len(covariates) else covariates)
        self.types, self.rows = covariate_types(self.levels), Rows.of(cohort, features, self.levels)
        self.setup = make_setup(fitting, method, cohort, features, "strict")
        self.shared: dict[str, Any] = {}
        self.preparation: State = {}

    def _learn_shared(self, preparation: State) -> None:
        cohort, is_target, targets = self.cohort, self.is_target, self.rows.X[self.is_target]
        names = list(cohort.features[self.features])
        directions = directions_by_name(directions_in(self.fitting.directions, cohort, self.features), names)
        patients = coarsest_divisible(self.rows.groupings, is_target)[is_target]
        signs = direction_signs(directions, len(names))
        norms, focal, worst = learn_explanation(targets, list(self.types.values()), signs, patients)
        self.preparation = ready_for_gaps(preparation, targets)
        self.shared = {
            "method": self.method.name,
            "recipe": cohort.recipe | {"feature_set": self.features, "feature_names": names, "covariates": self.types},
            "levels": self.levels,
            "norms": norms,
            "focal": focal,
            "held_out_worst": {"scores": worst.scores, "patients": worst.patients},
            "n_train": len(targets),
            "n_train_patients": cohort.samples["group"][is_target].nunique(),
            "written_by": __version__,
        }

    def fit(self, tasks: list[Task]) -> list[Model]:
        setup, rows = self.setup, self.rows
        if reason := why_skipped(setup, rows, tasks[0]):
            raise NotComputable(reason)
        trained = train(setup, rows, tasks, random_stream(self.fitting.seed, "models"))
        if not self.shared:
            self._learn_shared(trained[0].model.state_["preparation"])
        is_guide = np.isin(rows.labels, tasks[0].outlier) & setup.detector.method.learns_outliers
        marks = learn_marks(rows.X[self.is_target | is_guide], len(self.types))
        models = [
            Model(
                task=task.name,
                target=list(task.target),
                params=fit.model.detector.get_params(),
                state=fit.model.state_ | {"preparation": self.preparation},
                held_out_scores=fit.model.held_out_.scores,
                held_out_patients=fit.model.held_out_.patients,
                marks=marks,
                n_labelled_patients=fit.n_labelled_patients,
                note="; ".join(filter(None, [note_on_gaps(self.cohort, rows.labels, task.target), fit.note])),
                **self.shared,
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
        families: dict[tuple[str, ...], _Family] = {}
        for tasks in [[task] for task in study.tasks] if alone else by_target(study.tasks).values():
            try:
                if (target := tasks[0].target) not in families:
                    families[target] = _Family(study, fitting, method, features, tasks[0])
                models: list[Model] | list[str] = families[target].fit(tasks)
            except Exception as error:  # One task's failure must not cost the other models.
                models = [reason_for(error)] * len(tasks)
            yield from ((task, features, models[index]) for index, task in enumerate(tasks))
