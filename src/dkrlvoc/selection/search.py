"""The one search for all methods. Work is shared across a grid, and across tasks with the same targets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np

from dkrlvoc.arrays import Array
from dkrlvoc.errors import NotComputable
from dkrlvoc.lists import group_by
from dkrlvoc.selection import calibration
from dkrlvoc.selection.detector import Detector, Grid, Params, Scorer
from dkrlvoc.selection.metrics import decision_metrics, targets_below
from dkrlvoc.threads import reuse_freed_memory, threads_for

SCORINGS = ("f1", "gmean", "auroc", "consistency")
# Ties go to the smallest of these, in this order, and then to the first in the grid.
TIE_BREAKERS = ("reject", "n_clusters", "C_final", "C")
# The scores of a grid are held at once, so many validation rows are scored in batches of this many values.
BATCH_VALUES = 20_000_000

# A fold's scorers, by the first validation row of each and their number.
Scorers = dict[tuple[int, int], Scorer]


@dataclass
class Problem:
    """Rows to search on. Each task is a mask of its outliers; all tasks have the same targets."""

    X: Array
    is_target: Array
    tasks: Sequence[Array]
    # Pairs of row numbers: to train on (only its targets are), and to validate on.
    splits: Sequence[tuple[Array, Array]]
    groups: Array | None = None


@dataclass
class Choice:
    candidates: list[Params]
    scoring: str
    # Candidates down, folds across. Under "consistency" these are the shares of held-out targets rejected.
    fold_scores: Array
    mean_scores: Array
    best: int

    @property
    def params(self) -> Params:
        return self.candidates[self.best]


def expand(grid: Grid) -> list[Params]:
    """Every combination, in the order that breaks ties."""
    for name, values in grid.items():
        if isinstance(values, str) or not np.iterable(values) or not len(values):
            raise ValueError(f"the grid of '{name}' must be a list of at least one value; got {values!r}")
    names = sorted(grid, key=lambda name: TIE_BREAKERS.index(name) if name in TIE_BREAKERS else len(TIE_BREAKERS))
    axes = [sorted(grid[name]) if name in TIE_BREAKERS else grid[name] for name in names]
    return [dict(zip(names, values, strict=True)) for values in product(*axes)]


def check_grid(estimator: Detector, grid: Grid) -> None:
    estimator.check_params()
    for name, values in grid.items():
        for value in values:
            estimator.with_params({name: value}).check_params()


def default_scoring(estimator: Detector) -> str:
    """The paper's criterion for the paper's threshold. A calibrated threshold leaves only the ranking to improve."""
    if estimator.threshold == "calibrated":
        return "auroc"
    return "gmean" if getattr(estimator.method, "conventions", None) == "released" else "f1"


class _Fits:
    """The distinct fits behind a list of candidates: those that differ only in `reject` share one."""

    def __init__(self, estimator: Detector, candidates: Sequence[Params]) -> None:
        self.estimator = estimator
        self.fits: list[Params] = []
        shared = () if estimator.method.learns_reject else ("reject",)
        numbers: dict[str, int] = {}
        fit_of, rules = [], []
        for params in candidates:
            own = {name: value for name, value in params.items() if name not in shared}
            fit_of.append(numbers.setdefault(repr(own), len(self.fits)))
            if fit_of[-1] == len(self.fits):
                self.fits.append(own)
            rules.append((params.get("reject", estimator.reject), params.get("threshold"), params.get("conventions")))
        self.fit_of = np.array(fit_of)
        # Candidates whose thresholds follow the same rule get them in one call.
        self.rules = group_by(range(len(rules)), rules.__getitem__)
        self.models = {rule: estimator.with_params(candidates[indices[0]]) for rule, indices in self.rules.items()}

    def scores(self, X: Array, X_new: Array, share: float = 1, kept: Scorers | None = None) -> tuple[Array, Array]:
        """`share` is the part of the training rows that X is, in a calibration's refit. `kept` outlasts the call."""
        fits = self.fits
        if share < 1:
            fits = [fit | self.estimator.with_params(fit).method.for_fewer_rows(share) for fit in fits]
        batch = max(len(X), BATCH_VALUES // max(len(fits), min(len(X), 4000)))
        parts = []
        for start in range(0, len(X_new), batch):
            rows, scorers = X_new[start : start + batch], {} if kept is None else kept
            if (key := (start, len(rows))) not in scorers:
                scorers[key] = self.estimator.scorer(X, rows)
            parts.append(scorers[key](fits))
        return parts[0][0], np.hstack([scores for _, scores in parts])

    def _held_out(self, X: Array, groups: Array | None) -> list[calibration.HeldOut]:
        scaling_without = calibration.fold_scaling(X)

        def score(held: Array) -> Array:
            rows = scaling_without(held)(X)
            return self.scores(rows[~held], rows[held], 1 - held.mean())[1]

        return self.estimator.hold_out(score, X, groups)

    def thresholds(self, training: Array, X: Array, groups: Array | None) -> Array:
        thresholds, held_out = np.empty(len(self.fit_of)), None
        for rule, indices in self.rules.items():
            model, fits = self.models[rule], self.fit_of[indices]
            if model.threshold == "training":
                thresholds[indices] = model.training_threshold(training[fits], model.reject)
                continue
            if held_out is None:
                held_out = self._held_out(X, groups)
            thresholds[indices] = [held_out[fit].threshold(model.reject) for fit in fits]
        return thresholds


def _fold_scores(
    estimator: Detector,
    candidates: Sequence[Params],
    problem: Problem,
    scoring: str,
    kept: dict[int, Scorers] | None = None,
) -> tuple[Array, Array]:
    """Scores by task, candidate and fold, and each fold's number of validation targets (0 if it is unusable)."""
    fits = _Fits(estimator, candidates)
    scored = np.logical_or.reduce([problem.is_target, *problem.tasks])
    results = np.full((len(problem.tasks), len(candidates), len(problem.splits)), np.nan)
    sizes = np.zeros(len(problem.splits), dtype=int)
    for fold, (train, validation) in enumerate(problem.splits):
        train, validation = train[problem.is_target[train]], validation[scored[validation]]
        targets = problem.is_target[validation]
        if not len(train) or not targets.any():
            continue
        sizes[fold] = targets.sum()
        estimator.check_size(len(train))
        scorers = None if kept is None else kept.setdefault(fold, {})
        with threads_for(len(train)):
            training, scores = fits.scores(problem.X[train], problem.X[validation], kept=scorers)
            if scoring == "auroc":
                wins = targets_below(scores[:, targets], scores) / sizes[fold]
            else:
                groups = None if problem.groups is None else problem.groups[train]
                accepted = scores[fits.fit_of] <= fits.thresholds(training, problem.X[train], groups)[:, None]
                true = accepted[:, targets].sum(axis=1)
        for task, mask in enumerate(problem.tasks):
            outliers = mask[validation]
            if scoring == "consistency":
                results[task, :, fold] = 1 - true / sizes[fold]
            elif scoring != "auroc":
                false = accepted[:, outliers].sum(axis=1)
                results[task, :, fold] = decision_metrics(true, false, sizes[fold], outliers.sum())[scoring]
                if scoring == "gmean":
                    # As in the released code, where 0 / 0 puts a candidate out of the race.
                    results[task, true + false == 0, fold] = -np.inf
            elif outliers.any():
                results[task, :, fold] = wins[:, outliers].mean(axis=1)[fits.fit_of]
    if not sizes.any():
        raise NotComputable("cross-validation needs at least 2 targets, in different folds")
    return results, sizes


def _highest(candidates: list[Params], scoring: str, fold_scores: Array) -> Choice:
    usable = ~np.isnan(fold_scores).all(axis=0)
    if not usable.any():
        raise NotComputable("no validation fold holds both targets and outliers")
    means = fold_scores[:, usable].mean(axis=1)
    if np.isinf(means).all():
        means = np.maximum(fold_scores[:, usable], 0).mean(axis=1)
    # Rounded, so that the order of summation cannot break a tie.
    best = int(np.fmax(means.round(12), -np.inf).argmax())
    fold_scores, means = (np.where(np.isinf(values), np.nan, values) for values in (fold_scores, means))
    return Choice(candidates, scoring, fold_scores, means, best)


def _most_complex_consistent(estimator: Detector, candidates: list[Params], problem: Problem) -> Choice:
    """Leng et al., section 3.2: the most complex model whose training threshold still holds on held-out targets."""
    method = estimator.method
    # A calibrated threshold holds for every model, and the guard is the same for all, so neither can tell them apart.
    plain = estimator.with_params({"threshold": "training"} | ({"guard": False} if hasattr(method, "guard") else {}))
    targets_only = replace(problem, tasks=[np.zeros_like(problem.is_target)])
    (shares,), sizes = _fold_scores(plain, candidates, targets_only, "consistency")
    rejected = np.nan_to_num(shares) @ sizes / sizes.sum()
    reject = np.array([params.get("reject", estimator.reject) for params in candidates])
    excess = rejected - reject - 2 * np.sqrt(reject * (1 - reject) / sizes[sizes > 0].mean())
    complexity = np.array([method.with_params(params).complexity() for params in candidates])
    best = np.where(excess <= 0, complexity, -np.inf).argmax() if (excess <= 0).any() else excess.argmin()
    return Choice(candidates, "consistency", shares, rejected, int(best))


def _preselected(estimator: Detector, first: Params, problem: Problem, kept: dict[int, Scorers]) -> list[Params]:
    """What the method settles for each task before its grid, of which `first` is a point. Tasks share the fits."""
    found: dict[str, Array] = {}

    def rank(task: int, candidates: list[Params]) -> list[Params]:
        if (key := repr(candidates)) not in found:
            found[key] = _fold_scores(estimator, candidates, problem, "auroc", kept)[0]
        means = _highest(candidates, "auroc", found[key][task]).mean_scores
        return [candidates[index] for index in np.argsort(-means.round(12), kind="stable")]

    method = estimator.with_params(first).method
    return [method.preselect(partial(rank, task)) for task in range(len(problem.tasks))]


def search(estimator: Detector, grid: Grid, problem: Problem, scoring: str) -> list[Choice]:
    """The choice for each task. A task with no outlier to validate on is decided by consistency."""
    if scoring not in SCORINGS:
        raise ValueError(f"scoring must be one of {', '.join(SCORINGS)}; got {scoring!r}")
    candidates = expand(grid)
    check_grid(estimator, grid)
    reuse_freed_memory()

    validated = np.zeros_like(problem.is_target)
    for _, rows in problem.splits:
        validated[rows] |= problem.is_target[rows].any()
    labelled = [task for task, mask in enumerate(problem.tasks) if scoring != "consistency" and mask[validated].any()]
    choices: dict[int, Choice] = {}
    if labelled:
        part = replace(problem, tasks=[problem.tasks[task] for task in labelled])
        # Only a method that preselects comes back to a fold, so no other keeps its rows in memory.
        kept: dict[int, Scorers] = {}
        settled = _preselected(estimator, candidates[0], part, kept)
        distinct = [own for index, own in enumerate(settled) if own not in settled[:index]]
        everything = [one | own for own in distinct for one in candidates]
        results, _ = _fold_scores(estimator, everything, part, scoring, kept or None)
        for task, own, scores in zip(labelled, settled, results, strict=True):
            own_scores = np.split(scores, len(distinct))[distinct.index(own)]
            choices[task] = _highest([one | own for one in candidates], scoring, own_scores)
    if len(labelled) < len(problem.tasks):
        consistent = _most_complex_consistent(estimator, candidates, problem)
        choices = dict.fromkeys(range(len(problem.tasks)), consistent) | choices
    return [choices[task] for task in range(len(problem.tasks))]
