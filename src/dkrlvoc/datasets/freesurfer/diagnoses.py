"""Matching each scan to its rows of the sheets: by image, by visit, by the nearest exam, or not at all."""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import replace
from datetime import date

from dkrlvoc.datasets.freesurfer.columns import is_age
from dkrlvoc.datasets.freesurfer.identity import id_key, is_adni, is_oasis, roster_key, visit_key
from dkrlvoc.datasets.freesurfer.label_sheets import VisitRow
from dkrlvoc.datasets.freesurfer.scan import BrainReason, Scan
from dkrlvoc.datasets.join import join
from dkrlvoc.datasets.labels import fold
from dkrlvoc.datasets.reasons import Reason
from dkrlvoc.datasets.samples import Sample
from dkrlvoc.errors import InputError

MAX_DAYS = 90


class RowIndex:
    """One sheet's rows under every name that a scan could go by."""

    def __init__(self, rows: list[VisitRow], column: str) -> None:
        self.rows, self.column = rows, column
        self.by_name: dict[str, list[VisitRow]] = defaultdict(list)
        self._by_person: dict[str, list[VisitRow]] = defaultdict(list)
        named = [row for row in rows if row.id]
        for row in named:
            self._by_person[id_key(row.person)].append(row)
            self.by_name[id_key(row.id)].append(row)
        # A name made of an ID and a visit leads to all the rows of that ID, since the visit's may have no label.
        for row in named:
            for key in row.keys:
                self.by_name.setdefault(key, self.by_name[id_key(row.id)])
        self._by_image = {row.image: self.by_name[id_key(row.id)] for row in named if row.image}

    def candidates(self, scan: Scan) -> list[VisitRow]:
        """The rows that name this scan, else those of its person."""
        person = id_key(scan.person)
        searches = [(self.by_name, id_key(name)) for name in scan.names] + [(self._by_person, person)]
        searches += [(self.by_name, id_key(folder)) for folder in scan.folders[:-1] if not scan.patient]
        # A bare number is an RID where the other side is ADNI's.
        if person.startswith("RID "):
            searches += [(self.by_name, person[4:]), (self.by_name, person[4:].zfill(4))]
        searches += [(self._by_person, roster_key(name)) for name in [*scan.names, scan.person]]
        searches += [(self._by_image, scan.image)]
        return next((index[key] for index, key in searches if key in index), [])


def _candidates_in(sheets: list[RowIndex], scan: Scan, own: list[VisitRow], by_patient: bool) -> list[VisitRow]:
    """From every sheet. With `by_patient`, one sheet may name the scan's patient, and another go by patients."""
    found = [sheet.candidates(scan) for sheet in sheets]
    patient = next((row.patient for rows in [*found, own] for row in rows if row.patient), "")
    if by_patient and patient:
        found = [rows or sheet.by_name.get(id_key(patient), []) for sheet, rows in zip(sheets, found, strict=True)]
    return [row for rows in found for row in rows]


def join_rows(
    scans: list[Scan], sheets: list[RowIndex], table_rows: list[VisitRow], needs_label: bool, by_patient: bool
) -> tuple[list[VisitRow], set[VisitRow]]:
    """Give the scans their labels, patients and covariates. With `needs_label`, exclude those that get none.

    Returns the sheets' rows that no scan took, and those of people who have a scan.
    """
    by_line = {(row.path, row.line): row for row in table_rows}
    scanned: set[VisitRow] = set()

    def rows_of(scan: Scan) -> list[VisitRow]:
        own = [by_line[line] for line in scan.lines if line in by_line]
        listed = _candidates_in(sheets, scan, own, by_patient)
        scanned.update(listed)
        if sheets and not listed and not any(row.label for row in own):
            _report_no_row(scan, sheets, needs_label)
        return _settle(scan, [*listed, *own], own, needs_label) if listed or own else []

    unlisted, spare = join(scans, [row for sheet in sheets for row in sheet.rows], rows_of)
    if needs_label:
        for scan in unlisted:
            scan.exclude(Reason.NO_LABEL, "has no row in a table with labels")
    return spare, scanned


def _report_no_row(scan: Scan, sheets: list[RowIndex], needs_label: bool) -> None:
    if not needs_label:
        scan.warn(Reason.NO_ROW, "has no row in the sheet")
    elif "/" in scan.name and any(id_key(scan.path.name) in sheet.by_name for sheet in sheets):
        fix = f"call this one {scan.name} in the label sheet"
        scan.exclude(Reason.NO_ROW, f"several runs are named {scan.path.name}: {fix}")
    else:
        scan.exclude(Reason.NO_ROW, "has no row in the label sheet")


