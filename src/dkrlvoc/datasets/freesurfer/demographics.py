"""Age, sex and site: the covariates that brains are adjusted for unless the config names others."""

import re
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
_BIRTH_COLUMNS = ("PTDOB", "PTDOBYY", "date_of_birth", "birth_date", "dob", "birth_year", "year_of_birth")
_BORN = "default year of birth"


def stored_as(name: str) -> str:
    """Its key among a scan's covariates. `where` may read the same column as it was typed, under the plain name."""
    return f"default {name}"


def offered_by(sheet: Sheet) -> set[str]:
    """Those that the sheet has a column for, whatever it holds."""
    spellings = (fold(column).replace(" ", "_") for column in sheet.columns)
    return {_SPELLINGS[spelling] for spelling in spellings if spelling in _SPELLINGS}


def read(sheet: Sheet, names: Collection[str], label: str | None, of_adni: bool) -> dict[str, pd.Series]:
    """Those that the sheet has. Nobody asked for them, so what cannot be read is missing, and no error."""
    found = {}
    for name in _COLUMNS.keys() & names:
        with suppress(InputError):
            if (column := sheet.find(*_COLUMNS[name])) and column != label:
                read_column = _ages if name == "age" else _levels
                found[stored_as(name)] = read_column(sheet, column, of_adni)
    if "age" in names and (column := sheet.find(*_BIRTH_COLUMNS)):
        found[_BORN] = pd.Series(map(_year_of_birth, columns.cells(sheet, column)), dtype=float)
    return found


def _year_of_birth(cell: str) -> float:
    """With its fraction. ADNI gives 1931 or 02/1931. Where the month is in doubt, the middle of the year does."""
    if not (year := re.search(r"(?<!\d)(19|20)\d\d(?!\d)", cell)):
        return np.nan
    month = re.fullmatch(r"(\d\d?)/\d{4}|\d{4}-(\d\d)-\d\d", cell)
    return int(year[0]) + ((int(month[1] or month[2]) - 0.5) / 12 if month else 0.5)


def add_ages_from_births(scans: list[Scan]) -> None:
    for scan in scans:
        if scan.day and isinstance(born := scan.covariates.get(_BORN), float):
            age = scan.day.year + scan.day.timetuple().tm_yday / 365.25 - born
            if 0 < age <= _OLDEST:
                scan.covariates.setdefault(stored_as("age"), age)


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


def given_for_most(scans: list[Scan], offered: Collection[str]) -> tuple[list[str], list[str]]:
    """Those that at least half of the scans have, and notes on the other `offered` ones."""
    counts = {name: sum(stored_as(name) in scan.covariates for scan in scans) for name in USUAL}
    kept = [name for name in USUAL if 2 * counts[name] >= len(scans)]
    notes = [
        f"No adjustment is made for {name}: it could be read for only {counts[name]} of {len(scans)} scans."
        for name in USUAL
        if name not in kept and (counts[name] or name in offered)
    ]
    return kept, notes
