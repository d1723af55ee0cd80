"""Numbers such as -999 that stand for "missing", told from measurements by lying far outside their column."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

_NINES = [10**digits - 1 for digits in range(2, 10)]
_LARGE = [*_NINES, 99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99, 777, 888, 997, 998, 7777, 8888, 9997, 9998]
USUAL_CODES = np.array([*_LARGE, *(-code for code in _LARGE), 9, -1, -4, -7, -8, -9, -77, -88])
# Databases number their reasons for a gap downwards from a usual code. Measurements hit these more often.
_BESIDE = [*(top - step for top in (*_NINES[:4], 88, 888, 8888) for step in range(5)), 77, 88.8, 888.8, 8888.8]
_RARER_CODES = np.setdiff1d([*_BESIDE, *(-code for code in _BESIDE), -32768, 32767, 65535], USUAL_CODES)


def in_doubt(values: np.ndarray, trained_on: Sequence[float] = ()) -> np.ndarray:
    """Which values may be codes. `trained_on` is the column's range in a model's data, as new cases may be few."""
    # One rarer code among the rest would stretch the column, and hide every other.
    coded = np.isin(values, USUAL_CODES) | _rarer_codes(values, trained_on)
    rest = np.concatenate([values[np.isfinite(values) & ~coded], trained_on])
    if not coded.any() or not len(rest):
        return coded & (values <= -99)
    low, high = rest.min(), rest.max()
    gap = np.maximum(low - values, values - high)
    # A few values say little about how far their column reaches.
    reach = 0.5 if len(trained_on) else max(0.5, 4 / np.sqrt(len(rest)))
    far = gap > reach * ((high - low) or abs(high))
    # Where values have decimals, a measurement is seldom exactly -1 or -9.
    continuous = np.mean(rest % 1 != 0) > 0.8
    if low >= 0:
        far |= (values <= -99) | ((values < 0) & (gap > (high - low) / 5))
    else:
        # Among other negative numbers, -9 is easily a long tail's end, unless it recurs among decimals.
        recurs = pd.Series(values).duplicated(keep=False).to_numpy()
        far &= (np.abs(values) >= 10) | (gap > np.where(continuous & recurs, 1, 3) * (high - low))
    # -1 is a real step on many scales. 9 is a code only beside answers such as 0 and 1, or 1 and 2.
    far &= (gap > 2) | (continuous & (gap > 2 * (high - low)))
    far &= (values != 9) | ((low >= 0) & (high <= 2) & (low < high) & (rest % 1 == 0).all())
    return coded & far


def _rarer_codes(values: np.ndarray, trained_on: Sequence[float]) -> np.ndarray:
    """They count only much farther out than a usual code, and beside enough other values."""
    rarer = np.isin(values, _RARER_CODES)
    rest = values[np.isfinite(values) & ~rarer & ~np.isin(values, USUAL_CODES)]
    if not rarer.any() or (len(rest) < 10 and not len(trained_on)):
        return np.zeros_like(rarer)
    rest = np.concatenate([rest, trained_on])
    gap = np.maximum(rest.min() - values, values - rest.max())
    far = gap > 1.5 * max(np.ptp(rest), np.abs(rest).max())
    # A lone 85 or 97 is more likely a very ill patient.
    in_company = (far & (rarer | np.isin(values, USUAL_CODES))).sum() > 1
    return rarer & far & (in_company | (np.abs(values) > 100))


def describe_doubt(value: float, column: str) -> str:
    return f"{value:.10g} in column '{column}' looks like a code for a missing value"


def ranges(table: pd.DataFrame) -> dict[str, list[float]]:
    """The least and greatest value of each column, as `in_doubt` takes them."""
    ends = pd.DataFrame({"least": table.min(), "greatest": table.max()}).dropna()
    return dict(zip(ends.index, ends.to_numpy().tolist(), strict=True))
