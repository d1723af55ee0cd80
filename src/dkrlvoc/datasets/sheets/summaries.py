"""Rows that sum up a table's samples. Their numbers give them away in any language, and their names in some."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from dkrlvoc.datasets.sheets.numerals import is_numeral

_TOTALS = {"total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "mean", "average", "median"}
# These may be a name or a diagnosis, so they mark a summary only beside another.
_STATISTICS = {"sd", "std", "stdev", "se", "sem", "min", "max", "count", "n"}
_LONGEST_FOOTER = 12
_MOST_TRIED = 60
# A sample can be the least or the most typical in every column, so these prove less.
_RANKS = {"minimum": 0, "lower quartile": 25, "median": 50, "upper quartile": 75, "maximum": 100}


def summary_rows(names: Sequence[pd.Series], values: np.ndarray) -> dict[int, str]:
    """What each summary row holds, by position. `names` are the columns that could name it; `values` are numbers."""
    rows = len(values)
    odd = np.any([_unlike_the_rest(column) for column in names], axis=0)
    last = np.arange(rows) >= rows - _LONGEST_FOOTER
    tried = np.flatnonzero((odd | last) & np.isfinite(values).any(axis=1))[-_MOST_TRIED:].tolist()
    found = {row: word for row in tried if (word := _total_word(names, row, _TOTALS, bool(odd[row + 1 :].all())))}

    def by_values(row: int, chance: float, ranks: bool) -> str | None:
        samples = ~np.isin(np.arange(rows), [*found, row])
        above = samples & (np.arange(rows) < row)
        # A subtotal covers the rows since the last summary that has samples below it.
        start = max((other for other in found if above[other:].any()), default=0)
        bodies = {body.tobytes(): body for body in (above, above & (np.arange(rows) >= start), samples & ~odd)}
        matches = (_statistic(values[row], values[body], chance, ranks) for body in bodies.values())
        return next(filter(None, matches), None)

    for row in tried:
        if row not in found and (name := by_values(row, 1e-3 if odd[row] and last[row] else 1e-5, bool(odd[row]))):
            found[row] = name
    # Summaries come in runs. Beside one, a row needs little evidence: below it, an odd name is enough.
    for step in (1, -1):
        for row in tried[::step]:
            if row in found or row - step not in found:
                continue
            if name := _total_word(names, row, _STATISTICS) or by_values(row, 0.02, ranks=True):
                found[row] = name
            elif step == 1 and odd[row:].all():
                found[row] = "below another"
    return found


def _unlike_the_rest(cells: pd.Series) -> np.ndarray:
    """Cells that stand out in their column: a label that no other row has, or a word among numbered names."""
    if 3 * cells.nunique() <= len(cells):
        return (~cells.duplicated(keep=False) | ((cells == "") & _is_rare(cells))).to_numpy()
    forms = cells.str.contains(r"\d").astype(int) + cells.str.contains(r"[^\W\d_]") * 2 + cells.str.contains("%") * 4
    return _is_rare(forms).to_numpy()


def _is_rare(values: pd.Series) -> pd.Series:
    return values.map(values.value_counts()) <= min(_LONGEST_FOOTER, 0.4 * len(values))


def _total_word(names: Sequence[pd.Series], row: int, words: set[str], last: bool = True) -> str | None:
    column = next((column for column in names if column.iloc[row]), None)
    if column is None or is_numeral(cell := column.iloc[row]):
        return None
    word = re.sub(r" ?(\(.*\))? ?:?$", "", cell[:100]).casefold()
    # "Average" is a label, and no summary, if other rows have it too.
    return word if word in words and (column == cell).sum() == 1 and (last or word != "average") else None


@np.errstate(all="ignore")
def _statistic(row: np.ndarray, body: np.ndarray, chance: float, ranks: bool) -> str | None:
    """The statistic of `body` that `row` equals as far as it is rounded, if a sample would by less than `chance`."""
    shown = np.isfinite(row) & (np.isfinite(body).sum(axis=0) >= 3)
    if not shown.any():
        return None
    row, body = row[shown], body[:, shown]
    count, spread = np.isfinite(body).sum(axis=0), np.nanstd(body, axis=0, ddof=1)
    statistics = {
        "total": np.nansum(body, axis=0),
        "mean": np.nanmean(body, axis=0),
        "standard deviation": spread,
        "population standard deviation": np.nanstd(body, axis=0),
        "standard error": spread / np.sqrt(count),
        "variance": spread**2,
        "count": count,
    }
    if ranks and len(row) > 2:
        statistics |= zip(_RANKS, np.nanpercentile(body, list(_RANKS.values()), axis=0), strict=True)
    decimals = np.array([next((d for d in range(6) if round(value, d) == value), 6) for value in row.tolist()])
    rounding = 0.501 * 10.0**-decimals
    alike = np.abs(body - row) <= rounding
    extent = np.maximum(np.nanmax(body, axis=0), row) - np.minimum(np.nanmin(body, axis=0), row) + rounding
    odds = np.maximum(alike.sum(axis=0) / count, rounding / extent)
    # On a scale of a few steps, such as a questionnaire's, samples equal every statistic, and in all columns at once.
    odds[rounding > extent / 25] = 1
    for name, expected in statistics.items():
        equal = np.abs(row - expected) <= rounding
        if equal.mean() >= 0.75 and odds[equal].prod() < chance and not alike[:, equal].all(axis=1).any():
            return name
    return None
