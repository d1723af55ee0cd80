"""Running a method through the rounds of the protocols."""

import traceback
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, parallel_config

from dkrlvoc.arrays import Array
from dkrlvoc.config.settings import Fitting, Method, Sweep
from dkrlvoc.datasets.study import Study
from dkrlvoc.datasets.tasks import Task
from dkrlvoc.errors import NotComputable
from dkrlvoc.evaluation.covariate_checks import covariate_doubts
from dkrlvoc.evaluation.design import Levels, count_unseen_levels, covariate_levels, levels_under
from dkrlvoc.evaluation.new_site import adapted_outcomes
from dkrlvoc.evaluation.outcomes import OK, Outcome, adapted_copies, blank_outcomes
from dkrlvoc.evaluation.setup import Setup, make_setup
from dkrlvoc.evaluation.splits import NEW_SITE, Round, random_stream, rounds
from dkrlvoc.evaluation.training import Rows, Trained, refit, train, why_skipped
from dkrlvoc.selection.calibration import MIN_CALIBRATION_PATIENTS, patient_means
from dkrlvoc.selection.detector import Training
from dkrlvoc.selection.folds import codes
from dkrlvoc.selection.metrics import decision_metrics
from dkrlvoc.selection.preparation import Share, norms_in
from dkrlvoc.selection.prepared import Prepared


def reason_for(error: Exception) -> str:
    """The error in a line. Anything unforeseen also leaves its traceback in the job's log."""
    if isinstance(error, NotComputable):
        return str(error)
    traceback.print_exception(error)
    return " ".join(f"{type(error).__name__}: {error}".split())


def _test_f1(
    setup: Setup, trained: Trained, reject: float, X_train: Array, X: Array, scores: Array, is_target: Array
) -> float:
    model = trained.model
    if model.detector.learns_reject and reject != model.reject:
        model = refit(setup, trained.params | {"reject": reject}, Training(X_train))
        scores = -model.score_samples(X)
    kept = scores <= model.training_threshold(model.reference_scores_, reject)
    return float(
        decision_metrics(kept[is_target].sum(), kept[~is_target].sum(), is_target.sum(), (~is_target).sum())["f1"]
    )


def _record(outcome: Outcome, model: Prepared, scores: Array, patients: Array) -> None:
    if not np.isfinite(scores).all():
        raise NotComputable("the method gave scores that are not finite")
    outcome.scores, outcome.flagged = scores, (scores > -model.offset_).astype(float)
    if not model.calibrated_:
        # With no held-out patients to compare with, a vote is all there is.
        outcome.patient_flagged = (patient_means(outcome.flagged, patients) > 0.5)[patients].astype(float)
        return
    held_out = model.held_out_
    # Each fold has a model of its own, so their scores are pooled on the scale of their held-out targets.
    outcome.scores, outcome.p_values = held_out.surprise(scores), held_out.p_values(scores)
    calls = held_out.patient_calls(outcome.scores, patients, model.reject)
    enough = outcome.n_train_patients >= MIN_CALIBRATION_PATIENTS
    outcome.patient_p_values, outcome.patient_flagged = np.where(enough, calls, np.nan)
    outcome.calibrated = model.attainable_ and enough
    if not model.attainable_:
        outcome.flagged[:] = np.nan
        outcome.status = f"no calls: {held_out.too_few(model.reject)}"


def _check_covariates(outcome: Outcome, model: Prepared, levels: Levels, covariates: pd.DataFrame) -> None:
    if norms := norms_in(model.state_["preparation"]):
        doubts = covariate_doubts(norms["terms"], levels, covariates.iloc[outcome.rows])
        outcome.doubts = ["; ".join(reasons) for reasons in doubts] if any(doubts) else []
        outcome.calibrated &= not all(doubts)


