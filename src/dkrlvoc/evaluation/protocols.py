"""Running a method through the rounds of the `paper` and `strict` protocols."""

import traceback
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, parallel_config

from dkrlvoc.arrays import Array
from dkrlvoc.datasets.cohort import Spec
from dkrlvoc.datasets.study import Study
from dkrlvoc.errors import NotComputable
from dkrlvoc.evaluation.design import covariate_levels, design_matrix
from dkrlvoc.evaluation.outcomes import MIN_CALIBRATION_PATIENTS, OK, Outcome, blank_outcome
from dkrlvoc.evaluation.setup import Setup, make_setup
from dkrlvoc.evaluation.splits import Round, random_stream, rounds, unit_levels
from dkrlvoc.evaluation.training import Trained, TrainingSide, refit, train
from dkrlvoc.selection import calibration
from dkrlvoc.selection.metrics import decision_metrics
from dkrlvoc.selection.preparation import Prepared
from dkrlvoc.selection.scaling import has_unseen_level


def reason_for(error: Exception) -> str:
    """The error in a line. Anything unforeseen also leaves its traceback in the job's log."""
    if isinstance(error, NotComputable):
        return str(error)
    traceback.print_exception(error)
    return " ".join(f"{type(error).__name__}: {error}".split())


def train_round(
    setup: Setup, X: Array, labels: Array, levels: list[Array], division: Round, seed: int
) -> list[Trained]:
    """Only the training rows get past this point."""
    rows = ~division.test
    folds = None if division.inner_folds is None else division.inner_folds[rows]
    side = TrainingSide(X[rows], labels[rows], [level[rows] for level in levels], folds)
    return train(setup, side, division.tasks, random_stream(seed, "inner", division.repeat, division.fold))


def _test_f1(
    setup: Setup, trained: Trained, reject: float, X_train: Array, X: Array, scores: Array, is_target: Array
) -> float:
    model = trained.model
    if model.detector.learns_reject and reject != model.reject:
        model = refit(setup, trained.params | {"reject": reject}, X_train, None)
        scores = -model.score_samples(X)
    kept = scores <= model._training_threshold(model.reference_scores_, reject)
    return float(
        decision_metrics(kept[is_target].sum(), kept[~is_target].sum(), is_target.sum(), (~is_target).sum())["f1"]
    )


def _record(outcome: Outcome, model: Prepared, X: Array, scores: Array) -> None:
    if not np.isfinite(scores).all():
        raise NotComputable("the method gave scores that are not finite")
    outcome.scores, outcome.flagged = scores, (scores > -model.offset_).astype(float)
    outcome.n_unseen_site = int(has_unseen_level(model.state_["preparation"], X).sum())
    if model.calibrated_:
        held_out = model.reference_scores_
        # Each fold has a model of its own, so their scores are pooled on the scale of their held-out targets.
        outcome.scores, outcome.p_values = (
            calibration.surprise(held_out, scores),
            calibration.p_values(held_out, scores),
        )
        outcome.calibrated = model.attainable_ and outcome.n_train_patients >= MIN_CALIBRATION_PATIENTS
        if not model.attainable_:
            outcome.flagged[:] = np.nan
            outcome.status = f"no calls: {calibration.too_few(len(held_out), model.reject)}"


def run_round(
    setup: Setup, X: Array, labels: Array, levels: list[Array], division: Round, seed: int, outcomes: list[Outcome]
) -> list[Outcome]:
    """Fill in the blank `outcomes` of the round's tasks."""
    if outcomes[0].status != OK:
        return outcomes
    is_target = np.isin(labels, division.tasks[0].target)
    try:
        for outcome, trained in zip(outcomes, train_round(setup, X, labels, levels, division, seed), strict=True):
            tested, targets = X[outcome.rows], is_target[outcome.rows]
            scores = -trained.model.score_samples(tested)
            _record(outcome, trained.model, tested, scores)
            vars(outcome).update({name: value for name, value in vars(trained).items() if name != "model"})
            if not targets.all():
                outcome.f1_by_reject = [
                    (reject, _test_f1(setup, trained, reject, X[is_target & ~division.test], tested, scores, targets))
                    for reject in setup.grid.get("reject", ())
                ]
    except Exception as error:  # One method's failure on one task must not cost the other results.
        reason = reason_for(error)
        return [outcome.failed(reason) for outcome in outcomes]
    return outcomes


def evaluate(
    study: Study,
    splits: pd.DataFrame,
    spec: Spec,
    method: dict[str, Any],
    feature_sets: Sequence[str],
    protocols: Sequence[str],
    workers: int = 1,
) -> list[Outcome]:
    cohort = study.cohort
    labels, levels = cohort.samples["label"].to_numpy(str), unit_levels(cohort)
    calls = []
    for features in (name for name in feature_sets if name in cohort.features):
        X = design_matrix(cohort, features, covariate_levels(cohort.covariates))
        for division in (division for protocol in protocols for division in rounds(study, splits, protocol, spec)):
            setup = make_setup(spec, method, cohort, features, division.protocol)
            blanks = [
                blank_outcome(cohort.samples, division, task, features, method["name"]) for task in division.tasks
            ]
            calls.append(delayed(run_round)(setup, X, labels, levels, division, spec["seed"], blanks))
    with parallel_config("loky", inner_max_num_threads=1):
        return [outcome for outcomes in Parallel(max(1, min(workers, len(calls))))(calls) for outcome in outcomes]
