"""Whether one scan's values can be true, by the limits of any head and beside the other scans."""

import math
from statistics import fmean, median

from dkrlvoc.datasets.freesurfer.morphometry import PARTS, brain_features, disease_direction
from dkrlvoc.datasets.freesurfer.regions import BLOCK_MEASURES, CORTEX, TIV, WHITE_MATTER
from dkrlvoc.datasets.freesurfer.scan import BrainReason, Scan
from dkrlvoc.datasets.reasons import Reason
from dkrlvoc.datasets.samples import usable
from dkrlvoc.datasets.sheets.missing_codes import USUAL_CODES, describe_doubt
from dkrlvoc.lists import first_few

# Limits of what a head can be, from a small child's up. Brain over eTIV passes 1 in some healthy adults.
TIV_RANGE = (700_000.0, 2_600_000.0)
LOW_FILLING, DOUBTFUL_FILLING, IMPOSSIBLE_FILLING = 0.58, 1.1, 1.3
THICKNESS_RANGE = (0.8, 7.0)
# No set of regions has a median volume outside these, unless it is in another unit than mm³.
_MEDIAN_VOLUME_RANGE = (100.0, 500_000.0)

# A whole brain is unlike the others beyond four of their standard deviations, kept between these two ratios.
_UNLIKE_RATIOS = {"thickness": (1.1, 1.17), "subcortical": (1.2, 1.3), "white_matter": (1.3, 1.4)}
_FEWEST_TO_COMPARE = 10

# The temporal horn can be closed, so that its volume on one side is truly zero.
_MAY_BE_ZERO = ("Left-Inf-Lat-Vent", "Right-Inf-Lat-Vent")

# For each block, the median and the standard deviation of the logs of a cohort's overall sizes.
Typical = dict[str, list[float]]


def _parts_by_block(names: list[str]) -> dict[str, list[str]]:
    parts = [part for name in names for part in PARTS[name]]
    blocks = {block: [part for part in parts if part in measures] for block, measures in BLOCK_MEASURES.items()}
    return {block: own for block, own in blocks.items() if own}


def screen(scans: list[Scan], names: list[str]) -> None:
    """Exclude the scans that lack a part of the named features, or whose values cannot be true."""
    blocks = _parts_by_block(names)
    parts = [part for own in blocks.values() for part in own]
    thicknesses = blocks.get("thickness", [])
    volumes = [own for block, own in blocks.items() if block != "thickness"]
    for scan in usable(scans):
        measures = scan.measures
        lacking = [part for part in parts if not 0 < measures.get(part, 0) < math.inf]
        if len(closed := [part for part in lacking if part in _MAY_BE_ZERO and measures.get(part) == 0]) == 1:
            scan.warn(BrainReason.ZERO_VOLUME, f"{closed[0]} is zero")
            lacking.remove(closed[0])
        if failed := [column for block, column in scan.failed.items() if block in blocks]:
            scan.exclude(BrainReason.VISUAL_CHECK, f"{failed[0]} is Fail: these regions failed ADNI's visual check")
        elif flat := [part for part in lacking if part in thicknesses and measures.get(part) == 0]:
            scan.exclude(BrainReason.IMPOSSIBLE_THICKNESS, f"zero thickness in {first_few(flat)}")
        elif lacking:
            cause = f": no {first_few(scan.absent)}" if scan.absent else ""
            scan.exclude(BrainReason.LACKS_REGIONS, f"lacks {first_few(lacking, 3)}{cause}")
        if scan.usable and thicknesses:
            _check_thicknesses(scan, {part: measures[part] for part in thicknesses})
        if scan.usable and volumes:
            _check_volumes(scan, [[measures[part] for part in own] for own in volumes])


def _check_thicknesses(scan: Scan, values: dict[str, float]) -> None:
    least, most = THICKNESS_RANGE
    # Each hemisphere comes from a file of its own.
    for side in ("lh", "rh"):
        if not least <= (usual := median(mm for part, mm in values.items() if part.startswith(side))) <= most:
            scan.exclude(BrainReason.OTHER_UNITS, f"its thicknesses are not in mm: their median is {usual:.3g}")
    if thick := [part for part, mm in values.items() if mm > most]:
        text = f"impossible thickness of {values[thick[0]]:g} mm in {thick[0]}"
        scan.exclude(BrainReason.IMPOSSIBLE_THICKNESS, text)


