"""Exact quantiles of a band, without sorting it.

A full sort was most of an image's time, and its speed differs tenfold between processors. A histogram shows which
few values can be the wanted ones, and only those are sorted.
"""

import numpy as np

from dkrlvoc.arrays import Array

_VALUES_A_BIN = 4
# Up to this many values, sorting them all is as quick.
_FEW = 3000


def even_shares(count: int) -> Array:
    """The middles of `count` equal slices of 0 to 1. The extremes are left out: they grow with an image's size."""
    return (np.arange(count) + 0.5) / count


def quantile_names(prefix: str, shares: Array) -> list[str]:
    return [f"{prefix}_q{100 * share:02.0f}" for share in shares]


def quantiles(values: Array, shares: Array) -> Array:
    """As `np.quantile`."""
    positions = shares * (values.size - 1)
    below, above = _at_ranks(values.ravel(order="K"), np.array([np.floor(positions), np.ceil(positions)], dtype=int))
    return below + (above - below) * (positions % 1)


def _at_ranks(values: Array, ranks: Array) -> Array:
    """`np.sort(values)[ranks]`."""
    if values.size <= _FEW:
        return np.sort(values)[ranks]
    lowest = values.min()
    # Rounding may move a value to the next bin, but never past a larger value, so the bins are in order.
    scale = values.size / _VALUES_A_BIN / max(values.max() - lowest, 1e-20)
    bins = np.multiply(values - lowest, scale, out=np.empty(values.size, dtype=np.intp), casting="unsafe")
    counts = np.bincount(bins)
    ends = counts.cumsum()
    wanted = ends.searchsorted(ranks, side="right")
    kept = np.zeros(len(counts), dtype=bool)
    kept[wanted] = True
    candidates = np.sort(values.compress(kept.take(bins)))
    distinct = np.flatnonzero(kept)
    dropped_before = ends[distinct] - counts[distinct].cumsum()
    return candidates[ranks - dropped_before[distinct.searchsorted(wanted)]]
