"""Tables with a row for each scan: asegstats2table's and aparcstats2table's, ENIGMA's, and ADNI's from UCSF."""

import math
import re
from contextlib import suppress
from pathlib import Path

import numpy as np

from dkrlvoc.datasets.freesurfer import columns
from dkrlvoc.datasets.freesurfer.identity import id_key, identify, roster_key, visit_key
from dkrlvoc.datasets.freesurfer.kind import FreeSurfer
from dkrlvoc.datasets.freesurfer.regions import PARCELS, TIV, add_totals, measure_named
from dkrlvoc.datasets.freesurfer.runs import Place
from dkrlvoc.datasets.freesurfer.scan import BrainReason, Scan
from dkrlvoc.datasets.join import skipped_lines
from dkrlvoc.datasets.keys import SheetKeys
from dkrlvoc.datasets.labels import fold
from dkrlvoc.datasets.reasons import Reason
from dkrlvoc.datasets.samples import Sample
from dkrlvoc.datasets.sheets.missing_codes import USUAL_CODES
from dkrlvoc.datasets.sheets.sheet import Sheet, read_sheet
from dkrlvoc.errors import InputError

# The first column name that FreeSurfer's two programs write: Measure:volume, or lh.aparc.thickness.
_CORNER = re.compile(r"(?:measure[:.]|(?P<side>[lr]h)\.(?P<atlas>(?:aparc|ba|dkt).*)\.)(?P<measure>\w+)")
# ENIGMA's sheets, and spreadsheets, round an intracranial volume to three digits.
_TOLERANCE = 0.006


def read_tables(files: list[Place], source: FreeSurfer) -> tuple[list[Scan], list[Sheet], list[Sample]]:
    """The scans in all the tables, the tables that gave any, and QC entries for other files and rows."""
    tables, spare = [], []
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
            tables.append(sheet)
        elif file.is_named:
            raise InputError(f"{file.path} {problem}. Take it out of `path`, or write it again.")
        else:
            spare.append(Sample(file.parts[-1], str(file.path)).set_aside(BrainReason.NO_BRAIN, problem))

    # Both atlases use the same column names. As in a run, Desikan's comes first.
    dkt = [sheet for sheet in tables if "dkt" in _corner(sheet)["atlas"]]
    if any(_corner(sheet)["atlas"] for sheet in tables if sheet not in dkt):
        why = BrainReason.OTHER_ATLAS, "of the DKT atlas; Desikan's is used"
        spare += [Sample(sheet.path.name, str(sheet.path)).set_aside(*why) for sheet in dkt]
        tables = [sheet for sheet in tables if sheet not in dkt]

    scans: dict[tuple[str, ...], Scan] = {}
    for sheet in sorted(tables, key=lambda sheet: not _corner(sheet)["measure"]):
        spare += skipped_lines(sheet)
        for key, row in _rows(sheet, source):
            if not key[0]:
                spare.append(row)
            elif (first := scans.setdefault(key, row)) is not row:
                if any(path == sheet.path for path, _ in first.lines):
                    repeat = Sample(f"{row.name} (line {row.lines[0][1]})", row.source)
                    spare.append(repeat.set_aside(Reason.REPEATED_ROW))
                _merge(first, row)
    for scan in scans.values():
        add_totals(scan.measures)
    return list(scans.values()), tables, spare


def _read(path: Path, source: FreeSurfer) -> Sheet:
    """The sheet-reading keys are the label sheet's. With one, a table takes them only if it cannot do without."""
    if source.labels and Path(source.labels).resolve() != path.resolve():
        with suppress(InputError):
            return read_sheet(path, SheetKeys(missing_values=source.missing_values))
    return read_sheet(path, source)


