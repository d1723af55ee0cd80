"""The order of a patient's rows in time, where a table of new cases gives it."""

import re

import pandas as pd

from dkrlvoc.datasets.join import VISIT_COLUMNS
from dkrlvoc.datasets.labels import plain
from dkrlvoc.datasets.sheets.sheet import Sheet

_DATE_COLUMNS = ("date", "visit_date", "exam_date", "EXAMDATE")
_BASELINE = ("bl", "baseline")


def visit_names(table: Sheet, named: str | None, id_column: str | None) -> list[str]:
    """A column `visit` that is the rows' ID says nothing about time."""
    found = filter(None, map(table.find, (named, *VISIT_COLUMNS, *_DATE_COLUMNS)))
    column = next((column for column in found if column != id_column), None)
    return table.text(column).tolist() if column else [""] * len(table)


def with_visits(samples: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """With each row's `visit_name`, and its place among its patient's as `visit`: "" unless all of them have one."""
    samples = samples.assign(visit="", visit_name=names)
    dated = samples[samples["group"].duplicated(keep=False) & (samples["visit_name"] != "")]
    sizes = samples["group"].value_counts()
    for patient, own in dated.groupby("group")["visit_name"]:
        if len(own) == sizes[patient] and (times := _times(own.map(plain).tolist())) and len(set(times)) > 1:
            samples.loc[own.index, "visit"] = [str(sorted(set(times)).index(time) + 1) for time in times]
    return samples


def _times(names: list[str]) -> list[float]:
    """From dates with the year first, or one word with a number, as in m06 and m12. Empty for any other names."""
    if all(re.match(r"\d{4}-\d\d-\d\d", name) for name in names):
        return [float(name[:10].replace("-", "")) for name in names]
    later = {name: re.fullmatch(r"(\D*)(\d+(?:\.\d+)?)(\D*)", name) for name in names if name not in _BASELINE}
    numbered = {name: match for name, match in later.items() if match}
    if len(numbered) < len(later) or len({(match[1], match[3]) for match in numbered.values()}) > 1:
        return []
    return [float(numbered[name][2]) if name in numbered else -1.0 for name in names]
