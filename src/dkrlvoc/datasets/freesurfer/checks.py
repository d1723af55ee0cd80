"""Which brains are fit to be compared with each other, and what the reader of the report should know of them."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from dkrlvoc.datasets.freesurfer.identity import LONG
from dkrlvoc.datasets.freesurfer.morphometry import FEATURE_SETS, brain_features, needs_tiv
from dkrlvoc.datasets.freesurfer.regions import TIV
from dkrlvoc.datasets.freesurfer.scan import BrainReason, Scan
from dkrlvoc.datasets.samples import merge_patients, usable

CSF = "volume_CSF"


def shared_features(scans: list[Scan], names: list[str]) -> list[str]:
    """The features that at least half of the scans have. One scan with more does not cost the others their place."""
    counts = brain_features([scan.measures for scan in scans], names).count()
    return [name for name in names if counts[name] and 2 * counts[name] >= len(scans)]


def mixes_csf(scans: list[Scan]) -> bool:
    return len({scan.has_outer_csf for scan in usable(scans) if scan.measures.get("CSF")}) > 1


def keep_one_atlas(scans: list[Scan]) -> list[str]:
    """Exclude the scans of the rarer atlas, whose regions have other borders under the same names."""
    notes = _mixture(scans, "atlases", lambda scan: scan.atlas)
    atlas = commonest_atlas(scans)
    for scan in usable(scans):
        if scan.atlas not in ("", atlas):
            scan.exclude(
                BrainReason.OTHER_ATLAS, f"parcellated with the {scan.atlas} atlas, and the cohort with {atlas}"
            )
    return [f"{note} Only the scans with the {atlas} atlas are used." for note in notes]


def commonest_atlas(scans: list[Scan]) -> str:
    counts = Counter(scan.atlas for scan in usable(scans) if scan.atlas)
    return max(counts, key=lambda atlas: (counts[atlas], atlas == "Desikan", atlas), default="")


def same_version(one: str, other: str) -> bool:
    """Whether two versions may be the same. A table's column names give only the generation, such as 6.x."""
    if ".x" in one or ".x" in other:
        return one[0] == other[0]
    return one == other


def program(version: str) -> str:
    return f"FreeSurfer {version}" if version[0].isdigit() else version


def report_versions(scans: list[Scan]) -> list[str]:
    counts = Counter(scan.version for scan in usable(scans) if scan.version)
    usual = max(counts, key=lambda version: (counts[version], version), default="")
    odd = [scan for scan in usable(scans) if scan.version and not same_version(scan.version, usual)]
    for scan in odd:
        text = f"processed with {program(scan.version)}; the cohort's commonest version is {usual}"
        scan.warn(BrainReason.OTHER_VERSION, text)
    return _mixture(scans, "FreeSurfer versions", lambda scan: scan.version) if odd else []


def report_field_strengths(scans: list[Scan]) -> list[str]:
    return _mixture(scans, "field strengths", lambda scan: scan.field_strength)


def report_streams(scans: list[Scan]) -> list[str]:
    streams = {True: "the longitudinal stream", False: "the cross-sectional stream"}
    return _mixture(scans, "FreeSurfer's streams", lambda scan: streams[LONG in scan.name])


def _mixture(scans: list[Scan], what: str, variant_of: Callable[[Scan], str]) -> list[str]:
    by_label: dict[str, Counter[str]] = {}
    for scan in usable(scans):
        if variant := variant_of(scan):
            by_label.setdefault(scan.label, Counter())[variant] += 1
    overall = sum(by_label.values(), Counter[str]())
    if len(overall) < 2:
        return []

    def tally(counts: Counter[str]) -> str:
        return ", ".join(f"{count} with {variant}" for variant, count in sorted(counts.items()))

    note = f"The cohort mixes {what}: {tally(overall)}."
    shares = np.array([[counts[variant] / counts.total() for variant in overall] for counts in by_label.values()])
    if np.ptp(shares, axis=0).max() >= 1 / 3:
        tallies = "; ".join(f"{label}: {tally(counts)}" for label, counts in sorted(by_label.items()))
        note += (
            f" This goes with the label ({tallies}), so a difference between the labels may come from the "
            "scanner or the processing, and not from disease."
        )
    return [note]


def join_copies(scans: list[Scan]) -> None:
    """Scans with the same values are one scan under two names: as one patient they stay on one side of a split."""
    originals: dict[tuple[float, ...], Scan] = {}
    pairs = []
    for scan in usable(scans):
        # A few rounded values can be equal by chance.
        if len(scan.measures) > 10 and (first := originals.setdefault(tuple(scan.measures.values()), scan)) is not scan:
            scan.warn(BrainReason.SAME_VALUES, f"has the same values as {first.name}, and counts as the same patient")
            pairs.append((scan, first))
    merge_patients(scans, pairs)


def report_left_out(scans: list[Scan], sets: list[str], wanted: list[str], kept: list[str]) -> list[str]:
    """Name the feature sets with no data, and the regions that are missing from the others."""
    notes, explained = [], set(kept)
    for name, features in FEATURE_SETS.items():
        if set(features) <= set(wanted) and not set(features) & set(kept):
            explained.update(features)
            ending = "is left out" if name in sets else "is not part of `all`"
            notes.append(f"The feature set `{name}` has no data in all or most of this cohort, and {ending}.")
    if missing := [name for name in wanted if name not in explained]:
        notes.append(f"Left out, since all or most of the cohort lacks them: {', '.join(missing)}.")
    if any(map(needs_tiv, wanted)) and not any(TIV in scan.measures for scan in scans):
        notes.append("No scan has an intracranial volume (eTIV), without which no volume can be used.")
    return notes
