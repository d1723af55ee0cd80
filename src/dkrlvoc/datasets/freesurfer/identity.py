"""Who and when a scan is, from its name: ADNI, OASIS, BIDS and FreeSurfer's longitudinal stream."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from functools import cache, lru_cache

from dkrlvoc.datasets.freesurfer.runs import BASE_TIMEPOINTS, STATS, Place, files_of, has_content
from dkrlvoc.datasets.freesurfer.scan import BrainReason, Scan
from dkrlvoc.datasets.labels import fold
from dkrlvoc.datasets.reasons import Reason
from dkrlvoc.lists import group_by

LONG = ".long."
_SUPERSEDED = "superseded by its longitudinal run"

_ADNI = re.compile(r"(?<!\d)(\d{3})[_-]?S[_-]?(\d{4,5})(?!\d)", re.IGNORECASE)
_WHOLE_ADNI = re.compile(rf"(?:sub-)?(?:ADNI[_-]?)?{_ADNI.pattern}", re.IGNORECASE)
# ADNI4 has visits of its own: 4_m12 is years after m12.
_ADNI_VISIT = re.compile(r"(?<![a-z\d])((?:4[-_]?)?(?:bl|sc|scmri|init|[mvy]\d{1,3}))(?![a-z\d])", re.IGNORECASE)
# OAS1_0001_MR1 and OAS2_0001_MR2, OAS30001_MR_d0129 and OAS42000_Freesurfer53_d3016; Clinica writes OASIS10001.
_OASIS = re.compile(r"(?<![a-z])OAS(?:IS)?([1-4])[-_]?(\d{4})(?!\d)", re.IGNORECASE)
_WHOLE_OASIS = re.compile(rf"(?:sub-)?{_OASIS.pattern}", re.IGNORECASE)
_OASIS_VISIT = re.compile(r"(?<![a-z\d])(MR\d+|d\d{4,5})(?![a-z\d])", re.IGNORECASE)
_IMAGE = re.compile(r"(?<![A-Za-z\d])I(\d{4,})(?!\d)")
# sub-01_ses-2 and sub-01_T1w are scans of sub-01, but sub-CN_01 and sub-CN_02 are two people.
_SUBJECT = re.compile(r"(?<![A-Za-z\d])sub-[^\W_]+(?=$|[/.]|_[a-z]+-|_T1w|(?<=\d)_[A-Za-z])")
_SESSION = re.compile(r"(?<![A-Za-z\d])ses-((?:4_(?=bl|sc|init|m\d))?[^\W_]+)")
# The 17 digits in the name of an ADNI image are the time of its processing, and do not match.
_DAY = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_]?)(\d\d)\2(\d\d)(?!\d)")


def is_adni(name: str) -> bool:
    return bool(_ADNI.search(name))


def is_oasis(name: str, with_visit: bool = False) -> bool:
    return bool(_OASIS.search(name)) and (not with_visit or bool(visit_in(name)))


def roster_key(name: str) -> str:
    """The key of a bare number, taken as the RID that ends an ADNI ID; empty for any other name."""
    return f"RID {int(name)}" if name.isdecimal() else ""


@lru_cache(maxsize=100_000)
def id_key(name: str) -> str:
    """What the spellings of one ID share: 002_S_0295 and sub-ADNI002S0295, or sub-01 and 01, but not 01 and 1."""
    if adni := _WHOLE_ADNI.fullmatch(name):
        return roster_key(adni[2])
    if oasis := _WHOLE_OASIS.fullmatch(name):
        return f"oas{oasis[1]}{oasis[2]}"
    return name if re.fullmatch(r"RID \d+", name) else fold(name).removeprefix("sub-")


@cache
def visit_key(visit: str) -> str:
    """What the spellings of one visit share: m06 and ses-M006, or bl and M00. ADNI's baseline scan is at screening."""
    key = re.sub(r"(?<!\d)0+(?=\d)", "", fold(visit).removeprefix("ses-"))
    phase = re.match(r"4[-_]?(?=bl|sc|init|m\d)", key)
    key = key[phase.end() :] if phase else key
    return ("4_" if phase else "") + ("m0" if key in ("bl", "baseline", "sc", "scmri") else key)


def person_in(name: str) -> str:
    """The participant that a name or path holds in ADNI's, BIDS's or OASIS's spelling; else empty."""
    if adni := _ADNI.findall(name):
        return "{}_S_{}".format(*adni[-1])
    subjects = _SUBJECT.findall(name) or [match[0] for match in _OASIS.finditer(name)]
    return subjects[-1] if subjects else ""


