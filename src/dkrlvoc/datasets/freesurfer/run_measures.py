"""The measures of one run, from its stats files or else from its segmentations."""

import re
from pathlib import Path

import numpy as np
from tqdm import tqdm

from dkrlvoc.datasets.freesurfer import runs
from dkrlvoc.datasets.freesurfer.morphometry import FEATURE_SETS, summed
from dkrlvoc.datasets.freesurfer.regions import DESIKAN_MEASURES, THICKNESSES, TIV, add_totals, atlas_of, measure_named
from dkrlvoc.datasets.freesurfer.scan import FROM_SEGMENTATIONS, FROM_STATS, BrainReason, Scan
from dkrlvoc.datasets.freesurfer.stats import Damaged, Stats, parse_stats, release_in
from dkrlvoc.datasets.reasons import Reason

# FreeSurfer's eTIV is this over the scaling that takes a head to its template (Buckner et al. 2004).
TEMPLATE_TIV = 1_948_106.0

_FILES = {FROM_STATS: runs.STATS, FROM_SEGMENTATIONS: runs.SEGMENTATIONS}
_PARTS = {"subcortical": "aseg", "thickness": "aparc", "white_matter": "wmparc"}


def has_files(scan: Scan, origin: str) -> bool:
    return origin == FROM_STATS if scan.lines else bool(runs.files_of(scan.path, _FILES[origin]))


def measure(scans: list[Scan], origin: str, features: list[str]) -> None:
    """Fill in the measures behind the given features, and the atlas; or exclude the scan."""
    blocks = [block for block in _PARTS if set(FEATURE_SETS[block]) & set(summed(features))]
    other = FROM_STATS if origin == FROM_SEGMENTATIONS else FROM_SEGMENTATIONS
    for scan in tqdm(scans, desc="Segmentations", unit="run", disable=origin == FROM_STATS or None):
        files = {} if scan.lines else runs.files_of(scan.path, _FILES[origin])
        if files:
            _read_run(scan, files, origin, blocks)
        elif has_files(scan, other) and not has_files(scan, origin):
            scan.exclude(BrainReason.OTHER_ORIGIN, f"has {other} only, and these are never mixed with {origin}")
        elif not scan.lines:
            why = "the run is unfinished, or its files are empty or broken links"
            scan.exclude(BrainReason.UNFINISHED, f"has no {origin}: {why}")
        scan.atlas = atlas_of(scan.measures, blocks)


def _read_run(scan: Scan, files: dict[str, list[str]], origin: str, blocks: list[str]) -> None:
    wanted = [part for block, part in _PARTS.items() if block in blocks]
    scan.absent = [name for part in wanted if part not in files for name in _FILES[origin][part][0]]
    try:
        for part in wanted:
            if part in files:
                (_read_stats if origin == FROM_STATS else _read_segmentation)(scan, part, files[part])
        if TIV not in scan.measures and blocks != ["thickness"]:
            _find_tiv(scan, files if origin == FROM_STATS else {})
    except Damaged as error:
        scan.exclude(Reason.DAMAGED, str(error))
        return
    add_totals(scan.measures)
    if not scan.version and runs.has_content(scan.path / runs.BUILD_STAMP):
        scan.version = release_in((scan.path / runs.BUILD_STAMP).read_text(errors="replace"))
    scan.version = scan.version or ("8.x" if scan.has_outer_csf else "")
    for block, part in _PARTS.items():
        # Mapping DKT onto a surface can leave a few vertices under a name that the atlas does not have.
        if part in files and re.search("DKT|mapped", files[part][0]):
            for name in DESIKAN_MEASURES.get(block, []):
                scan.measures.pop(name, None)
    if scan.version and any("mapped" in names[0] for names in files.values()):
        scan.version += " (FastSurfer)"


def _parse(folder: Path, name: str, column: str) -> Stats:
    try:
        with open(f"{folder}/{name}", encoding="utf-8-sig", errors="replace") as file:
            return parse_stats(file.read(), column)
    except OSError as error:
        raise Damaged(f"{name} cannot be read ({error.strerror})") from error
    except Damaged as error:
        raise Damaged(f"{name} {error}") from error


def _known(values: dict[str, float]) -> dict[str, float]:
    return {measure: value for name, value in values.items() if (measure := measure_named(name))}


def _read_stats(scan: Scan, part: str, names: list[str]) -> None:
    if part == "aparc":
        both = [_parse(scan.path, name, "ThickAvg") for name in names]
        if ("insula" in both[0].rows) != ("insula" in both[1].rows):
            raise Damaged(f"{names['insula' in both[0].rows]} is cut off before its last region")
        for side, stats in enumerate(both):
            scan.measures |= {THICKNESSES[name][side]: mm for name, mm in stats.rows.items() if name in THICKNESSES}
    else:
        stats = _parse(scan.path, names[0], "Volume_mm3")
        if part == "aseg":
            scan.measures |= _known(stats.rows) | _known(stats.totals)
            if stats.has_wrong_totals:
                text = "its voxels are not 1 mm, and its totals of cortex and white matter predate FreeSurfer 7's fix"
                scan.warn(BrainReason.OLD_TOTALS, f"{text} (BrainVolStatsFixed)")
        else:
            scan.measures |= {name: mm3 for name, mm3 in _known(stats.rows).items() if name.startswith("wm-")}
    scan.version = scan.version or stats.version


def _read_segmentation(scan: Scan, part: str, names: list[str]) -> None:
    from dkrlvoc.datasets.freesurfer import segmentations

    if part == "aparc":
        for side, name in enumerate(names):
            scan.measures |= segmentations.thicknesses(scan.path, name, side)
    else:
        count = segmentations.aseg_volumes if part == "aseg" else segmentations.white_volumes
        scan.measures |= count(scan.path, names[0])


def _find_tiv(scan: Scan, stats_files: dict[str, list[str]]) -> None:
    for part, names in stats_files.items():
        totals = _known(_parse(scan.path, names[0], "ThickAvg" if part == "aparc" else "Volume_mm3").totals)
        if TIV in totals:
            scan.measures[TIV] = totals[TIV]
            return
    if not runs.has_content(scan.path / runs.TALAIRACH):
        scan.absent.append(runs.TALAIRACH)
        return
    try:
        numbers = (scan.path / runs.TALAIRACH).read_text().partition("Linear_Transform")[2].partition(";")[0]
        matrix = np.array(numbers.replace("=", " ").split(), dtype=float).reshape(3, 4)
        scan.measures[TIV] = TEMPLATE_TIV / float(np.linalg.det(matrix[:, :3]))
    except (OSError, ValueError, ZeroDivisionError) as error:
        raise Damaged(f"{runs.TALAIRACH} holds no linear transform") from error
