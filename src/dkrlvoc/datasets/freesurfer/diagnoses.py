"""Matching each scan to its rows of a sheet: by image, by visit, by the nearest exam, or not at all."""

from collections import Counter, defaultdict
from dataclasses import replace

from dkrlvoc.datasets.freesurfer.identity import id_key, is_adni, roster_key, visit_key
from dkrlvoc.datasets.freesurfer.label_sheets import VisitRow
from dkrlvoc.datasets.freesurfer.scan import BrainReason, Scan
from dkrlvoc.datasets.join import join
from dkrlvoc.datasets.labels import fold
from dkrlvoc.datasets.reasons import Reason
from dkrlvoc.datasets.samples import Sample

MAX_DAYS = 90


class RowIndex:
    """A sheet's rows under every name that a scan could go by."""

    def __init__(self, rows: list[VisitRow]) -> None:
        self.rows = rows
        self.by_name: dict[str, list[VisitRow]] = defaultdict(list)
        self._by_line = {(row.path, row.line): row for row in rows}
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
        if own := [self._by_line[line] for line in scan.lines if line in self._by_line]:
            return own
        person = id_key(scan.person)
        searches = [(self.by_name, id_key(name)) for name in scan.names] + [(self._by_person, person)]
        searches += [(self.by_name, id_key(folder)) for folder in scan.folders[:-1] if not scan.patient]
        # A bare number is an RID where the other side is ADNI's.
        if person.startswith("RID "):
            searches += [(self.by_name, person[4:]), (self.by_name, person[4:].zfill(4))]
        searches += [(self._by_person, roster_key(name)) for name in [*scan.names, scan.person]]
        searches += [(self._by_image, scan.image)]
        return next((index[key] for index, key in searches if key in index), [])


def join_sheet(scans: list[Scan], strays: list[Scan], index: RowIndex, labelled: bool) -> list[Sample]:
    """Give the scans their patients, covariates and, if `labelled`, labels. Returns QC entries for the spare rows."""
    candidates = {scan: index.candidates(scan) for scan in scans}
    unlisted, spare = join(scans, index.rows, lambda scan: _rows_of(scan, candidates[scan], labelled))
    for scan in unlisted:
        if not labelled:
            scan.warn(Reason.NO_ROW, "has no row in the sheet")
        elif "/" in scan.name and id_key(scan.path.name) in index.by_name:
            fix = f"call this one {scan.name} in the label sheet"
            scan.exclude(Reason.NO_ROW, f"several runs are named {scan.path.name}: {fix}")
        else:
            scan.exclude(Reason.NO_ROW, "has no row in the label sheet")

    scanned = {row for rows in candidates.values() for row in rows}
    # An empty folder or broken link that the sheet expects a scan in is a lost sample, not a stray.
    for stray in strays:
        rows = [row for row in index.by_name.get(id_key(stray.path.name), []) if row not in scanned]
        if rows and not stray.path.is_file():
            stray.status, stray.label = "excluded", rows[0].label if len({row.label for row in rows}) == 1 else ""
            spare.remove(rows[0])
            scanned.update(rows)
    repeats = Counter(row.id for row in index.rows)
    return [_spare(row, row in scanned, repeats[row.id] > 1) for row in spare]


def _spare(row: VisitRow, scanned: bool, repeated: bool) -> Sample:
    name = f"{row.id} (line {row.line})".strip() if scanned or repeated or not row.id else row.id
    why = "a label row that matches none of this person's scans" if scanned else "a label row with no scan"
    return Sample(name, str(row.path), row.label).set_aside(Reason.SPARE_ROW, why)


def _rows_of(scan: Scan, rows: list[VisitRow], labelled: bool) -> list[VisitRow]:
    """Those of a person's rows that are this scan's, each completed with what the others add."""
    if not rows:
        return []
    scan.person = scan.person if scan.person and not is_adni(rows[0].person) else rows[0].person
    known = [row for row in rows if row.label or not labelled]
    if not known:
        scan.exclude(Reason.NO_LABEL, f"has no label in {rows[0].path.name}")
        return rows

    of_visit = _of_the_visit(scan, rows)
    matched = [row for row in of_visit if row in known]
    if len({row.label for row in matched}) > 1:
        # Screening and baseline count as one visit, but each can have a diagnosis of its own.
        matched = [row for row in matched if fold(scan.visit) in row.visits_as_typed] or matched
    if len({row.label for row in matched}) != 1 and len({(row.label, repr(row.covariates)) for row in known}) > 1:
        matched = _nearest(scan, matched or known, of_visit)
    labels = sorted({row.label for row in matched or known})
    if len(labels) > 1:
        scan.exclude(
            BrainReason.AMBIGUOUS_DIAGNOSIS,
            f"ambiguous diagnosis: {rows[0].path.name} gives {' and '.join(labels)}, and neither the scan's "
            f"visit nor an exam within {MAX_DAYS} days settles it",
        )
        return []
    if labelled and not matched:
        _warn_of_borrowing(scan, known)
    patient = next((row.patient for row in [*matched, *rows] if row.patient), "")
    covariates = _agreed(of_visit, matched, rows)
    taken = of_visit or matched or known[:1]
    return [replace(row, label=labels[0], patient=patient, covariates=covariates) for row in taken]


def _of_the_visit(scan: Scan, rows: list[VisitRow]) -> list[VisitRow]:
    same_image = [row for row in rows if scan.image and row.image == scan.image]
    keys = {id_key(name) for name in scan.names}
    visit = visit_key(scan.visit)
    return same_image or [row for row in rows if visit in row.visits or row.keys & keys]


def _nearest(scan: Scan, rows: list[VisitRow], of_visit: list[VisitRow]) -> list[VisitRow]:
    """The rows of the nearest exam. A scan with no date of its own has that of its visit."""
    day = scan.day or next((row.day for row in of_visit if row.day and not row.label), None)
    gaps = {row: abs((row.day - day).days) for row in rows if day and row.day}
    least = min([*gaps.values(), MAX_DAYS])
    return [row for row, gap in gaps.items() if gap == least]


def _warn_of_borrowing(scan: Scan, rows: list[VisitRow]) -> None:
    if scan.visit and any(row.visits for row in rows):
        text = f"visit {scan.visit} has no diagnosis; took the one that all this person's other visits have"
        scan.warn(BrainReason.BORROWED_DIAGNOSIS, text)
    elif (gap := min((abs((row.day - scan.day).days) for row in rows if scan.day and row.day), default=0)) > MAX_DAYS:
        text = f"the nearest diagnosis is {gap} days from the scan; took it, as this person has no other"
        scan.warn(BrainReason.BORROWED_DIAGNOSIS, text)


def _agreed(*choices: list[VisitRow]) -> dict[str, float | str]:
    """Each covariate from the first rows that have it, if they agree: an age at another visit is no guess to make."""
    given: dict[str, set[float | str]] = {}
    for rows in choices:
        for name in {name for row in rows for name in row.covariates} - given.keys():
            given[name] = {row.covariates[name] for row in rows if name in row.covariates}
    return {name: values.pop() for name, values in given.items() if len(values) == 1}
