"""Matching each scan to its row of the label sheet: by image, by visit, by the nearest exam, or not at all."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable

from dkrlvoc.datasets.freesurfer.identity import id_key, is_adni, roster_key, visit_key
from dkrlvoc.datasets.freesurfer.label_sheets import LabelRow
from dkrlvoc.datasets.freesurfer.scan import Scan, unused
from dkrlvoc.datasets.labels import fold

MAX_DAYS = 90


class Diagnoses:
    """The rows of the label sheets, and which of them have been given to a scan."""

    def __init__(self, rows: list[LabelRow]) -> None:
        self.rows = rows
        self._by_line = {(row.path, row.line): row for row in rows}
        self._by_name: dict[str, list[LabelRow]] = defaultdict(list)
        self._by_person: dict[str, list[LabelRow]] = defaultdict(list)
        for row in rows:
            if row.id:
                self._by_person[id_key(row.person)].append(row)
                self._by_name[id_key(row.id)].append(row)
        # A name made of an ID and a visit leads to all the rows of that ID, since the visit's may have no label.
        for row in rows:
            for key in row.keys if row.id else ():
                self._by_name.setdefault(key, self._by_name[id_key(row.id)])
        self._by_image = {row.image: self._by_name[id_key(row.id)] for row in rows if row.id and row.image}
        self._given: set[LabelRow] = set()
        self._scanned: set[LabelRow] = set()

    def candidates(self, scan: Scan) -> list[LabelRow]:
        """The rows that name this scan, else those of its person."""
        if own := [self._by_line[line] for line in scan.lines if line in self._by_line]:
            return own
        person = id_key(scan.person)
        searches = [(self._by_name, id_key(name)) for name in scan.names] + [(self._by_person, person)]
        searches += [(self._by_name, id_key(folder)) for folder in scan.folders[:-1] if not scan.group]
        # A bare number is an RID where the other side is ADNI's.
        if person.startswith("RID "):
            searches += [(self._by_name, person[4:]), (self._by_name, person[4:].zfill(4))]
        searches += [(self._by_person, roster_key(name)) for name in [*scan.names, scan.person]]
        searches += [(self._by_image, scan.image)]
        return next((index[key] for index, key in searches if key in index), [])

    def apply(self, scan: Scan, labelled: bool) -> None:
        """Give a scan its patient and covariates and, if `labelled`, its label; exclude it if it can have none."""
        rows = self.candidates(scan)
        if not rows:
            if labelled:
                scan.exclude(self._why_no_row(scan))
            else:
                scan.warn("has no row in the sheet")
            return
        self._scanned.update(rows)
        scan.person = scan.person if scan.person and not is_adni(rows[0].person) else rows[0].person
        known = [row for row in rows if row.label] if labelled else rows
        if not known:
            self._given.update(rows)
            scan.exclude(f"has no label in {rows[0].path.name}")
            return

        of_visit = _of_the_visit(scan, rows)
        matched = [row for row in of_visit if row in known]
        if len({row.label for row in matched}) > 1:
            # Screening and baseline count as one visit, but each can have a diagnosis of its own.
            matched = [row for row in matched if fold(scan.visit) in row.visits_as_typed] or matched
        if len({row.label for row in matched}) != 1 and _differ(known):
            matched = _nearest(scan, matched or known, of_visit)
        labels = sorted({row.label for row in matched or known})
        if len(labels) > 1:
            scan.exclude(
                f"ambiguous diagnosis: {rows[0].path.name} gives {' and '.join(labels)}, and neither the scan's "
                f"visit nor an exam within {MAX_DAYS} days settles it"
            )
            return
        if labelled and not matched and scan.visit and any(row.visits for row in known):
            scan.warn(f"visit {scan.visit} has no diagnosis; took the one that all this person's other visits have")
        elif labelled and not matched and (gap := _days_to_exam(scan, known)) > MAX_DAYS:
            scan.warn(f"the nearest diagnosis is {gap} days from the scan; took it, as this person has no other")
        scan.label = labels[0]
        self._given.update(of_visit or matched or known[:1])
        scan.group = next((row.group for row in [*matched, *rows] if row.group), scan.group)
        for name in {name for row in rows for name in row.covariates}:
            scan.covariates[name] = _agreed(name, of_visit, matched, rows)

    def claim(self, stray: Scan) -> None:
        """An empty folder or broken link that the sheet expects a scan in is a lost sample, not a stray."""
        rows = [row for row in self._by_name.get(id_key(stray.source.name), []) if row not in self._scanned]
        if rows and not stray.source.is_file():
            stray.status, stray.label = "excluded", rows[0].label if len({row.label for row in rows}) == 1 else ""
            self._given.add(rows[0])
            self._scanned.update(rows)

    def spare_rows(self) -> list[Scan]:
        """A QC entry for each row that no scan took."""
        repeats = Counter(row.id for row in self.rows)
        spare = []
        for row in self.rows:
            if row not in self._given:
                scanned = row in self._scanned
                name = row.id if row.id and repeats[row.id] == 1 and not scanned else f"{row.id} (line {row.line})"
                reason = (
                    "a label row that matches none of this person's scans" if scanned else "a label row with no scan"
                )
                spare.append(unused(name.strip(), row.path, reason, row.label))
        return spare

    def _why_no_row(self, scan: Scan) -> str:
        if "/" in scan.sample and id_key(scan.source.name) in self._by_name:
            return f"several runs are named {scan.source.name}: call this one {scan.sample} in the label sheet"
        return "has no row in the label sheet"


def _of_the_visit(scan: Scan, rows: list[LabelRow]) -> list[LabelRow]:
    same_image = [row for row in rows if scan.image and row.image == scan.image]
    keys = {id_key(name) for name in scan.names}
    visit = visit_key(scan.visit)
    return same_image or [row for row in rows if visit in row.visits or row.keys & keys]


def _differ(rows: list[LabelRow]) -> bool:
    return len({(row.label, repr(row.covariates)) for row in rows}) > 1


def _nearest(scan: Scan, rows: list[LabelRow], of_visit: list[LabelRow]) -> list[LabelRow]:
    """The rows of the nearest exam. A scan with no date of its own has that of its visit."""
    day = scan.day or next((row.day for row in of_visit if row.day and not row.label), None)
    if day is None:
        return []
    gaps = {row: abs((row.day - day).days) for row in rows if row.day}
    least = min([*gaps.values(), MAX_DAYS])
    return [row for row, gap in gaps.items() if gap == least]


def _days_to_exam(scan: Scan, rows: list[LabelRow]) -> int:
    """Zero where the scan or the exams have no date."""
    return min((abs((row.day - scan.day).days) for row in rows if scan.day and row.day), default=0)


def _agreed(name: str, *choices: Iterable[LabelRow]) -> float | str:
    """The value of the first rows that have any, if they agree; an age at another visit is no guess to make."""
    missing: float | str = math.nan
    for rows in choices:
        values = [row.covariates[name] for row in rows if name in row.covariates]
        missing = "" if values and isinstance(values[0], str) else missing
        if given := {value for value in values if value == value and value != ""}:
            return given.pop() if len(given) == 1 else missing
    return missing
