"""What is particular to ADNI's tables: their codes, their age at baseline, and UCSF's ratings."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from dkrlvoc.datasets.freesurfer import columns
from dkrlvoc.datasets.freesurfer.identity import is_adni, visit_key
from dkrlvoc.datasets.freesurfer.scan import BrainReason, Scan
from dkrlvoc.datasets.labels import clean_labels, fold
from dkrlvoc.datasets.sheets.sheet import Sheet

MISSING_CODES = (-1, -4)

_WORDS = {"dementia": "AD", "nl": "CN", "-1": None, "-4": None}
_CODES = {"1": "CN", "2": "MCI", "3": "AD"}
# The older DXSUM has a column for each phase of the study. DXCHANGE also says what the diagnosis was before.
_PHASE_CODES = {
    "DIAGNOSIS": {code: code for code in _CODES},
    "DXCURREN": {code: code for code in _CODES},
    "DXCHANGE": {"1": "1", "7": "1", "9": "1", "2": "2", "4": "2", "8": "2", "3": "3", "5": "3", "6": "3"},
}
_UNITS_IN_A_YEAR = {"Years_bl": 1, "Month_bl": 12, "Month": 12, "M": 12}

# The cross-sectional and the longitudinal tables, by the end of their names.
_TABLE_NAME = re.compile(r"UCSFFS([XL]\d*)", re.IGNORECASE)
_VERSIONS = {"X": "4.3", "X51": "5.1", "X6": "6.0", "X7": "7.x", "L": "4.x", "L51": "5.1"}
_RATED_BLOCKS = {
    **dict.fromkeys(["TEMPQC", "FRONTQC", "PARQC", "INSULAQC", "OCCQC"], "thickness"),
    **dict.fromkeys(["BGQC", "CWMQC", "VENTQC", "HIPPOQC", "LHIPQC", "RHIPQC"], "subcortical"),
}


def is_adni_sheet(sheet: Sheet, ids: list[str]) -> bool:
    return bool(sheet.find("PTID", "RID")) or any(map(is_adni, ids))


def diagnoses(sheet: Sheet, column: str, label_map: Mapping[str, Any]) -> pd.Series:
    """CN, MCI and AD, except where the user's own `label_map` renames a code or a word."""
    labels = clean_labels(sheet.answers(column), None)
    users, phase = {fold(old) for old in label_map}, column.upper()
    # Codes of the user's own that merely overlap ADNI's, such as 0 and 1, are not ADNI's.
    coded = phase in _PHASE_CODES and "0" not in labels.tolist()
    if phase == "DXCHANGE" and users & _PHASE_CODES[phase].keys():
        coded = False
    if coded:
        labels = labels.replace(_PHASE_CODES[phase])
        for name, codes in _PHASE_CODES.items():
            if other := sheet.find(name):
                filled = clean_labels(sheet.answers(other), None).map(codes)
                labels = labels.mask(labels.isin(["", "-1", "-4"]) & filled.notna(), filled)
    built_in = _WORDS | (_CODES if coded else {})
    return clean_labels(labels, {old: new for old, new in built_in.items() if old not in users})


def without_gaps(values: pd.Series) -> pd.Series:
    if not pd.api.types.is_numeric_dtype(values):
        return values.replace(list(map(str, MISSING_CODES)), "")
    return values.mask(values < 0) if values[values < 0].isin(MISSING_CODES).all() else values


def ages_at_visits(sheet: Sheet, column: str, ages: pd.Series) -> pd.Series:
    """ADNIMERGE's AGE is the age at baseline, repeated on each of a person's rows. Any other column is left alone."""
    people = sheet.find("PTID", "RID")
    if column != "AGE" or not people or (ages.groupby(sheet.text(people)).nunique() > 1).any():
        return ages
    months = [re.fullmatch(r"m(\d+)", visit_key(visit)) for visit in columns.first_filled(sheet, "VISCODE2", "VISCODE")]
    years = pd.Series([int(month[1]) / 12 if month else np.nan for month in months])
    for name, units in reversed(_UNITS_IN_A_YEAR.items()):
        if elapsed := sheet.find(name):
            since = pd.Series(sheet.values(elapsed)) / units
            years = since.where(since.between(0, 50), years)
    # A sheet with one row for each person and no clock has the age that its maker chose.
    if not sheet.find(*_UNITS_IN_A_YEAR) and sheet.text(people).is_unique:
        return ages
    return ages + years if years.notna().any() else ages


def read_ucsf_columns(sheet: Sheet, scans: list[Scan]) -> None:
    """Give each row's scan its FreeSurfer version, its field strength and the ratings of ADNI's visual check."""
    named = _TABLE_NAME.search(sheet.path.name)
    table_version = _VERSIONS.get(named[1].upper(), "") if named else ""
    overall = sheet.find("OVERALLQC")
    regional = {name: columns.cells(sheet, sheet.find(name)) for name in _RATED_BLOCKS if sheet.find(name)}
    versions, ratings = columns.first_filled(sheet, "FSVER", "FSVERSION"), columns.cells(sheet, overall)
    strengths = columns.first_filled(sheet, "FIELD_STRENGTH", "FLDSTRENG", "MagneticFieldStrength")
    statuses = columns.cells(sheet, sheet.find("STATUS") if overall or named or sheet.find("ST10CV") else None)

    for row, scan in enumerate(scans):
        if release := re.search(r"([4-9])(?:\.(\d))?", versions[row]):
            scan.version = f"{release[1]}.{release[2] or 'x'}"
        scan.version = scan.version or table_version
        if tesla := re.match(r"\d(?:[.,]\d+)?", strengths[row]):
            # A scanner of 3 T reports 2.89.
            scan.field_strength = f"{round(2 * float(tesla[0].replace(',', '.'))) / 2:g} T"
        scan.failed = {_RATED_BLOCKS[name]: name for name, cells in regional.items() if fold(cells[row]) == "fail"}
        if fold(ratings[row]) == "partial":
            scan.warn(BrainReason.VISUAL_CHECK, "OVERALLQC is Partial: some regions failed ADNI's visual check")
        elif fold(ratings[row]) not in ("", "pass"):
            scan.exclude(BrainReason.VISUAL_CHECK, f"OVERALLQC is {ratings[row]}")
        elif fold(statuses[row]) == "partial":
            scan.warn(BrainReason.NOT_CHECKED, "STATUS is partial: ADNI has not checked this segmentation")
