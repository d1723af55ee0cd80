"""One stack of layers behind OCKELM, VOCKELM, ML-OCKELM and DKRLVOC: its fit, its scores and its grid."""

from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from dkrlvoc.arrays import Array
from dkrlvoc.errors import NotComputable
from dkrlvoc.lists import group_by
from dkrlvoc.methods import layers, nystrom
from dkrlvoc.methods.clusters import cluster
from dkrlvoc.methods.kernels import kernel_width, mean_distance, rbf, squared_distances, squared_distances_within
from dkrlvoc.methods.layers import Scatter
from dkrlvoc.selection.detector import State, in_chunks


class Stack(NamedTuple):
    """`n_autoencoders` layers that share C, then the one-class layer. `n_clusters` = 0 leaves M out of the first."""

    conventions: str
    seed: int | None
    C_final: float
    n_autoencoders: int = 0
    C: float = 1.0
    guard: bool = False
    n_clusters: int = 0
    graph_reg: float = 1.0

    @property
    def is_guarded(self) -> bool:
        """Only an auto-encoder brings a far row back among the targets."""
        return self.guard and self.n_autoencoders > 0


def _layer(stack: Stack, K: Array, M: Scatter | None, Y: Array, C: float) -> tuple[Array, Array]:
    return layers.ridge_layer(K, Y, C) if M is None else layers.embedded_layer(K, M, Y, C, stack.graph_reg)


def _scatter(stack: Stack, K: Array, X: Array) -> Scatter | None:
    return layers.scatter(K, X, stack.n_clusters, stack.conventions, stack.seed) if stack.n_clusters else None


def _kernel(rows: Array, n_train: int, conventions: str) -> tuple[Array, float]:
    """The kernel between all rows and the first `n_train`, which alone set its width."""
    squared = squared_distances_within(rows, n_train)
    width = kernel_width(squared[:n_train], conventions)
    return rbf(squared, width, out=squared), width


def _guard(squared: Array, sigma: float) -> Array:
    """A far row encodes to the origin and would be accepted, so its distance to the training rows is added."""
    return np.maximum(0, np.sqrt(squared.min(axis=1)) / sigma - 0.5)


def _apply(layer: State, X: Array) -> Array:
    squared = squared_distances(X, layer["centres"])
    return rbf(squared, layer["width"], out=squared) @ layer["weights"]


def learn(stack: Stack, X: Array) -> State:
    fitted, rows, Y = [], X, layers.row_coordinates(X) if stack.n_autoencoders else X
    for depth in range(stack.n_autoencoders + 1):
        K, width = _kernel(rows, len(rows), stack.conventions)
        M = _scatter(stack, K, Y) if depth == 0 else None
        last = depth == stack.n_autoencoders
        weights, outputs = _layer(stack, K, M, np.ones((len(X), 1)) if last else Y, stack.C_final if last else stack.C)
        fitted.append({"centres": rows, "width": width, "weights": weights})
        rows = Y = outputs
    return _state(stack, fitted, X)


def learn_approximately(stack: Stack, X: Array) -> State:
    if stack.conventions == "released" and stack.n_clusters:
        raise NotComputable("conventions='released' clusters the whole kernel matrix, so it has no approximate solver")
    sample = nystrom.sample_rows(len(X), stack.seed)
    known = X[sample]
    fitted: list[State] = []
    for depth in range(stack.n_autoencoders + 1):
        if depth:
            X = in_chunks(lambda rows: _apply(fitted[-1], rows), X)
        pool = X[sample[: nystrom.POOL_ROWS]]
        K, width = _kernel(pool, len(pool), stack.conventions)
        centres = pool[nystrom.choose_landmarks(K, len(X))]
        members = cluster(X, stack.n_clusters, stack.seed) if depth == 0 and stack.n_clusters else None
        Y, C = (np.ones((len(X), 1)), stack.C_final) if depth == stack.n_autoencoders else (X, stack.C)
        weights = nystrom.weights(X, Y, centres, width, C, stack.graph_reg, members)
        fitted.append({"centres": centres, "width": width, "weights": weights})
    return _state(stack, fitted, known)


def _state(stack: Stack, fitted: list[State], known: Array) -> State:
    if not stack.is_guarded:
        return {"layers": fitted, "guard": None}
    pool = known[: max(nystrom.POOL_ROWS, len(fitted[0]["centres"]))]
    return {"layers": fitted, "guard": {"rows": known, "sigma": mean_distance(squared_distances(pool, pool))}}


def residuals(state: State, X: Array) -> Array:
    """The last layer's output, less 1."""
    for layer in state["layers"]:
        X = _apply(layer, X)
    return X[:, 0] - 1


def score(state: State, X: Array) -> Array:
    distance = np.abs(residuals(state, X))
    if guard := state["guard"]:
        distance += _guard(squared_distances(X, guard["rows"]), guard["sigma"])
    return distance


def _alike(stacks: Sequence[Stack], indices: Iterable[int], *names: str) -> list[list[int]]:
    """The indices, grouped by these fields of their stacks."""
    fields_of = attrgetter(*names)
    return list(group_by(indices, lambda index: fields_of(stacks[index])).values())


def grid_scores(stacks: Sequence[Stack], X: Array, X_new: Array) -> tuple[Array, Array]:
    """The training rows' residuals and the new rows' scores for every stack, with each step done once.

    The stacks form a tree: all share the first kernel, those with the same clusters share M, and those that
    differ only in C_final share every layer but the last solve.
    """
    n, rows = len(X), np.vstack([X, X_new])
    Y = layers.row_coordinates(X) if any(stack.n_autoencoders for stack in stacks) else X
    outputs = np.empty((len(stacks), len(rows)))
    for same_kernel in _alike(stacks, range(len(stacks)), "conventions"):
        K, _ = _kernel(rows, n, stacks[same_kernel[0]].conventions)
        for same_scatter in _alike(stacks, same_kernel, "n_clusters", "seed"):
            M = _scatter(stacks[same_scatter[0]], K[:n], Y)
            for same_encoder in _alike(stacks, same_scatter, "n_autoencoders", "C", "graph_reg"):
                penalties = [stacks[index].C_final for index in same_encoder]
                outputs[same_encoder] = _outputs(stacks[same_encoder[0]], penalties, K, M, Y).T
    outputs -= 1

    scores = np.abs(outputs[:, n:])
    if guarded := [index for index, stack in enumerate(stacks) if stack.is_guarded]:
        scores[guarded] += _guard(squared_distances(X_new, X), mean_distance(squared_distances(X, X)))
    return outputs[:, :n], scores


def _outputs(stack: Stack, final_penalties: Sequence[float], K: Array, M: Scatter | None, Y: Array) -> Array:
    """The last layer's outputs for training and new rows alike, a column for each C_final."""
    n = len(Y)
    for _ in range(stack.n_autoencoders):
        weights, Y = _layer(stack, K[:n], M, Y, stack.C)
        K, M = _kernel(np.vstack([Y, K[n:] @ weights]), n, stack.conventions)[0], None
    if M is None:
        return K @ layers.one_class_weights(K[:n], final_penalties)
    return K @ np.hstack([_layer(stack, K[:n], M, np.ones((n, 1)), C)[0] for C in final_penalties])
