"""New cases whose numbers seem to be in other units than a model's training data."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from dkrlvoc.datasets.table.rows import RowReason, TableRow

# Units differ by a factor of ten or more, and the training range itself takes up some of that.
FAR = 4
FEWEST_IN_A_BATCH = 5


def doubt_units(rows: Sequence[TableRow], values: pd.DataFrame, ranges: Mapping[str, Sequence[float]]) -> None:
    """Disease can move one measurement tenfold, but hardly most of a row's, or one in every row of a batch."""
    names = [name for name in values if name in ranges and ranges[name][0] < ranges[name][1]]
    if not names:
        return
    (low, high), cells = np.array([ranges[name] for name in names]).T, values[names].to_numpy()
    known = np.isfinite(cells)
    larger = known & (np.abs(cells) > FAR * np.maximum(np.abs(low), np.abs(high)))
    smaller = (cells > 0) & (cells < low / FAR)
    # Where the range takes in zero, values that are too small still lie inside it, but hardly vary.
    shrunk = (values[names].nunique() >= FEWEST_IN_A_BATCH) & (values[names].abs().max() < (high - low) / 100)
    smaller |= known & shrunk.to_numpy()
    for far, word in ((larger, "larger"), (smaller, "smaller")):
        in_every_row = far.sum(axis=0) >= np.maximum(FEWEST_IN_A_BATCH, 0.9 * known.sum(axis=0))
        in_most_columns = far.sum(axis=1) >= np.maximum(2, known.sum(axis=1) / 2)
        doubted = far & (in_every_row | in_most_columns[:, None])
        for position in np.flatnonzero(doubted.any(axis=1)).tolist():
            name, others = names[doubted[position].argmax()], doubted[position].sum() - 1
            which = f"{name} and {others} more are" if others else f"{name} is"
            rows[position].doubt(RowReason.OTHER_UNITS, f"{which} many times {word} than in training: check the units")
