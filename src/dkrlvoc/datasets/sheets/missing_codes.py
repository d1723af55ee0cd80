"""Numbers such as -999 that stand for "missing", told from measurements by lying far outside their column."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

_NINES = [10**digits - 1 for digits in range(2, 10)]
_LARGE = [*_NINES, 99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99, 777, 888, 997, 998, 7777, 8888, 9997, 9998]
USUAL_CODES = np.array([*_LARGE, *(-code for code in _LARGE), 9, -1, -4, -7, -8, -9, -77, -88])


def in_doubt(values: np.ndarray, trained_on: Sequence[float] = ()) -> np.ndarray:
    """Which values may be codes. `trained_on` is the column's range in a model's data, as new cases may be few."""
    coded = np.isin(values, USUAL_CODES)
    rest = np.concatenate([values[np.isfinite(values) & ~coded], trained_on])
    if not coded.any() or not len(rest):
        return coded & (values <= -99)
    low, high = rest.min(), rest.max()
    gap = np.maximum(low - values, values - high)
    # A few values say little about how far their column reaches.
    reach = 0.5 if len(trained_on) else max(0.5, 4 / np.sqrt(len(rest)))
    far = gap > reach * ((high - low) or abs(high))
    if low >= 0:
        far |= (values <= -99) | ((values < 0) & (gap > (high - low) / 5))
    else:
        # Among other negative numbers, -9 is easily a long tail's end.
        far &= (np.abs(values) >= 10) | (gap > 3 * (high - low))
    # -1 is a real step on many scales. 9 is a code only beside answers such as 0 and 1, or 1 and 2.
    far &= (gap > 2) & ((values != 9) | ((low >= 0) & (high <= 2) & (low < high) & (rest % 1 == 0).all()))
    return coded & far


def describe_doubt(value: float, column: str) -> str:
    return f"{value:.10g} in column '{column}' looks like a code for a missing value"


def ranges(table: pd.DataFrame) -> dict[str, list[float]]:
    """The least and greatest value of each column, as `in_doubt` takes them."""
    ends = pd.DataFrame({"least": table.min(), "greatest": table.max()}).dropna()
    return dict(zip(ends.index, ends.to_numpy().tolist(), strict=True))
