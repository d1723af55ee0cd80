"""The searches beside their baselines, in one run and on one thread each.

python benchmarks/search_speed.py
"""

import common  # isort: skip
import numpy as np
import plain
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.svm import OneClassSVM

from dkrlvoc import DKRLVOC, OCSVM, OneClassSearch
from dkrlvoc.selection.search import Problem, search

GRID = {**DKRLVOC.default_grid, "reject": DKRLVOC.reject_grid}
PUBLISHED = DKRLVOC(threshold="training", guard=False)
# 80% of the paper's images of each subtype.
BENIGN_SIZES, MALIGNANT_SIZES = (85, 190, 92, 104), (167, 110, 136, 111)
SAMPLED_FITS = 40


def images(sizes, seed, n_features=768):
    """Correlated features, as wavelet quantiles are; each class is shifted and spread a little more."""
    rng = np.random.default_rng(seed)
    loadings = rng.normal(size=(20, n_features)) / np.arange(1, 21)[:, None]
    labels = np.repeat(np.arange(len(sizes)), sizes)
    factors = rng.normal(size=(len(labels), 20)) * (1 + 0.3 * (labels > 0))[:, None] + 0.5 * (labels > 0)[:, None]
    X = factors @ loadings + 0.2 * rng.normal(size=(len(labels), n_features))
    return X, labels, list(StratifiedKFold(5, shuffle=True, random_state=seed).split(X, labels))


def sampled_baseline(X, is_target, splits):
    """The seconds that all the plain fits would take, from a random sample of them."""
    every, rng = plain.points(GRID), np.random.default_rng(0)
    sample = [(splits[i % 5], every[rng.integers(len(every))]) for i in range(SAMPLED_FITS)]
    seconds, _ = common.timed(lambda: [plain.f1_by_reject(X, is_target, *one, GRID["reject"]) for one in sample])
    return seconds / SAMPLED_FITS * len(every) * len(splits)


def full_grid():
    """Here the baseline runs whole, so that the choices can be compared."""
    X, labels, splits = images((150, 150), seed=1)
    y = np.where(labels == 0, 1, -1)
    ours, fitted = common.timed(lambda: OneClassSearch(PUBLISHED, GRID, cv=splits).fit(X, y), repeats=3)
    baseline, choice = common.timed(lambda: plain.choose(X, y == 1, splits, GRID))
    return "Full DKRLVOC grid, 150 × 768, 5 folds", baseline, ours, choice == fitted.best_params_


def largest_pair():
    X, labels, splits = images((187, 140), seed=1)
    y = np.where(labels == 0, 1, -1)
    ours, fitted = common.timed(lambda: OneClassSearch(PUBLISHED, GRID, cv=splits).fit(X, y), repeats=3)
    point = [fitted.best_params_[name] for name in ("C", "C_final", "n_clusters")]
    f1 = [plain.f1_by_reject(X, y == 1, split, point, [fitted.best_params_["reject"]]) for split in splits]
    same = np.isclose(np.mean(f1), fitted.best_score_)
    return "The same, 187 targets and 140 outliers", sampled_baseline(X, y == 1, splits), ours, same


def sixteen_pairs():
    baseline = ours = 0.0
    same = True
    for seed, size in enumerate(BENIGN_SIZES):
        X, labels, splits = images((size, *MALIGNANT_SIZES), seed)
        problem = Problem(X, labels == 0, [labels == label for label in range(1, 5)], splits)
        seconds, choices = common.timed(lambda problem=problem: search(PUBLISHED, GRID, problem, "f1"), repeats=3)
        ours += seconds
        for outliers, choice in zip(problem.tasks, choices, strict=True):
            own = [(train, rows[(problem.is_target | outliers)[rows]]) for train, rows in splits]
            baseline += sampled_baseline(X, problem.is_target, own)
            point = [choice.params[name] for name in ("C", "C_final", "n_clusters")]
            f1 = [plain.f1_by_reject(X, problem.is_target, split, point, [choice.params["reject"]]) for split in own]
            same &= np.allclose(np.ravel(f1), choice.fold_scores[choice.best])
    return "The 16 pairs at the paper's sizes", baseline, ours, same


class ScaledSVM(OneClassSVM):
    """scikit-learn's, trained on the targets, with `gamma` as a multiple of their mean distance."""

    def fit(self, X, y):
        X, factor = X[y == 1], self.gamma
        sigma = np.sqrt(plain.squared_distances(X, X)[np.triu_indices(len(X), 1)]).mean()
        self.gamma = 1 / (2 * (factor * sigma) ** 2)
        super().fit(X)
        self.gamma = factor
        return self


def svm_grid(n_targets, n_features):
    X, labels, splits = images((n_targets, n_targets), seed=2, n_features=n_features)
    y, widths = np.where(labels == 0, 1, -1), OCSVM.default_grid["width"]
    grid = {"width": widths, "reject": OCSVM.reject_grid}
    ours, fitted = common.timed(lambda: OneClassSearch(OCSVM(threshold="training"), grid, cv=splits).fit(X, y), 3)
    theirs = GridSearchCV(
        ScaledSVM(), {"gamma": widths, "nu": grid["reject"]}, scoring=make_scorer(f1_score), cv=splits
    )
    baseline, _ = common.timed(lambda: theirs.fit(X, y), 3)
    same = list(theirs.best_params_.values()) == [fitted.best_params_[name] for name in grid]
    return f"OCSVM grid, {n_targets:,} × {n_features}", baseline, ours, same


if __name__ == "__main__":
    results = [full_grid(), largest_pair(), sixteen_pairs(), svm_grid(150, 768), svm_grid(1500, 20)]
    rows = [[work, f"{old:.2f} s", f"{new:.2f} s", f"{old / new:.1f}×", same] for work, old, new, same in results]
    common.print_table(["Work", "Baseline", "Ours", "Ratio", "Equal results"], rows)
