"""The one-class support vector machine, and support vector data description."""

from collections.abc import Iterator, Sequence

import numpy as np
from sklearn import config_context
from sklearn.svm import OneClassSVM

from dkrlvoc.arrays import Array
from dkrlvoc.methods.expansion import Boundary, Expansion
from dkrlvoc.methods.extent import mean_row
from dkrlvoc.methods.kernels import BLOCK_ROWS, rbf, squared_distances
from dkrlvoc.selection.detector import State

# With more rows than this, finding the few that matter costs less than the kernel between all of them.
WHOLE_KERNEL_ROWS = 600
# LIBSVM's own tolerance on the kernel sums.
TOLERANCE = 1e-3


def _blocks(n_rows: int) -> Iterator[slice]:
    return (slice(start, start + BLOCK_ROWS) for start in range(0, n_rows, BLOCK_ROWS))


def width_in_blocks(X: Array, conventions: str) -> float:
    """What `kernel_width` gives, from half of the distances and without holding them."""
    if conventions == "released":
        return 2 * float(np.square(X - mean_row(X)).sum()) / len(X) or 1.0
    total = 0.0
    for block in _blocks(len(X)):
        squared = squared_distances(X[block], X[block.start :])
        distances = np.sqrt(squared, out=squared)
        total += 2 * distances.sum() - distances[:, :BLOCK_ROWS].sum()
    return 2 * (float(total) / (len(X) * (len(X) - 1)) or 1.0) ** 2


def _libsvm(kernel: Array, nu: float) -> State:
    with config_context(assume_finite=True, skip_parameter_validation=True):
        svm = OneClassSVM(kernel="precomputed", nu=nu, tol=TOLERANCE).fit(kernel)
    return {"support": svm.support_, "weights": svm.dual_coef_[0], "level": float(svm.offset_[0])}


def solve_on_rim(X: Array, scale: float, nu: float) -> State:
    """Solve on the outermost rows, and add any that the boundary leaves outside, until there are none.

    Rows inside the boundary have no weight, so this is the solution for all rows.
    """
    total_weight = nu * len(X)
    batch = int(1.5 * total_weight) + 50
    rim = np.argsort(-np.linalg.norm(X - mean_row(X), axis=1))[:batch]
    while True:
        squared = squared_distances(X[rim], X[rim])
        state = _libsvm(rbf(squared, scale, out=squared), total_weight / len(rim))
        support, others = rim[state["support"]], np.setdiff1d(np.arange(len(X)), rim, assume_unique=True)
        sums = np.zeros(len(others))
        for block in _blocks(len(support) if len(others) else 0):
            squared = squared_distances(X[support[block]], X[others])
            sums += state["weights"][block] @ rbf(squared, scale, out=squared)
        if not (sums < state["level"] - TOLERANCE).any():
            return {**state, "support": support, "scale": scale}
        rim = np.append(rim, others[np.argsort(sums)[:batch]])


class OCSVM(Boundary):
    """Schölkopf's one-class SVM with an RBF kernel and ν = `reject`, solved by LIBSVM.

    `width` multiplies the kernel family's σ. With `threshold="training"` it keeps its own boundary.
    """

    max_rows = 10_000

    def _solve(self, similarity: Array, X: Array) -> State:
        return _libsvm(similarity, self.reject)

    def _learn_all(self, models: Sequence[Expansion], X: Array) -> list[State]:
        if len(X) <= WHOLE_KERNEL_ROWS:
            return super()._learn_all(models, X)
        scales = self._scales(models, lambda conventions: width_in_blocks(X, conventions))
        return [solve_on_rim(X, scale, model.reject) for model, scale in zip(models, scales.tolist(), strict=True)]


class SVDD(OCSVM):
    """Tax and Duin's support vector data description, which is the same model as `OCSVM`.

    An RBF kernel puts every row on the unit sphere, where the smallest enclosing ball with C = 1 / (νN) and the
    hyperplane farthest from the origin cut off the same cap.
    """
