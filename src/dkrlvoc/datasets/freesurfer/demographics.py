"""Age, sex and site: the covariates that brains are adjusted for unless the config names others."""

from collections.abc import Collection
from contextlib import suppress

import numpy as np
import pandas as pd

from dkrlvoc.datasets.covariates import read_covariates
from dkrlvoc.datasets.freesurfer import adni, columns
from dkrlvoc.datasets.freesurfer.identity import person_in
from dkrlvoc.datasets.freesurfer.scan import Scan
from dkrlvoc.datasets.labels import fold
from dkrlvoc.datasets.sheets.sheet import Sheet
from dkrlvoc.errors import InputError

_COLUMNS = {
    "age": columns.AGE_COLUMNS,
    "sex": ("sex", "gender", "PTGENDER", "PTSEX", "M/F"),
    "site": ("site", "site_id", "SITEID", "site_name", "centre", "center", "scanner"),
}
USUAL = tuple(_COLUMNS)
_SPELLINGS = {fold(column).replace(" ", "_"): name for name, usual in _COLUMNS.items() for column in usual}
# The FreeSurfer version and the field strength, for a cohort that mixes them. They shift values as a site does.
PROCESSING = "processing"

_SEXES = {"m": "M", "male": "M", "man": "M", "f": "F", "female": "F", "woman": "F"}
_ADNI_SEXES = {"1": "M", "2": "F"}
_OLDEST = 120


def stored_as(name: str) -> str:
    """Its key among a scan's covariates. `where` may read the same column as it was typed, under the plain name."""
    return f"default {name}"


def any_in(sheet: Sheet) -> bool:
    return any(fold(column).replace(" ", "_") in _SPELLINGS for column in sheet.columns)


def read(sheet: Sheet, names: Collection[str], label: str | None, of_adni: bool) -> dict[str, pd.Series]:
    """Those that the sheet has. Nobody asked for them, so what cannot be read is missing, and no error."""
    found = {}
    for name in _COLUMNS.keys() & names:
        with suppress(InputError):
            if (column := sheet.find(*_COLUMNS[name])) and column != label:
                read_column = _ages if name == "age" else _levels
                found[stored_as(name)] = read_column(sheet, column, of_adni)
    return found


def _ages(sheet: Sheet, column: str, of_adni: bool) -> pd.Series:
    ages = pd.Series(sheet.values(column))
    # A column with many values beyond any age in years is in months or days.
    in_years = (ages[np.isfinite(ages) & (ages < 900)] > _OLDEST).mean() < 0.1
    ages = ages.where((ages > 0) & (ages <= _OLDEST) & in_years)
    return adni.ages_at_visits(sheet, column, ages) if of_adni else ages


def _levels(sheet: Sheet, column: str, of_adni: bool) -> pd.Series:
    if column == "SITEID" and (people := sheet.find("PTID")):
        # ADNIMERGE's SITE is the start of a person's ID, but the other tables number their sites anew in each phase.
        return sheet.text(people).map(lambda name: person_in(name)[:3].lstrip("0"))
    levels = read_covariates(sheet, {column: "text"})[column]
    levels = levels.mask(levels.str.fullmatch(r"-\d+"), "")
    if _SPELLINGS[fold(column).replace(" ", "_")] == "site":
        return levels.str.replace(r"^0+(?=\d+$)", "", regex=True)
    sexes = _SEXES | (_ADNI_SEXES if of_adni and column.upper() == "PTGENDER" else {})
    return levels.map(lambda level: sexes.get(fold(level), level))


def table(scans: list[Scan], names: Collection[str]) -> pd.DataFrame:
    """A row for each scan, with NaN or "" where a covariate is not known."""
    found = {}
    for name in names:
        if name == PROCESSING:
            cells: list[float | str | None] = [
                ", ".join(filter(None, [scan.version, scan.field_strength])) for scan in scans
            ]
        else:
            cells = [scan.covariates.get(stored_as(name), None if name == "age" else "") for scan in scans]
        found[name] = pd.Series(cells, dtype=float if name == "age" else str)
    return pd.DataFrame(found, index=range(len(scans)))


def given_for_most(scans: list[Scan]) -> tuple[list[str], list[str]]:
    """Those that at least half of the scans have, and notes on those that fewer have."""
    counts = {name: sum(stored_as(name) in scan.covariates for scan in scans) for name in USUAL}
    kept = [name for name in USUAL if 2 * counts[name] >= len(scans)]
    notes = [
        f"No adjustment is made for {name}, which is known for only {counts[name]} of {len(scans)} scans."
        for name in USUAL
        if name not in kept and (counts[name] or any(stored_as(name) in scan.unsettled for scan in scans))
    ]
    return kept, notes
