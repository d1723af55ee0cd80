"""Which way labelled outliers lie from the targets, as a score that is near 0 for targets and near 1 for outliers.

It is the weighted mean of two ridge regressions. The linear one is a shrunk linear discriminant, and needs few
patients. The kernel one can bend, and gains weight as patients allow.
"""

import numpy as np

from dkrlvoc.arrays import Array
from dkrlvoc.methods.kernels import squared_distances
from dkrlvoc.methods.ridge import kernel_ridge, linear_ridge
from dkrlvoc.selection.detector import State
from dkrlvoc.selection.folds import in_turns

SHRINKAGE = 0.7
KERNEL_PENALTY = 0.3
# The kernel has half of the weight when the smaller class has this many patients.
HALF_WEIGHT_PATIENTS = 20
# The kernel's cost is cubic, and one patient's rows are much alike. So it learns from a sample of ten for each
# patient, within these bounds.
ROWS_A_PATIENT, KERNEL_ROWS = 10, (300, 1000)


def _kernel(squared: Array, width: float) -> Array:
    return np.exp(-np.sqrt(squared / width))


def _feature_weights(targets: Array, outliers: Array) -> tuple[Array, Array]:
    """For the linear part, one over the spread within classes. For the kernel, how much the classes differ."""
    share = len(outliers) / (len(targets) + len(outliers))
    shift, spreads = outliers.mean(axis=0) - targets.mean(axis=0), (targets.std(axis=0), outliers.std(axis=0))
    within = (1 - share) * spreads[0] ** 2 + share * spreads[1] ** 2
    total = within + share * (1 - share) * shift**2
    total[total < 1e-16] = np.inf
    # A feature that parts the classes perfectly has no spread within them.
    return np.maximum(within, total / 100) ** -0.5, np.hypot(shift, spreads[1] - spreads[0]) / total


def learn_direction(z: Array, is_outlier: Array, patients: Array) -> tuple[State, Array]:
    """From z-scores: the fit, and the sorted scores of targets whose patient was left out of the regressions."""
    # The arcsinh keeps a few wild values from setting the direction.
    soft, y = np.arcsinh(z), is_outlier.astype(float)
    scale, relevance = _feature_weights(soft[~is_outlier], soft[is_outlier])
    linear, linear_left_out = linear_ridge(soft * scale, y, patients, SHRINKAGE)

    sample = in_turns(int(np.clip(ROWS_A_PATIENT * len(np.unique(patients)), *KERNEL_ROWS)), is_outlier, patients)
    rows, level = soft[sample] * relevance, y[sample].mean()
    squared = squared_distances(rows, rows)
    np.fill_diagonal(squared, 0)
    width = float(squared.mean()) or 1.0
    weights, bent_left_out = kernel_ridge(_kernel(squared, width), y[sample] - level, patients[sample], KERNEL_PENALTY)

    fewest = min(len(np.unique(patients[side])) for side in (is_outlier, ~is_outlier))
    share = fewest / (fewest + HALF_WEIGHT_PATIENTS)
    state = {
        "slopes": (1 - share) * scale * linear["slopes"],
        "intercept": (1 - share) * linear["intercept"] + share * level,
        "relevance": relevance,
        "rows": rows,
        "width": width,
        "weights": share * weights,
    }
    left_out = (1 - share) * linear_left_out[sample] + share * (bent_left_out + level)
    return state, np.sort(left_out[~is_outlier[sample]])


def direction_scores(state: State, z: Array) -> Array:
    soft = np.arcsinh(z)
    kernel = _kernel(squared_distances(soft * state["relevance"], state["rows"]), state["width"])
    return soft @ state["slopes"] + kernel @ state["weights"] + state["intercept"]
