"""The scores that an Ensemble can be made of. Each has a closed form for leaving one training row out.

A member is named `score:space:width:C`, `neighbours:space`, `whitened:space` or `deviation:share[:reverse]`.
"""

import re
from collections.abc import Sequence
from itertools import product

import numpy as np
from scipy.spatial.distance import cdist, pdist, squareform

from dkrlvoc.arrays import Array
from dkrlvoc.methods import nystrom
from dkrlvoc.methods.deviation import deviations, learn_deviations, worst_deviations
from dkrlvoc.methods.kernels import kernel_width, rbf, squared_distances, squared_distances_within
from dkrlvoc.methods.layers import quadratic_forms, symmetric_inverse
from dkrlvoc.methods.ridge import learn_whitening, whitened_distances
from dkrlvoc.selection.detector import State
from dkrlvoc.selection.scaling import mean_and_spread

# zscore: Euclidean on z-scores. soft: the same on their arcsinh, which tames heavy tails.
# manhattan: city-block on z-scores, with a Laplacian kernel, so that no one feature dominates.
SPACES = ("zscore", "soft", "manhattan")
KERNEL_SCORES = ("variance", "reconstruction", "residual")
WHITENED = {"whitened:soft": "soft", "whitened:zscore": "zscore"}
NEIGHBOURS = 5
# Under the approximation, one row in twenty, up to this many, gives the members' reference scores.
REFERENCE_ROWS = 2000

_NUMBER, _SPACE = r"(?![0.]+(:|$))\d+(\.\d+)?", f"({'|'.join(SPACES)})"
NAME = re.compile(
    rf"({'|'.join(KERNEL_SCORES)}):{_SPACE}:{_NUMBER}:{_NUMBER}|neighbours:{_SPACE}|deviation:{_NUMBER}(:reverse)?"
    "|whitened:(zscore|soft)"
)


def library(directed: bool) -> list[str]:
    """The members that the search chooses among. Ties go to the first."""
    sides = ("", ":reverse") if directed else ("",)
    shares = (0.1, 0.05, 0.075, 0.125, 0.15) if directed else (0.1,)
    return [
        *(f"deviation:{share}{side}" for side, share in product(sides, shares)),
        *(f"neighbours:{space}" for space in SPACES),
        *(":".join(parts) for parts in product(KERNEL_SCORES, SPACES, ("1", "0.5", "2"), ("1", "10", "100"))),
        *WHITENED,
    ]


def with_C_times(factor: float, member: str) -> str:
    """C weighs a sum over the rows, so it must change with their number."""

    def scaled(match: re.Match[str]) -> str:
        return match[1] + np.format_float_positional(float(match[2]) * factor, 3, fractional=False, trim="-")

    return re.sub(r"^(\w+:\w+:[\d.]+:)([\d.]+)", scaled, member)


def _in_space(z: Array, space: str) -> Array:
    return np.arcsinh(z) if space == "soft" else z


def _separations(A: Array, B: Array, space: str) -> Array:
    """What the kernel's exponent is proportional to."""
    return cdist(A, B, "cityblock") if space == "manhattan" else squared_distances(A, B)


def _separations_within(rows: Array, space: str) -> Array:
    return squareform(pdist(rows, "cityblock")) if space == "manhattan" else squared_distances_within(rows, len(rows))


def _neighbour_distance(separations: Array, space: str, count: int, skip: int = 0) -> Array:
    nearest = np.sort(np.partition(separations, skip + count - 1, axis=1)[:, : skip + count], axis=1)[:, skip:]
    return (nearest if space == "manhattan" else np.sqrt(nearest)).mean(axis=1)


def _plan(members: Sequence[str]) -> dict[str, dict[str, set[str]]]:
    """The scores wanted, by space and kernel, so that members share their distances and their inverses."""
    plan: dict[str, dict[str, set[str]]] = {}
    for score, space, *kernel in (member.split(":") for member in members):
        if score not in ("deviation", "whitened"):
            plan.setdefault(space, {}).setdefault(":".join(kernel), set()).add(score)
    return plan


def _width(separations: Array, space: str, factor: float) -> float:
    if space == "manhattan":
        return factor * (float(separations.mean()) or 1.0)
    return factor**2 * kernel_width(separations)


def _exact_machine(
    rows: Array, separations: Array, width: float, C: float, wanted: set[str]
) -> tuple[State, dict[str, Array]]:
    inverse = symmetric_inverse(rbf(separations, width), C)
    diagonal = inverse.diagonal()
    machine: State = {"width": width, "residual": inverse.sum(axis=1)}
    left_out = {"variance": 1 / diagonal - 1 / C, "residual": np.abs(machine["residual"]) / diagonal}
    if "variance" in wanted:
        machine["variance"] = inverse
    if "reconstruction" in wanted:
        machine["reconstruction"] = inverse @ rows
        left_out["reconstruction"] = np.linalg.norm(machine["reconstruction"], axis=1) / diagonal
    return machine, left_out