def spare_rows(sheet: RowIndex, spare: list[VisitRow], scanned: set[VisitRow], strays: list[Scan]) -> list[Sample]:
    """QC entries for a sheet's rows among `spare`."""
    left = set(spare)
    # An empty folder or broken link that the sheet expects a scan in is a lost sample, not a stray.
    for stray in strays:
        rows = [row for row in sheet.by_name.get(id_key(stray.path.name), []) if row not in scanned]
        if rows and not stray.path.is_file():
            labels = {row.label for row in rows}
            stray.status, stray.label = "excluded", stray.label or (labels.pop() if len(labels) == 1 else "")
            left.discard(rows[0])
            scanned.update(rows)
    repeats = Counter(row.id for row in sheet.rows)
    return [_spare(row, row in scanned, repeats[row.id] > 1) for row in sheet.rows if row in left]


def _spare(row: VisitRow, scanned: bool, repeated: bool) -> Sample:
    name = f"{row.id} (line {row.line})".strip() if scanned or repeated or not row.id else row.id
    why = "a label row that matches none of this person's scans" if scanned else "a label row with no scan"
    return Sample(name, str(row.path), row.label).set_aside(Reason.SPARE_ROW, why)


def _settle(scan: Scan, rows: list[VisitRow], own: list[VisitRow], needs_label: bool) -> list[VisitRow]:
    """Those of a person's rows that are this scan's, each completed with what the others add."""
    scan.person = scan.person if scan.person and not is_adni(rows[0].person) else rows[0].person
    of_visit = _of_the_visit(scan, rows, own)
    known = [row for row in rows if row.label]
    matched = _match_diagnosis(scan, known, of_visit)
    label = (matched or known)[0].label if known else ""
    if not known and needs_label:
        scan.exclude(Reason.NO_LABEL, f"has no label in {rows[0].path.name}")
        return rows
    if known and (ambiguity := _ambiguity(scan, known, matched)):
        if needs_label:
            scan.exclude(BrainReason.AMBIGUOUS_DIAGNOSIS, f"ambiguous diagnosis: {ambiguity}")
            return []
        label = ""
    elif needs_label and not matched:
        _warn_of_borrowing(scan, known)

    covariates = _covariates(scan, rows, of_visit, matched)
    scan.unsettled = {name for row in rows for name in row.covariates} - covariates.keys()
    patient = next((row.patient for row in [*matched, *rows] if row.patient), "")
    rows_by_sheet = Counter(row.path for row in rows)
    taken = [*of_visit, *matched] or (known or rows)[:1]
    taken += [row for row in rows if rows_by_sheet[row.path] == 1]
    return [replace(row, label=label, patient=patient, covariates=covariates) for row in taken]


def _match_diagnosis(scan: Scan, known: list[VisitRow], of_visit: list[VisitRow]) -> list[VisitRow]:
    matched = [row for row in of_visit if row.label]
    if len({row.label for row in matched}) > 1:
        # Screening and baseline count as one visit, but each can have a diagnosis of its own.
        matched = [row for row in matched if fold(scan.visit) in row.visits_as_typed] or matched
    if len({row.label for row in matched}) != 1 and len({row.label for row in known}) > 1:
        return _nearest(scan, matched or known, scan.day or _day_of([row for row in of_visit if not row.label]))
    return matched


def _ambiguity(scan: Scan, known: list[VisitRow], matched: list[VisitRow]) -> str:
    """Why these rows do not settle the scan's diagnosis; empty if they do."""
    files = " and ".join(dict.fromkeys(row.path.name for row in matched or known))
    if len(labels := sorted({row.label for row in matched or known})) > 1:
        exam = f"an exam within {MAX_DAYS} days"
        return f"{files} gives {' and '.join(labels)}, and neither the scan's visit nor {exam} settles it"
    # Years lie between ADNI's phases. Dementia does not go away, but any other diagnosis may have changed.
    visit, visits = visit_key(scan.visit), {visit for row in known for visit in row.visits}
    returned = visit.startswith("4_") and visit != "4_m0" and id_key(scan.person).startswith("RID ")
    only_earlier = visits and not any(key.startswith("4_") for key in visits)
    if returned and only_earlier and labels != ["AD"] and not _nearest(scan, known, scan.day):
        return f"visit {scan.visit} is of ADNI4, and {files} has only earlier diagnoses of this person"
    return ""


