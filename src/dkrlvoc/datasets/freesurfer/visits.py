"""The order of each patient's scans in time."""

import re
from collections.abc import Callable
from typing import Any

import pandas as pd

from dkrlvoc.datasets.freesurfer.columns import is_age
from dkrlvoc.datasets.freesurfer.identity import id_key, person_in, visit_key
from dkrlvoc.datasets.freesurfer.scan import Scan
from dkrlvoc.lists import group_by

_FIRST, _LATER = ("m0", "pre", "test"), ("post", "fu", "followup", "follow-up", "retest", "rescan")


def visit_table(scans: list[Scan], families: bool) -> pd.DataFrame:
    """Each scan's `visit`, from "1" within its patient or empty if the order is not known, and its `visit_name`.

    With `families`, one patient's scans may be of several people, whose ages are no order.
    """
    clocks: list[Callable[[list[Scan]], list[Any]]] = [_days, _visit_numbers] + ([] if families else [_ages])
    numbers: dict[Scan, str] = {}
    for own in group_by(scans, lambda scan: scan.patient).values():
        if len({id_key(person) for scan in own if (person := person_in(scan.person))}) > 1:
            continue
        for times in (clock(own) for clock in clocks):
            if None not in times and (len(set(times)) > 1 or len(own) == 1):
                order = sorted(set(times))
                numbers |= {scan: str(order.index(time) + 1) for scan, time in zip(own, times, strict=True)}
                break
    rows = [(numbers.get(scan, ""), scan.day.isoformat() if scan.day else scan.visit) for scan in scans]
    return pd.DataFrame(rows, columns=["visit", "visit_name"], dtype=str)


def _days(scans: list[Scan]) -> list[Any]:
    return [scan.day for scan in scans]


def _ages(scans: list[Scan]) -> list[Any]:
    return [next((age for name, age in scan.covariates.items() if is_age(name)), None) for scan in scans]


def _visit_numbers(scans: list[Scan]) -> list[Any]:
    """Codes such as bl, m06 and m12, or tp1 and tp2. Those in different units, such as m06 and y1, have no order."""
    times: list[tuple[bool, float] | None] = []
    units = set()
    for scan in scans:
        key = visit_key(scan.visit)
        of_adni4, code = key.startswith("4_"), key.removeprefix("4_")
        if code in _FIRST or (of_adni4 and code == "init"):
            times.append((of_adni4, -1))
        elif numbered := re.fullmatch(r"([a-z]*)[-_ ]?(\d+(?:\.\d+)?)([a-z]*)", code):
            times.append((of_adni4, float(numbered[2])))
            units.add((of_adni4, numbered[1], numbered[3]))
        else:
            times.append((of_adni4, 0) if code in _LATER else None)
            units.add((of_adni4, code, ""))
    return times if len(units) == len({unit[0] for unit in units}) else [None]
