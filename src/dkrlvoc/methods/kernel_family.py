"""DKRLVOC and its three forerunners, as settings of one stack of layers."""

import math
from collections.abc import Sequence
from numbers import Integral
from typing import ClassVar

import numpy as np

from dkrlvoc.arrays import Array
from dkrlvoc.methods import nystrom, stack
from dkrlvoc.methods.kernels import CONVENTIONS
from dkrlvoc.methods.stack import Stack
from dkrlvoc.selection.calibration import TIE, with_ties
from dkrlvoc.selection.detector import Detector, Grid, Params, State, in_chunks, parameters, require

PENALTIES = [2.0**power for power in range(-5, 6)]
CLUSTER_COUNTS = list(range(1, 11))


class _KernelStack(Detector):
    conventions: str
    max_exact_rows: int

    count_params = ("n_clusters", "max_exact_rows")
    positive_params = ("C", "C_final", "graph_reg")

    def _stack(self) -> Stack:
        raise NotImplementedError

    def check_params(self) -> None:
        super().check_params()
        require("conventions", self.conventions, self.conventions in CONVENTIONS, "'equations' or 'released'")
        depth = getattr(self, "n_autoencoders", 0)
        require("n_autoencoders", depth, isinstance(depth, Integral) and int(depth) >= 0, "a whole number")

    def learn(self, X: Array) -> State:
        learn = stack.learn if len(X) <= self.max_exact_rows else stack.learn_approximately
        return learn(self._stack(), X)

    def anomaly(self, state: State, X: Array) -> Array:
        return stack.score(state, X)

    def training_scores(self, state: State, X: Array) -> Array:
        # Signed, since VOCKELM's threshold needs the mean output.
        return in_chunks(lambda rows: stack.residuals(state, rows), X)

    def training_threshold(self, scores: Array, reject: float) -> Array:
        if self.conventions == "equations":
            return super().training_threshold(np.abs(scores), reject)
        # The released code counts from the bottom, and accepts only what lies strictly below.
        rank = math.ceil(scores.shape[-1] * (1 - reject) - TIE)
        return with_ties(np.sort(np.abs(scores), axis=-1)[..., max(rank, 1) - 1], side=-1)

    def grid_scores(self, candidates: Sequence[Params], X: Array, X_new: Array) -> tuple[Array, Array]:
        if len(X) > self.max_exact_rows:
            return super().grid_scores(candidates, X, X_new)
        return stack.grid_scores([self.with_params(params)._stack() for params in candidates], X, X_new)

    def for_fewer_rows(self, share: float) -> Params:
        # C weighs a sum over the rows, so with fewer of them every output would shrink.
        return {name: value / share for name, value in vars(self).items() if name in ("C", "C_final")}

    def complexity(self) -> float:
        settings = self._stack()
        return settings.C * settings.C_final


@parameters
class OCKELM(_KernelStack):
    """One-class kernel extreme learning machine (Leng et al. 2015): the one-class layer alone. See `DKRLVOC`."""

    default_grid: ClassVar[Grid] = {"C": PENALTIES}

    C: float = 1.0
    reject: float = 0.1
    threshold: str = "calibrated"
    conventions: str = "equations"
    random_state: int | None = 0
    max_exact_rows: int = nystrom.MAX_EXACT_ROWS

    def _stack(self) -> Stack:
        return Stack(self.conventions, self.random_state, C_final=self.C)


@parameters
class VOCKELM(_KernelStack):
    """The one-class layer with minimum variance embedding (Mygdalis et al. 2016). See `DKRLVOC`."""

    default_grid: ClassVar[Grid] = {"C": PENALTIES, "n_clusters": CLUSTER_COUNTS}

    C: float = 1.0
    graph_reg: float = 1.0
    n_clusters: int = 1
    reject: float = 0.1
    threshold: str = "calibrated"
    conventions: str = "equations"
    random_state: int | None = 0
    max_exact_rows: int = nystrom.MAX_EXACT_ROWS

    def _stack(self) -> Stack:
        return Stack(self.conventions, self.random_state, self.C, n_clusters=self.n_clusters, graph_reg=self.graph_reg)

    def training_threshold(self, scores: Array, reject: float) -> Array:
        if self.conventions == "released":
            return super().training_threshold(scores, reject)
        # (21): accept (output - 1)² <= δ × the mean training output.
        return np.sqrt(reject * np.maximum(0, 1 + scores.mean(axis=-1)))


@parameters
class MLOCKELM(_KernelStack):
    """Kernel auto-encoders under the one-class layer (Dai et al. 2019): `DKRLVOC` without the variance embedding."""

    default_grid: ClassVar[Grid] = {"C": PENALTIES, "C_final": PENALTIES}

    n_autoencoders: int = 2
    C: float = 1.0
    C_final: float = 1.0
    reject: float = 0.1
    threshold: str = "calibrated"
    guard: bool = True
    conventions: str = "equations"
    random_state: int | None = 0
    max_exact_rows: int = nystrom.MAX_EXACT_ROWS

    def _stack(self) -> Stack:
        return Stack(self.conventions, self.random_state, self.C_final, self.n_autoencoders, C=self.C, guard=self.guard)


@parameters
class DKRLVOC(_KernelStack):
    """Minimum variance-embedded deep kernel regularised least squares one-class classifier (Gautam et al. 2020).

    It does not scale its input. The published model is `DKRLVOC(threshold="training", guard=False)`.

    Parameters
    ----------
    n_autoencoders : Kernel auto-encoders under the one-class layer. The first layer embeds the variance.
    C, C_final : How closely the auto-encoders and the one-class layer fit the training rows.
    graph_reg : The paper's λ, the ridge of the variance-embedded layer.
    n_clusters : The k-means clusters whose inner variance is minimised.
    reject : The share of targets to flag, the paper's δ. It can be changed after fitting.
    threshold : "calibrated" keeps to `reject` on new targets; "training" is the paper's rule, which does not.
    guard : Add a row's distance to the training rows to its score. Without it, very distant rows are accepted.
    conventions : "equations" follows the paper's text; "released" follows its authors' code and tables.
    random_state : Seeds k-means and the choice of landmarks.
    max_exact_rows : With more training rows than this, a Nyström approximation is used, with a warning.
    """

    default_grid: ClassVar[Grid] = {"C": PENALTIES, "C_final": PENALTIES, "n_clusters": CLUSTER_COUNTS}

    n_autoencoders: int = 2
    C: float = 1.0
    C_final: float = 1.0
    graph_reg: float = 1.0
    n_clusters: int = 1
    reject: float = 0.1
    threshold: str = "calibrated"
    guard: bool = True
    conventions: str = "equations"
    random_state: int | None = 0
    max_exact_rows: int = nystrom.MAX_EXACT_ROWS

    def _stack(self) -> Stack:
        return Stack(
            self.conventions,
            self.random_state,
            C_final=self.C_final,
            n_autoencoders=self.n_autoencoders,
            C=self.C,
            guard=self.guard,
            n_clusters=self.n_clusters,
            graph_reg=self.graph_reg,
        )
