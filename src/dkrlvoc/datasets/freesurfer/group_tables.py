"""Tables with a row for each scan, as FreeSurfer, SynthSeg, Clinica, ENIGMA, OASIS and ADNI write them."""

import math
import re
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np

from dkrlvoc.datasets.freesurfer import adni, clinica, columns
from dkrlvoc.datasets.freesurfer.identity import id_key, identify, is_oasis, roster_key, visit_key
from dkrlvoc.datasets.freesurfer.kind import FreeSurfer
from dkrlvoc.datasets.freesurfer.regions import TIV, add_totals, measure_named
from dkrlvoc.datasets.freesurfer.runs import CLINICA_FILE, Place
from dkrlvoc.datasets.freesurfer.scan import BrainReason, Scan
from dkrlvoc.datasets.freesurfer.table_columns import corner, id_column_of, measure_columns
from dkrlvoc.datasets.join import skipped_lines
from dkrlvoc.datasets.keys import SheetKeys
from dkrlvoc.datasets.reasons import Reason
from dkrlvoc.datasets.samples import Sample
from dkrlvoc.datasets.sheets.missing_codes import USUAL_CODES
from dkrlvoc.datasets.sheets.sheet import Sheet, read_sheet
from dkrlvoc.errors import InputError

# ENIGMA's sheets, and spreadsheets, round an intracranial volume to three digits.
_TOLERANCE = 0.006
_SEGMENTED_TIV = ("sTIV", "SegmentedTotalIntraCranialVol")
_SYNTHSEG_TIV = {"total intracranial", "total_intracranial", "total.intracranial", "Total Intracranial"}

# What joins the rows of different tables: the subject, the visit and the image.
Key = tuple[str, str, str]


def read_tables(files: list[Place], source: FreeSurfer) -> tuple[list[Scan], list[Sheet], list[Sample]]:
    """The scans in all the tables, the tables that gave any, and QC entries for other files and rows."""
    of_clinica = [file for file in files if CLINICA_FILE.fullmatch(file.path.name)]
    places, spare = _tables_among([file for file in files if not CLINICA_FILE.fullmatch(file.path.name)], source)
    rows = [_clinica_row(file.path) for file in of_clinica]
    for sheet in sorted(places, key=lambda sheet: not corner(sheet)["measure"]):
        spare += skipped_lines(sheet)
        rows += _rows(sheet, places[sheet], source, joined=len(places) > 1 or bool(source.labels))

    scans: dict[Key, Scan] = {}
    versions = Counter(row.version for _, row in rows)
    for key, row in rows:
        if not key[0]:
            spare.append(row)
        elif (first := scans.setdefault(key, row)) is row:
            continue
        elif first.version and row.version and first.version != row.version:
            # ADNI has processed many scans with several versions, whose values must not be mixed.
            other, scans[key] = sorted([first, row], key=lambda scan: (versions[scan.version], scan.version))
            text = f"the same scan with FreeSurfer {other.version}; that with {scans[key].version} is used"
            spare.append(Sample(other.name, other.source).set_aside(BrainReason.SUPERSEDED, text))
        else:
            path, line = row.lines[0]
            if any(path == earlier for earlier, _ in first.lines):
                spare.append(Sample(f"{row.name} (line {line})", row.source).set_aside(Reason.REPEATED_ROW))
            _merge(first, row)
    for scan in scans.values():
        add_totals(scan.measures)
    return list(scans.values()), list(places), spare


def _tables_among(files: list[Place], source: FreeSurfer) -> tuple[dict[Sheet, Place], list[Sample]]:
    tables, spare = {}, []
    for file in files:
        try:
            sheet = _read(file.path, source)
            problem = _why_not(sheet, file.is_named)
        except InputError as error:
            if file.is_named and file.path.suffix == ".stats" and file.path.parent.name == "stats":
                raise InputError(f"{file.path} is one file of a run. Give its folder, the one above stats/.") from error
            # Other files may lie beside the tables, but a broken table must not pass for one of those.
            if file.is_named or _starts_like_a_table(file.path):
                raise
            problem = f"not a group table ({error})"
        if not problem:
            tables[sheet] = file
        elif file.is_named:
            raise InputError(f"{file.path} {problem}. Take it out of `path`, or write it again.")
        else:
            spare.append(Sample(file.parts[-1], str(file.path)).set_aside(BrainReason.NO_BRAIN, problem))

    # Both atlases use the same column names. As in a run, Desikan's comes first.
    dkt = [sheet for sheet in tables if "dkt" in corner(sheet)["atlas"]]
    if any(corner(sheet)["atlas"] for sheet in tables if sheet not in dkt):
        why = BrainReason.OTHER_ATLAS, "of the DKT atlas; Desikan's is used"
        spare += [Sample(sheet.path.name, str(sheet.path)).set_aside(*why) for sheet in dkt]
        tables = {sheet: place for sheet, place in tables.items() if sheet not in dkt}
    return tables, spare


def _read(path: Path, source: FreeSurfer) -> Sheet:
    """The sheet-reading keys are the label sheet's. With one, a table takes them only if it cannot do without."""
    if source.labels and path.resolve() not in map(Path.resolve, source.tables()):
        with suppress(InputError):
            return read_sheet(path, SheetKeys(missing_values=source.missing_values))
    return read_sheet(path, source)