def visit_in(name: str) -> str:
    if sessions := _SESSION.findall(name):
        return sessions[-1]
    for person, visits in ((_ADNI, _ADNI_VISIT), (_OASIS, _OASIS_VISIT)):
        if (found := person.search(name)) and (visit := visits.search(name[found.end() :])):
            return visit[1]
    return ""


def identify(scan: Scan, parts: Sequence[str]) -> None:
    """Fill in what a scan's name, the last of `parts`, and the folders before it say."""
    timepoint, _, base = parts[-1].partition(LONG)
    path = "/".join([*parts[:-1], timepoint])
    scan.names = list(dict.fromkeys([scan.name, parts[-1], timepoint]))
    scan.folders = list(reversed(parts[:-1]))
    scan.person = person_in(path) or person_in(base) or base
    scan.visit = visit_in(path)
    if base and not scan.visit:
        scan.visit = timepoint.removeprefix(scan.person).strip("_-.")
    if images := _IMAGE.findall(path):
        scan.image = images[-1]
    # A date in the name of the folder that holds everyone is no scan's.
    for year, _, month, day in _DAY.findall("/".join([*parts[1:-1], timepoint])):
        with suppress(ValueError):
            scan.day = date(int(year), int(month), int(day))


def scans_of_runs(runs: list[Place]) -> list[Scan]:
    """A scan for each run, named after its folder, or after its path where folders share a name."""
    copies = _copies(runs)
    repeats = Counter(run.parts[-1] for run in runs if run not in copies)
    skip_root = len({run.parts[0] for run in runs}) == 1
    scans = {}
    for run in runs:
        shared = repeats[run.parts[-1]] > 1 or run in copies or run.parts[-1].startswith("ses-")
        path = "/".join(run.parts[skip_root:]) or str(run.path)
        scans[run] = scan = Scan(path if shared else run.parts[-1], str(run.path))
        identify(scan, run.route)
        if shared:
            scan.names = [path, path.partition(LONG)[0]]
            if LONG in path and not person_in(path):
                scan.person = "/".join([*run.parts[skip_root:-1], scan.person])
    _doubt_namesakes(scans, copies)
    for copy, original in copies.items():
        scans[copy].set_aside(Reason.COPY, f"a copy of {scans[original].source}")
    _link_timepoints(list(scans.values()))
    return list(scans.values())


def _copies(runs: list[Place]) -> dict[Place, Place]:
    """Runs with the name and the stats of an earlier one, each with that original."""
    repeats = Counter(run.parts[-1] for run in runs)
    originals: dict[tuple[str, int], Place] = {}
    copies = {}
    for run in runs:
        if repeats[run.parts[-1]] > 1:
            files = [run.path / name for names in files_of(run.path, STATS).values() for name in names]
            with suppress(OSError):
                content = b"".join(file.read_bytes() for file in files)
                if content and (first := originals.setdefault((run.parts[-1], hash(content)), run)) != run:
                    copies[run] = first
    return copies


def _doubt_namesakes(scans: dict[Place, Scan], copies: dict[Place, Place]) -> None:
    """siteA/sub-01 and siteB/sub-01 may be two people: one patient for splitting, but no label by that name."""
    named = [scan for run, scan in scans.items() if run not in copies and scan.person == run.parts[-1]]
    for (person, _), namesakes in group_by(named, lambda scan: (scan.person, scan.visit)).items():
        if len(namesakes) > 1 and person and not is_adni(person):
            for scan in namesakes:
                scan.patient, scan.person = person, ""


def _link_timepoints(scans: list[Scan]) -> None:
    """A longitudinal base lists its person's timepoints, even before their longitudinal runs exist."""
    by_folder = {scan.path: scan for scan in scans}
    for base in scans:
        lists = [file for name in BASE_TIMEPOINTS if has_content(file := base.path / name)]
        if lists and LONG not in base.path.name:
            base.set_aside(BrainReason.BASE)
            for name in lists[0].read_text(errors="replace").split():
                if timepoint := by_folder.get(base.path.parent / name):
                    timepoint.person = timepoint.person or base.name


def prefer_longitudinal(scans: list[Scan]) -> None:
    """Of <visit>, <base> and <visit>.long.<base>, keep only the last."""
    by_name = group_by(scans, _own_name)
    for scan in scans:
        timepoint, _, base = _own_name(scan).partition(LONG)
        reasons = {base: (BrainReason.BASE, ""), timepoint: (BrainReason.SUPERSEDED, _SUPERSEDED)} if base else {}
        for name, reason in reasons.items():
            namesakes = by_name.get(name, [])
            for other in namesakes:
                if len(namesakes) == 1 or other.folders == scan.folders or other.person == scan.person:
                    other.set_aside(*reason)


def _own_name(scan: Scan) -> str:
    return scan.name.rpartition("/")[2]