def _covariates(
    scan: Scan, rows: list[VisitRow], of_visit: list[VisitRow], matched: list[VisitRow]
) -> dict[str, float | str]:
    near, aged = [], {}
    # Here a date only adds to what is known, so one that cannot be read does no harm.
    with suppress(InputError):
        scan.day = scan.day or _day_of(of_visit)
        near = _nearest(scan, [row for row in rows if row.covariates], scan.day)
        aged = _ages_by_date(scan.day, rows)
    return _agreed(rows) | aged | _agreed(of_visit, matched, near)


def _of_the_visit(scan: Scan, rows: list[VisitRow], own: list[VisitRow]) -> list[VisitRow]:
    """A row that names the scan alone, and not its person, also tells a scan with no visit which one it is."""
    name = id_key(scan.names[0])
    direct = [row for row in rows if id_key(row.id) == name and (scan.visit or row.patient not in ("", row.id))]
    if not scan.visit and len(typed := {row.visits_as_typed[0] for row in direct if row.visits_as_typed}) == 1:
        scan.visit = typed.pop()
    same_image = [row for row in rows if scan.image and row.image == scan.image]
    with_image = {row.path for row in same_image}
    keys, visit = {id_key(name) for name in scan.names}, visit_key(scan.visit)
    same_visit = [row for row in rows if row in own or row in direct or visit in row.visits or row.keys & keys]
    return same_image + [row for row in same_visit if row.path not in with_image]


def _day_of(rows: list[VisitRow]) -> date | None:
    return next((row.day for row in rows if row.day), None)


def _gaps(scan: Scan, rows: list[VisitRow], day: date | None) -> dict[VisitRow, int]:
    """The days between the scan and each exam, where they are known. OASIS counts days from a person's entry."""
    if is_oasis(scan.person) and (start := re.fullmatch(r"d(\d+)", visit_key(scan.visit))):
        days = {row: int(key[1:]) for row in rows for key in row.visits if re.fullmatch(r"d\d+", key)}
        return {row: abs(number - int(start[1])) for row, number in days.items()}
    return {row: abs((row.day - day).days) for row in rows if day and row.day}


def _nearest(scan: Scan, rows: list[VisitRow], day: date | None) -> list[VisitRow]:
    gaps = _gaps(scan, rows, day)
    least = min([*gaps.values(), MAX_DAYS])
    return [row for row, gap in gaps.items() if gap == least]


def _warn_of_borrowing(scan: Scan, rows: list[VisitRow]) -> None:
    """The scan has no diagnosis of its own, and takes the one that all its person's rows have."""
    gap = None
    with suppress(InputError):
        gap = min(_gaps(scan, rows, scan.day).values(), default=None)
    if gap is not None and gap <= MAX_DAYS:
        return
    if scan.visit and any(row.visits for row in rows):
        text = f"visit {scan.visit} has no diagnosis; took the one that all this person's other visits have"
        scan.warn(BrainReason.BORROWED_DIAGNOSIS, text)
    elif gap:
        text = f"the nearest diagnosis is {gap} days from the scan; took it, as this person has no other"
        scan.warn(BrainReason.BORROWED_DIAGNOSIS, text)


def _ages_by_date(day: date | None, rows: list[VisitRow]) -> dict[str, float | str]:
    """The age at the nearest dated exam, moved on to the day of the scan."""
    gaps = {row: (day - row.day).days for row in rows if day and row.covariates and row.day}
    return {
        name: age + gaps[row] / 365.25
        for row in sorted(gaps, key=lambda row: -abs(gaps[row]))
        for name, age in row.covariates.items()
        if isinstance(age, float) and is_age(name)
    }


def _agreed(*choices: list[VisitRow]) -> dict[str, float | str]:
    """Each covariate from the first rows that have it, if they agree: a value at another visit is no guess to make.

    Among the rows of one choice, the first sheet with a value decides.
    """
    given: dict[str, set[float | str]] = {}
    for rows in choices:
        for name in {name for row in rows for name in row.covariates} - given.keys():
            having = [row for row in rows if name in row.covariates]
            given[name] = {row.covariates[name] for row in having if row.path == having[0].path}
    return {name: values.pop() for name, values in given.items() if len(values) == 1}