def _starts_like_a_table(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(2000).decode("latin-1").replace("\0", "")
    return not start.startswith("#") and any(measure_named(word) for word in re.split(r"[\s,;]+", start))


def _why_not(sheet: Sheet, named: bool) -> str:
    first = corner(sheet)
    if first["measure"] not in ("", "thickness" if first["side"] else "volume"):
        return f"holds '{first['column']}', not the volumes of aseg or wmparc or the thicknesses of aparc"
    measures = set(measure_columns(sheet).values())
    if measures - {TIV} or (measures and named):
        return ""
    if sum(bool(measure_named(cell)) for cell in sheet.text(sheet.columns[0])) > 2:
        raise InputError(
            f"{sheet.path} has a row for each region, where a group table has a row for each scan. Turn it round; "
            "with asegstats2table or aparcstats2table, leave out --transpose."
        )
    return "is not a group table: no column is a volume or a thickness under a name that dkrlvoc knows"


def _rows(sheet: Sheet, place: Place, source: FreeSurfer, joined: bool) -> list[tuple[Key, Scan]]:
    id_column = id_column_of(sheet, source, joined)
    ids = columns.cells(sheet, id_column)
    named_visits = [source.visit] if sheet.find(source.visit or "") else columns.VISIT_COLUMNS
    visits = columns.first_filled(sheet, *filter(None, named_visits))
    images = columns.image_numbers(sheet)
    days = columns.read_dates(sheet, sheet.find(source.date or "", *columns.DATE_COLUMNS))
    measures = measure_columns(sheet)
    # Among fewer rows a true volume of 888 mm³ would often stand out.
    if len(sheet) >= 10:
        sheet.refuse_codes(measures, known=USUAL_CODES[USUAL_CODES < 0].tolist())
    values = np.column_stack([sheet.numbers(column) for column in measures]).tolist()
    stiv_column = sheet.find(*_SEGMENTED_TIV)
    has_stiv = sheet.values(stiv_column) > 0 if stiv_column else np.zeros(len(sheet), dtype=bool)

    rows = []
    for row, line in enumerate(sheet.lines):
        name, day = ids[row].rstrip("/"), days[row]
        # OASIS names the visit in the scan's name. Its column `Session` is a number of the archive.
        visit = "" if is_oasis(name, with_visit=True) else visits[row]
        when = visit or (day.isoformat() if day else "")
        sample = "_".join(filter(None, [name, when, images[row] and f"I{images[row]}"]))
        scan = Scan(sample if name else f"{sheet.path.name} line {line}", str(sheet.path), lines=[(sheet.path, line)])
        identify(scan, name.split("/"))
        scan.folders += reversed(place.route[:-1])
        if columns.holds_rids(id_column):
            scan.person = roster_key(name)
        scan.person = scan.person or (name if sample != name else "")
        scan.visit, scan.image, scan.day = visit or scan.visit, images[row] or scan.image, day or scan.day
        _fill(scan, dict(zip(measures, values[row], strict=True)), measures, has_stiv[row])
        if not name:
            scan.exclude(Reason.NO_ID, f"has no ID in column '{id_column}'")
        if line in sheet.short_lines and math.isnan(values[row][-1]):
            scan.exclude(Reason.DAMAGED, f"line {line} of {sheet.path.name} is cut off")
        subject = scan.person if columns.holds_rids(id_column) and scan.person else name
        rows.append(((id_key(subject), visit_key(when), images[row]), scan))
    adni.read_ucsf_columns(sheet, [scan for _, scan in rows])
    return rows


def _clinica_row(path: Path) -> tuple[Key, Scan]:
    scan, values = clinica.read_regional_measures(path)
    _fill(scan, values, {name: measure for name in values if (measure := measure_named(name))}, has_stiv=False)
    return (id_key(scan.name), "", ""), scan


def _fill(scan: Scan, values: dict[str, float], measures: dict[str, str], has_stiv: bool) -> None:
    # Absent regions are written as 0, and by ADNI as -1 or -4. A zero is kept only until a true value is found.
    for column, measure in measures.items():
        if values[column] >= 0:
            _add(scan, measure, values[column])
    names = {column for column in measures if values[column] > 0}
    if names & _SYNTHSEG_TIV:
        scan.version = "SynthSeg"
    elif has_stiv or scan.has_outer_csf:
        scan.version = "8.x"
    elif names & {"CorticalWhiteMatterVol", "IntraCranialVol"}:
        scan.version = "5.x"
    elif "CerebralWhiteMatterVol" in names and names & {"Left-Thalamus-Proper", "Left-Thalamus"}:
        scan.version = "6.x" if "Left-Thalamus-Proper" in names else "7.x"


def _add(scan: Scan, measure: str, value: float) -> None:
    known = scan.measures.get(measure)
    if not known:
        scan.measures[measure] = value
    elif value and not math.isclose(known, value, rel_tol=_TOLERANCE):
        scan.exclude(Reason.ROWS_DISAGREE, f"its rows disagree on {measure}: {known:g} and {value:g}")


def _merge(scan: Scan, row: Scan) -> None:
    for measure, value in row.measures.items():
        _add(scan, measure, value)
    scan.lines += row.lines
    scan.failed |= row.failed
    scan.version, scan.day = scan.version or row.version, scan.day or row.day
    scan.field_strength = scan.field_strength or row.field_strength
    for finding in row.findings:
        if finding not in scan.findings:
            (scan.warn if row.usable else scan.exclude)(*finding)
