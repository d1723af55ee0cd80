"""Désir's one-class random forest."""

from math import isqrt
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils import check_random_state

from dkrlvoc.arrays import Array
from dkrlvoc.methods.extent import measure_extent, overshoot
from dkrlvoc.selection.detector import Detector, State, parameters

BINS = 50
# Artificial outliers fill this multiple of each feature's range.
DOMAIN = 1.2
OUTLIERS_PER_TARGET = 10
FEATURES_PER_TREE = 10

EDGES = np.linspace(-DOMAIN / 2, DOMAIN / 2, BINS + 1)


def inverted_histogram(column: Array) -> Array:
    """The share of outliers below each of `EDGES`. A bin gets as many as it has targets fewer than the fullest."""
    counts = np.bincount(np.searchsorted(EDGES, column) - 1, minlength=BINS)
    below = np.append(0, np.cumsum(counts.max() - counts))
    return below / below[-1]


def export_trees(trees: list[Any], columns: list[Array]) -> State:
    """All the trees' nodes in shared arrays. `columns` are the features each tree saw; a leaf is its own child."""
    roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]])
    children, features = [], []
    for root, tree, seen in zip(roots, trees, columns, strict=True):
        pairs = np.column_stack([tree.children_left, tree.children_right])
        children.append(root + np.where(pairs < 0, np.arange(tree.node_count)[:, None], pairs))
        features.append(seen[np.maximum(tree.feature, 0)])
    return {
        "roots": roots,
        "children": np.concatenate(children).astype(np.int32),
        "features": np.concatenate(features).astype(np.int32),
        "cuts": np.concatenate([tree.threshold for tree in trees]),
        "votes": np.concatenate([tree.value.ravel() for tree in trees]),
    }


def tree_votes(forest: State, rows: Array) -> Array:
    """The value of the leaf that each row reaches in each tree."""
    n_trees = len(forest["roots"])
    nodes = np.tile(forest["roots"], len(rows))
    moving = np.arange(len(nodes))
    while len(moving):
        here = nodes[moving]
        right = rows[moving // n_trees, forest["features"][here]] > forest["cuts"][here]
        nodes[moving] = there = forest["children"][here, right.astype(np.intp)]
        moving = moving[there != here]
    return forest["votes"][nodes].reshape(len(rows), n_trees)


def _in_ranges(state: State, X: Array) -> Array:
    """Each feature's training range as -½ to ½, where the trees' single precision loses nothing that matters."""
    return (X - state["middles"]) / state["ranges"]


@parameters
class OCRF(Detector):
    """The mean share of artificial outliers in the leaves that a row reaches, over `n_trees` trees.

    Each tree tells a bootstrap sample of the targets, on a few features, from outliers drawn where targets are rare.
    """

    max_rows = 10_000
    count_params = ("n_trees",)

    n_trees: int = 100
    reject: float = 0.1
    threshold: str = "calibrated"
    random_state: int | None = 0

    def learn(self, X: Array) -> State:
        n, ranges, extent = len(X), np.ptp(X, axis=0), measure_extent(X)
        state = {
            "extent": extent,
            "middles": X.min(axis=0) + ranges / 2,
            "ranges": np.where(ranges > 0, ranges, extent["spread"]),
        }
        targets = _in_ranges(state, X)
        histograms = [inverted_histogram(column) for column in targets.T]
        # A constant column alone would tell targets from outliers, and the tree would look no further.
        usable = np.flatnonzero(ranges) if ranges.any() else np.arange(len(ranges))
        is_outlier = np.repeat([0.0, 1.0], [n, OUTLIERS_PER_TARGET * n])
        # Smaller leaves would learn the training rows by heart, and accept each however isolated it is.
        leaf_rows = isqrt(n)
        random = check_random_state(self.random_state)
        trees, columns, out_of_bag = [], [], np.ones((n, self.n_trees), dtype=bool)
        with config_context(skip_parameter_validation=True):
            for number in range(self.n_trees):
                bag, seen = random.randint(n, size=n), random.permutation(usable)[:FEATURES_PER_TREE]
                rows = np.empty((len(is_outlier), len(seen)), dtype=np.float32, order="F")
                rows[:n] = targets[np.ix_(bag, seen)]
                for i, column in enumerate(seen):
                    rows[n:, i] = np.interp(random.random_sample(len(rows) - n), histograms[column], EDGES)
                # On labels of 0 and 1, squared error splits as Gini impurity does, without the checks of classes.
                tree = DecisionTreeRegressor(max_features="sqrt", min_samples_leaf=leaf_rows, random_state=random)
                trees.append(tree.fit(rows, is_outlier, check_input=False).tree_)
                columns.append(seen)
                out_of_bag[bag, number] = False
        return {**state, "forest": export_trees(trees, columns), "out_of_bag": out_of_bag}

    def anomaly(self, state: State, X: Array) -> Array:
        # Votes stop at 1, and the outermost leaves reach to infinity: hence the guard.
        return tree_votes(state["forest"], _in_ranges(state, X)).mean(axis=1) + overshoot(state["extent"], X)

    def training_scores(self, state: State, X: Array) -> Array:
        """The votes of the trees that did not see the row, or of all if there are none."""
        voters = state["out_of_bag"] | ~state["out_of_bag"].any(axis=1, keepdims=True)
        return tree_votes(state["forest"], _in_ranges(state, X)).mean(axis=1, where=voters)