def run_round(
    setup: Setup, rows: Rows, covariates: pd.DataFrame, division: Round, seed: int, outcomes: list[Outcome]
) -> list[Outcome]:
    """Fill in the blank `outcomes` of the round's tasks. Under `new_site`, those of adapting follow."""
    if outcomes[0].status != OK:
        return outcomes + adapted_copies(outcomes)
    levels, adapted = covariate_levels(covariates), []
    is_target = np.isin(rows.labels, division.tasks[0].target)
    X_train = rows.X[is_target & division.train]
    # Only the training rows get into `train`.
    side = rows.only(division.train, division.inner_folds)
    rng = random_stream(seed, "inner", division.repeat, division.fold)
    try:
        for outcome, trained in zip(outcomes, train(setup, side, division.tasks, rng), strict=True):
            if not len(outcome.rows):  # A site that has nobody of this task.
                continue
            tested, targets = rows.X[outcome.rows], is_target[outcome.rows]
            scores = -trained.model.score_samples(tested)
            _record(outcome, trained.model, scores, codes(2 * rows.groupings[0][outcome.rows] + targets))
            outcome.n_unseen_site = count_unseen_levels(levels, X_train, tested)
            note = "; ".join(filter(None, [outcome.note, trained.note]))
            vars(outcome).update({name: value for name, value in vars(trained).items() if name != "model"}, note=note)
            _check_covariates(outcome, trained.model, levels, covariates)
            if division.protocol == NEW_SITE:
                adapted += adapted_outcomes(outcome, trained.model, rows, targets, covariates, seed)
            if not targets.all():
                outcome.f1_by_reject = [
                    (reject, _test_f1(setup, trained, reject, X_train, tested, scores, targets))
                    for reject in setup.grid.get("reject", ())
                ]
    except Exception as error:  # One method's failure on one task must not cost the other results.
        reason = reason_for(error)
        return [outcome.without_result(f"failed: {reason}") for outcome in outcomes + adapted_copies(outcomes)]
    return outcomes + adapted


def run_guided_round(
    setup: Setup, rows: Rows, covariates: pd.DataFrame, division: Round, seed: int, blanks: list[Outcome], unseen: bool
) -> list[Outcome]:
    """As `run_round`, for a method that learns from outliers. With `unseen` it also learns without each label."""

    def run(task: Task, blank: Outcome) -> list[Outcome]:
        if blank.status == OK and (reason := why_skipped(setup, rows, task)):
            blank = blank.without_result(f"skipped: {reason}")
        return run_round(setup, rows, covariates, replace(division, tasks=[task]), seed, [replace(blank, left_out={})])

    outcomes = []
    for task, blank in zip(division.tasks, blanks, strict=True):
        outcome, *adapted = run(task, blank)
        labels = [label for label in task.outlier if label in rows.labels]
        outcomes += [outcome, *adapted]
        if not (unseen and outcome.has_result and len(labels) > 1):
            continue
        for label in labels:
            (without,) = run(task._replace(outlier=tuple(other for other in labels if other != label)), blank)
            outcome.left_out[label] = {name: getattr(without, name) for name in ("status", "rows", "scores", "flagged")}
    return outcomes


def evaluate(
    study: Study,
    splits: pd.DataFrame,
    fitting: Fitting,
    method: Method,
    feature_sets: Sequence[str],
    protocols: Sequence[str],
    workers: int = 1,
    sweep: Sweep | None = None,
    share: Share | None = None,
) -> list[Outcome]:
    cohort = study.cohort
    calls = []
    for features, protocol in product((name for name in feature_sets if name in cohort.features), protocols):
        followed = "paper" if protocol == "sweep" else protocol
        levels, setup = levels_under(followed, cohort), make_setup(fitting, method, cohort, features, followed, share)
        rows, covariates = Rows.of(cohort, features, levels), cohort.covariates[list(levels)]
        for division in rounds(study, splits, protocol, sweep):
            blanks = blank_outcomes(cohort, division, features, method.name)
            given = setup, rows, covariates, division, fitting.seed, blanks
            if not setup.detector.method.learns_outliers:
                calls.append(delayed(run_round)(*given))
            elif division.protocol != "paper":
                # Each label left out costs a further fit, so that is done in one repeat, on one feature set.
                first = protocol == "strict" and division.repeat == 1
                calls.append(delayed(run_guided_round)(*given, first and features == study.headline_set))
    with parallel_config("loky", inner_max_num_threads=1):
        return [outcome for outcomes in Parallel(max(1, min(workers, len(calls))))(calls) for outcome in outcomes]
