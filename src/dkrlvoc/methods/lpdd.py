"""Linear programming data description."""

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

from dkrlvoc.arrays import Array
from dkrlvoc.errors import NotComputable
from dkrlvoc.methods.expansion import Boundary
from dkrlvoc.selection.detector import State


class LPDD(Boundary):
    """Pękalska's sparse hyperplane in the space of dissimilarities D = 2 / (1 + exp(-d² / w)) - 1.

    It minimises ρ + Σξ / (δN) where Dw ≤ ρ + ξ, Σw = 1, w ≥ 0 and ξ ≥ 0, with δ = `reject`. Since the weights sum
    to 1, that is solved on the similarities 1 - D, with the level 1 - ρ.
    """

    max_rows = 1_000

    def _log_similarity(self, squared: Array, scale: float) -> Array:
        return np.log(2) - np.logaddexp(0, squared / scale)

    def _solve(self, similarity: Array, X: Array) -> State:
        n = len(X)
        # The variables are the weights, the slacks and the level.
        cost = np.concatenate([np.zeros(n), np.full(n, 1 / (self.reject * n)), [-1]])
        matrix = np.block([[similarity, np.eye(n), -np.ones((n, 1))], [np.ones(n), np.zeros(n + 1)]])
        constraints = LinearConstraint(matrix, np.append(np.zeros(n), 1), np.append(np.full(n, np.inf), 1))
        result = milp(cost, constraints=constraints, bounds=Bounds(0, np.inf), options={"presolve": False})
        if not result.success:
            raise NotComputable(f"LPDD's linear programme was not solved: {result.message}")
        support = np.flatnonzero(result.x[:n] > 0)
        return {"support": support, "weights": result.x[support], "level": float(result.x[-1])}