def _approximate_machine(rows: Array, pool: Array, separations: Array, space: str, width: float, C: float) -> State:
    pool_kernel = rbf(separations, width)
    chosen = nystrom.choose_landmarks(pool_kernel, len(rows))
    K, landmarks = pool_kernel[np.ix_(chosen, chosen)], pool[chosen]
    targets = np.column_stack([np.ones(len(rows)), rows])
    gram, moments = nystrom.normal_equations(
        rows, targets, lambda part: rbf(_separations(part, landmarks, space), width)
    )
    weights = nystrom.solve(gram, K, moments, 1 / C)
    # The share of the variance that the landmarks explain, less what remains uncertain about their weights.
    explained = symmetric_inverse(K, 1e8) - nystrom.solve(gram, K, np.eye(len(K)), 1 / C) / C
    return {
        "width": width,
        "centres": chosen,
        "residual": weights[:, 0],
        "reconstruction": weights[:, 1:],
        "variance": explained,
    }


def learn_members(members: Sequence[str], X: Array, signs: Array, exact: bool, seed: int | None) -> tuple[State, Array]:
    """The fitted members, and a row for each with its scores of training rows that were left out."""
    mean, spread = mean_and_spread(X)
    state: State = {"members": list(members), "mean": mean, "spread": spread, "machines": {}}
    if any(member.startswith("deviation") for member in members):
        state["deviation"] = learn_deviations(X, signs)
    # The approximation has no closed form for leaving a row out, so it sets some rows aside.
    order = np.arange(len(X)) if exact else np.random.default_rng(seed).permutation(len(X))
    aside, kept = np.split(order, [0 if exact else min(REFERENCE_ROWS, -(-len(X) // 20))])
    z = (X[kept] - mean) / spread
    state["rows"] = z if exact else z[: nystrom.SAMPLE_ROWS].copy()
    state["n_neighbours"] = max(1, min(NEIGHBOURS, len(z) - 1))
    left_out = _deviation_scores(state, X) if exact else {}
    for member in filter(WHITENED.get, members):
        state[member], left_out[member] = learn_whitening(_in_space(z, WHITENED[member]), np.arange(len(z)))
    for space, kernels in _plan(members).items():
        rows = _in_space(z, space)
        pool = rows if exact else rows[: nystrom.POOL_ROWS]
        separations = _separations_within(pool, space)
        for kernel, wanted in kernels.items():
            if not kernel:
                left_out[f"neighbours:{space}"] = _neighbour_distance(
                    separations, space, state["n_neighbours"], len(pool) > 1
                )
                continue
            factor, C = map(float, kernel.split(":"))
            width = _width(separations, space, factor)
            if exact:
                machine, scores = _exact_machine(rows, separations, width, C, wanted)
                left_out |= {f"{score}:{space}:{kernel}": values for score, values in scores.items()}
            else:
                machine = _approximate_machine(rows, pool, separations, space, width, C)
            state["machines"][f"{space}:{kernel}"] = machine
    return state, np.array([left_out[member] for member in members]) if exact else score_members(state, X[aside])


def _deviation_scores(state: State, X: Array) -> dict[str, Array]:
    if "deviation" not in state:
        return {}
    z, signs, scores = deviations(state["deviation"], X), state["deviation"]["signs"], {}
    for member in state["members"]:
        score, share, *reverse = member.split(":")
        if score == "deviation":
            scores[member] = worst_deviations(z, -signs if reverse else signs, float(share))
    return scores


def score_members(state: State, X: Array) -> Array:
    """A row for each member."""
    z = (X - state["mean"]) / state["spread"]
    scores = _deviation_scores(state, X)
    for member in filter(WHITENED.get, state["members"]):
        scores[member] = whitened_distances(state[member], _in_space(z, WHITENED[member]))
    for space, kernels in _plan(state["members"]).items():
        rows = _in_space(z, space)
        separations = _separations(rows, _in_space(state["rows"], space), space)
        for kernel, wanted in kernels.items():
            if not kernel:
                scores[f"neighbours:{space}"] = _neighbour_distance(separations, space, state["n_neighbours"])
                continue
            machine = state["machines"][f"{space}:{kernel}"]
            k = rbf(separations[:, machine["centres"]] if "centres" in machine else separations, machine["width"])
            for score in wanted:
                scores[f"{score}:{space}:{kernel}"] = _kernel_score(score, k, machine, rows)
    return np.array([scores[member] for member in state["members"]])


def _kernel_score(score: str, k: Array, machine: State, rows: Array) -> Array:
    # The approximation's matrix is nearly singular, and so symmetric only roughly.
    if score == "variance" and "centres" not in machine:
        return 1 - quadratic_forms(k, machine[score])
    output = k @ machine[score]
    if score == "variance":
        return 1 - np.einsum("ij,ij->i", output, k)
    return np.abs(output - 1) if score == "residual" else np.linalg.norm(output - rows, axis=1)