def _starts_like_a_table(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(2000).decode("latin-1").replace("\0", "")
    return not start.startswith("#") and any(measure_named(word) for word in re.split(r"[\s,;]+", start))


def _corner(sheet: Sheet) -> dict[str, str]:
    """FreeSurfer's column of subjects, and the side, atlas and measure in its name; each empty if there is none."""
    for column in sheet.columns:
        if match := _CORNER.fullmatch(fold(column)):
            return {"column": column, **match.groupdict("")}
    return dict.fromkeys(["column", *_CORNER.groupindex], "")


def _measure_columns(sheet: Sheet) -> dict[str, str]:
    corner = _corner(sheet)
    # aparcstats2table --parcid-only leaves the hemisphere and the measure to the corner.
    names = {
        column: f"{corner['side']}_{column}_{corner['measure']}" if fold(column) in PARCELS else column
        for column in sheet.columns
    }
    return {column: measure for column, name in names.items() if (measure := measure_named(name))}


def _why_not(sheet: Sheet, named: bool) -> str:
    corner = _corner(sheet)
    if corner["measure"] not in ("", "thickness" if corner["side"] else "volume"):
        return f"holds '{corner['column']}', not the volumes of aseg or wmparc or the thicknesses of aparc"
    measures = set(_measure_columns(sheet).values())
    if measures - {TIV} or (measures and named):
        return ""
    if sum(bool(measure_named(cell)) for cell in sheet.text(sheet.columns[0])) > 2:
        raise InputError(f"{sheet.path} has a row for each region. Write it again without --transpose.")
    return "is not a group table: no column is a volume or thickness by FreeSurfer's, ENIGMA's or ADNI's names"


def id_column_of(sheet: Sheet, source: FreeSurfer) -> str:
    column = _corner(sheet)["column"] or sheet.find(source.id or "", *columns.ID_COLUMNS) or sheet.columns[0]
    if measure_named(column) or not any(columns.cells(sheet, column)):
        raise InputError(f"{sheet.path} has no column of subjects. Add one, named 'subject' or by the key `id`.")
    return column


def _rows(sheet: Sheet, source: FreeSurfer) -> list[tuple[tuple[str, ...], Scan]]:
    """A scan for each row, with the key by which it joins the rows of other tables."""
    id_column = id_column_of(sheet, source)
    ids = columns.cells(sheet, id_column)
    visits = columns.cells(sheet, sheet.find(source.visit or "", *columns.VISIT_COLUMNS))
    images = columns.image_numbers(sheet)
    days = columns.read_dates(sheet, sheet.find(source.date or "", *columns.DATE_COLUMNS))
    ratings = columns.cells(sheet, sheet.find("OVERALLQC"))
    measures = _measure_columns(sheet)
    # Among fewer rows a true volume of 888 mm³ would often stand out.
    if len(sheet) >= 10:
        sheet.refuse_codes(measures, known=USUAL_CODES[USUAL_CODES < 0].tolist())
    values = np.column_stack([sheet.numbers(column) for column in measures]).tolist()

    rows: list[tuple[tuple[str, ...], Scan]] = []
    for row, line in enumerate(sheet.lines):
        name, day = ids[row].rstrip("/"), days[row]
        when = visits[row] or (day.isoformat() if day else "")
        sample = "_".join(filter(None, [name, when, images[row] and f"I{images[row]}"]))
        scan = Scan(sample if name else f"{sheet.path.name} line {line}", str(sheet.path), lines=[(sheet.path, line)])
        identify(scan, name.split("/"))
        if columns.holds_rids(id_column):
            scan.person = roster_key(name)
        scan.person = scan.person or (name if sample != name else "")
        scan.visit, scan.image, scan.day = visits[row] or scan.visit, images[row] or scan.image, day or scan.day

        # Absent regions are written as 0, and by ADNI as -1 or -4. A zero is kept only until a true value is found.
        filled = [(column, value) for column, value in zip(measures, values[row], strict=True) if value >= 0]
        for column, value in filled:
            _add(scan, measures[column], value)
        scan.version = _generation({column for column, value in filled if value})

        if not name:
            scan.exclude(Reason.NO_ID, f"has no ID in column '{id_column}'")
        if line in sheet.short_lines and math.isnan(values[row][-1]):
            scan.exclude(Reason.DAMAGED, f"line {line} of {sheet.path.name} is cut off")
        if fold(ratings[row]) == "partial":
            scan.warn(BrainReason.VISUAL_CHECK, "OVERALLQC is Partial: some regions failed ADNI's visual check")
        elif fold(ratings[row]) not in ("", "pass"):
            scan.exclude(BrainReason.VISUAL_CHECK, f"OVERALLQC is {ratings[row]}")
        key = scan.person if columns.holds_rids(id_column) and scan.person else name
        rows.append(((id_key(key), visit_key(when), images[row]), scan))
    return rows


def _generation(names: set[str]) -> str:
    """The FreeSurfer versions that give columns these names."""
    if names & {"CorticalWhiteMatterVol", "IntraCranialVol"}:
        return "5.x"
    if "CerebralWhiteMatterVol" in names and names & {"Left-Thalamus-Proper", "Left-Thalamus"}:
        return "6.x" if "Left-Thalamus-Proper" in names else "7.x or later"
    return ""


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
    scan.version = scan.version or row.version
    scan.day = scan.day or row.day
    for finding in row.findings:
        if finding not in scan.findings:
            (scan.warn if row.usable else scan.exclude)(*finding)
