"""Search and refit on a training side. Both protocols and the saved models are trained here, and only here."""

import time
import warnings
from dataclasses import dataclass, replace

import numpy as np

from dkrlvoc.arrays import Array
from dkrlvoc.datasets.cohort import Cohort
from dkrlvoc.datasets.tasks import Task
from dkrlvoc.evaluation.design import Levels, design_matrix, usable_labels
from dkrlvoc.evaluation.setup import Setup
from dkrlvoc.evaluation.splits import FOLDS, target_strata, unit_groupings
from dkrlvoc.methods.guidance import too_few_guides
from dkrlvoc.selection.calibration import CalibrationWarning
from dkrlvoc.selection.detector import ApproximationWarning, Params, Training
from dkrlvoc.selection.folds import coarsest_divisible, codes, deal, splits_of
from dkrlvoc.selection.prepared import Prepared
from dkrlvoc.selection.search import Problem, search

# A search is thousands of cubic solves, so it runs on a sample of a large cohort; the refit takes every target.
# The most targets and outliers, by threshold. The paper's limits let all its benchmarks run whole.
SEARCH_LIMITS = {"training": (2000, 20_000), "calibrated": (400, 1000)}


@dataclass
class Rows:
    """A cohort's samples, or the training side of them, as one feature set has them."""

    X: Array
    labels: Array
    # Patients, slides and samples: as the data name them, and joined wherever samples are identical.
    groupings: list[Array]
    units: list[Array]
    # Validation folds, if they are fixed in advance.
    folds: Array | None = None

    @classmethod
    def of(cls, cohort: Cohort, features: str, levels: Levels) -> "Rows":
        named = [codes(cohort.samples[name].to_numpy(str)) for name in ("group", "slide", "sample")]
        return cls(
            design_matrix(cohort, features, levels), usable_labels(cohort, features), named, unit_groupings(cohort)
        )

    def count_patients(self, labels: tuple[str, ...]) -> int:
        return len(np.unique(self.groupings[0][np.isin(self.labels, labels)]))

    def only(self, mask: Array, folds: Array | None) -> "Rows":
        groupings, units = ([values[mask] for values in nested] for nested in (self.groupings, self.units))
        return Rows(self.X[mask], self.labels[mask], groupings, units, None if folds is None else folds[mask])


@dataclass
class Trained:
    model: Prepared
    params: Params
    scoring: str
    cv_score: float
    note: str
    search_seconds: float
    fit_seconds: float
    n_labelled_patients: int = 0


def refit(setup: Setup, params: Params, training: Training) -> Prepared:
    with warnings.catch_warnings():
        # Both reach the user through the result tables.
        warnings.simplefilter("ignore", CalibrationWarning)
        warnings.simplefilter("ignore", ApproximationWarning)
        return setup.detector.with_params(params).fit_training(training)


def _sample(mask: Array, limit: int, rng: np.random.Generator) -> Array:
    kept = mask.copy()
    kept[rng.permutation(np.flatnonzero(mask))[limit:]] = False
    return kept


def _for_all_rows(setup: Setup, params: Params, times: float) -> Params:
    """What was chosen on a sample, for `times` as many rows. A value that the user fixed was not chosen, and stays."""
    rescaled = setup.detector.detector.with_params(params).for_fewer_rows(times) if times > 1 else {}
    fixed = {name for name, values in setup.grid.items() if len(values) == 1}
    return params | {name: value for name, value in rescaled.items() if name in params.keys() - fixed}


def why_skipped(setup: Setup, rows: Rows, task: Task) -> str:
    """Why a method that learns from outliers cannot take on this task, or "". `rows` are the whole cohort."""
    return too_few_guides(rows.count_patients(task.outlier)) if setup.detector.method.learns_outliers else ""


def _train_with_outliers(setup: Setup, side: Rows, task: Task) -> Trained:
    """There is nothing to search."""
    is_target, is_outlier = np.isin(side.labels, task.target), np.isin(side.labels, task.outlier)
    groups, started = coarsest_divisible(side.groupings, is_target), time.perf_counter()
    model = refit(setup, {}, Training(side.X[is_target], groups[is_target], side.X[is_outlier], groups[is_outlier]))
    return Trained(model, {}, "none", np.nan, "", 0.0, time.perf_counter() - started, side.count_patients(task.outlier))


def train(setup: Setup, side: Rows, tasks: list[Task], rng: np.random.Generator) -> list[Trained]:
    """A model for each task. The tasks have the same targets, so they share one search and equal refits."""
    if setup.detector.method.learns_outliers:
        return [_train_with_outliers(setup, side, task) for task in tasks]
    is_target = np.isin(side.labels, tasks[0].target)
    units = coarsest_divisible(side.units, is_target)
    groups = coarsest_divisible(side.groupings, is_target)
    preparation = setup.detector.preparation.with_gaps_learnt(side.X[is_target], groups[is_target])
    setup = replace(setup, detector=Prepared(setup.detector.detector, preparation))
    folds = side.folds
    if folds is None:
        folds = deal(units, target_strata(side.labels, is_target), min(FOLDS, len(np.unique(units[is_target]))), rng)

    limit, outlier_limit = SEARCH_LIMITS[setup.detector.threshold]
    notes = [setup.detector.check_size(int(is_target.sum()))]
    searched = _sample(is_target, limit, rng)
    outliers = [_sample(np.isin(side.labels, task.outlier), outlier_limit, rng) for task in tasks]
    if is_target.sum() > limit:
        notes.append(f"parameters were chosen on a random {limit:,} of the training targets")
    grid = setup.grid
    if not np.any(outliers):
        # Nothing speaks for one δ over another, so it is the user's `reject`.
        grid = {name: values for name, values in grid.items() if name != "reject"}

    started = time.perf_counter()
    problem = Problem(side.X, searched, outliers, splits_of(codes(folds)))
    choices = search(setup.detector, grid, problem, setup.scoring)
    search_seconds = (time.perf_counter() - started) / len(tasks)

    fits: dict[str, tuple[Prepared, float]] = {}
    trained, training = [], Training(side.X[is_target], groups[is_target])
    for choice in choices:
        params = _for_all_rows(setup, choice.params, is_target.sum() / searched.sum())
        if (key := repr(params)) not in fits:
            started = time.perf_counter()
            fits[key] = refit(setup, params, training), time.perf_counter() - started
        model, fit_seconds = fits[key]
        score, note = float(choice.mean_scores[choice.best]), "; ".join(filter(None, notes))
        trained.append(Trained(model, params, choice.scoring, score, note, search_seconds, fit_seconds))
    return trained