def _check_volumes(scan: Scan, blocks: list[list[float]]) -> None:
    tiv = scan.measures.get(TIV, math.nan)
    inside = [part for part in BLOCK_MEASURES["subcortical"] if part != "CSF" or not scan.has_outer_csf]
    filling = sum(scan.measures.get(part, 0) for part in inside) / tiv if tiv else math.nan
    size, fit = f"TIV of {tiv:,.0f} mm³", f"the brain is {filling:.2f} times as large"
    least, most = _MEDIAN_VOLUME_RANGE
    if odd := [usual for usual in map(median, blocks) if not least <= usual <= most]:
        cause = "were they divided by the TIV already?" if odd[0] < 0.1 else f"their median is {odd[0]:.3g}"
        scan.exclude(BrainReason.OTHER_UNITS, f"its volumes are not in mm³; {cause}")
    elif math.isnan(tiv):
        scan.exclude(BrainReason.IMPOSSIBLE_TIV, "has no TIV (estimated intracranial volume) to divide its volumes by")
    elif any(TIV_RANGE[0] <= tiv * factor <= TIV_RANGE[1] for factor in (1e3, 1e6)):
        scan.exclude(BrainReason.OTHER_UNITS, f"its TIV of {tiv:.4g} is not in mm³, as its other volumes are")
    elif not TIV_RANGE[0] <= tiv <= TIV_RANGE[1]:
        cause = "" if scan.version == "SynthSeg" else ": the Talairach registration has probably failed"
        scan.exclude(BrainReason.IMPOSSIBLE_TIV, f"impossible {size}{cause}")
    elif filling > IMPOSSIBLE_FILLING:
        scan.exclude(BrainReason.IMPOSSIBLE_TIV, f"impossible {size}: {fit}")
    elif filling > DOUBTFUL_FILLING:
        scan.warn(BrainReason.DOUBTFUL_TIV, f"doubtful {size}: {fit}")
    elif filling < LOW_FILLING and {CORTEX, WHITE_MATTER} <= scan.measures.keys():
        text = f"doubtful {size}: the brain fills only {filling:.0%} of it, so it may be too large, or atrophy severe"
        scan.warn(BrainReason.DOUBTFUL_TIV, text)


def exclude_codes(scans: list[Scan], names: list[str], ranges: dict[str, list[float]]) -> None:
    """A table's 9999 is no longer seen in a feature, so it is judged by how far it takes one from the model's range."""
    codes, names = set(USUAL_CODES.tolist()), [name for name in names if name in ranges]
    for scan in usable(scans):
        for part in [part for part, value in scan.measures.items() if value in codes and scan.lines]:
            both = brain_features([scan.measures, scan.measures | {part: math.nan}], names)
            for name, (value, without) in both.items():
                low, high = ranges[name]
                if math.isnan(without) and abs(value - (low + high) / 2) > high - low:
                    text = f"{describe_doubt(scan.measures[part], part)}; settle it with --missing-values"
                    scan.exclude(Reason.MISSING_CODE, text)


def _log_sizes(scans: list[Scan], names: list[str]) -> dict[str, list[float]]:
    """Of each block in each scan: the mean thickness, or the share of the TIV that its tissue fills."""
    tissue = _parts_by_block([name for name in names if disease_direction(name) < 0])
    return {
        block: [
            math.log(fmean(s.measures[part] for part in parts) / (1 if block == "thickness" else s.measures[TIV]))
            for s in scans
        ]
        for block, parts in tissue.items()
        # One or two regions can truly be far from the usual.
        if len(parts) >= 8
    }


def typical_of(scans: list[Scan], names: list[str]) -> Typical:
    sizes = _log_sizes(usable(scans), names) if len(usable(scans)) >= _FEWEST_TO_COMPARE else {}
    centres = {block: median(logs) for block, logs in sizes.items()}
    spreads = {block: 1.4826 * median(abs(log - centres[block]) for log in logs) for block, logs in sizes.items()}
    return {block: [round(centres[block], 3), round(spreads[block], 3)] for block in sizes}


def compare_sizes(scans: list[Scan], names: list[str], typical: Typical) -> None:
    """Find whole brains that are far larger or smaller than the `typical` ones.

    A thin cortex may be disease, which the score shows. No disease thickens all of it or fills the head, and either
    would hide atrophy, so such a scan is doubted. Too little brain for its TIV can be either, and is only warned of.
    """
    kept = usable(scans)
    for block, logs in _log_sizes(kept, names).items():
        if block not in typical or (block == "white_matter" and "subcortical" in _parts_by_block(names)):
            continue
        (centre, spread), (least, most) = typical[block], map(math.log, _UNLIKE_RATIOS[block])
        limit = min(max(4 * spread, least), most)
        for scan, log in zip(kept, logs, strict=True):
            excess = log - centre
            share = f"{math.exp(excess):.2f} times"
            if block == "thickness":
                if excess > limit:
                    scan.doubt(BrainReason.TOO_THICK, f"its whole cortex is {share} as thick as the cohort's")
            elif abs(excess) > limit and BrainReason.DOUBTFUL_TIV not in dict(scan.findings):
                cause = "too small" if excess > 0 else "too large, or atrophy severe"
                text = f"doubtful TIV: the brain fills {share} its usual share of it, so the TIV may be {cause}"
                (scan.doubt if excess > 0 else scan.warn)(BrainReason.DOUBTFUL_TIV, text)
