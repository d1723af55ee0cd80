"""Which scans are of one patient."""

import re
from collections import Counter

from dkrlvoc.datasets.freesurfer.identity import id_key, person_in
from dkrlvoc.datasets.freesurfer.scan import Scan
from dkrlvoc.datasets.samples import spell_patients

# An ID with a number in it, then a word for a visit: P01_v2, s003-tp1, 017_baseline. MRI_001 counts people.
_NUMBERED_VISIT = re.compile(
    r"(.*\d[^\W_]*)[-_. ]((?:v|visit|t|tp|timepoint|ses|sess|session|scan|mr|mri|run|wave|m|month|y|year|fu|followup)"
    r"[-_]?\d{1,2}|(?:m|month)[-_]?\d{3}|bl|baseline|fu|follow-?up|pre|post|retest|rescan)",
    re.IGNORECASE,
)
# Beyond this, site1_scan01 to site1_scan40 are the people of a site.
_MOST_VISITS = 12
_NO_PERSON = re.compile(r"(site|cent(er|re)|scanner|batch|cohort|study|group|arm)[-_ ]?\d+", re.IGNORECASE)


def read_numbered_visits(scans: list[Scan]) -> None:
    """Find the person and the visit in names that follow no study's convention."""
    nameless = [scan for scan in scans if not scan.person and not scan.patient]
    parts = {scan: match for scan in nameless if (match := _NUMBERED_VISIT.fullmatch(scan.name))}
    counts = Counter(match[1] for match in parts.values())
    for scan, match in parts.items():
        if counts[match[1]] <= _MOST_VISITS and not _NO_PERSON.fullmatch(match[1]):
            scan.person, scan.visit = match[1], scan.visit or match[2]


def assign_patients(scans: list[Scan]) -> bool:
    """The sheet's patient, else the person in the scan's name, else the scan itself. True if most are known."""
    given = {id_key(scan.person): scan.patient for scan in scans if scan.person and scan.patient}
    known = [_is_known(scan) for scan in scans if scan.usable]
    for scan in scans:
        scan.patient = scan.patient or given.get(id_key(scan.person)) or scan.person or scan.name
    spell_patients(scans, alias=id_key)
    return 2 * sum(known) > len(known)


def _is_known(scan: Scan) -> bool:
    """A name that is merely in a sheet could be any person's second scan."""
    return bool(scan.patient or person_in(scan.person) or (scan.person and id_key(scan.person) != id_key(scan.name)))
