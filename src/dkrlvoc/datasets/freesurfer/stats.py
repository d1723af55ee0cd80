"""The .stats files that mri_segstats and mris_anatomical_stats write."""

import math
import re
from dataclasses import dataclass

# "# Measure Structure, Name, Description, value, unit". FreeSurfer 6 drops the comma after one name.
_MEASURE = re.compile(r"#\s*Measure\s+([^,\s]+)\s*,\s*([^,\s]+).*,([^,]*),[^,]*$")
_RELEASE = re.compile(r"(?<![\d.])v?([4-9]\.\d+)\.\d+")
# Before version 7 a file gives only the CVS revision of a source file.
_REVISIONS = {
    "mri_segstats.c,v 1.75.2.2 ": "5.1", "mri_segstats.c,v 1.75.2.9 ": "5.3", "mrisurf.c,v 1.693.2.7 ": "5.3",
    "mri_segstats.c,v 1.121 ": "6.0", "mrisurf.c,v 1.781.2.6 ": "6.0",
}  # fmt: skip


class Damaged(ValueError):
    """A file of one run cannot be trusted. That run is excluded, and the others go on."""


@dataclass
class Stats:
    # The value of each table row, by structure, and of each "# Measure" line, by both of its names.
    rows: dict[str, float]
    totals: dict[str, float]
    version: str
    # Before version 7 the totals took every voxel for 1 mm³. Files written since say that this was fixed.
    has_wrong_totals: bool


def release_in(text: str) -> str:
    """The FreeSurfer release, such as 7.4, in a version line or a build stamp; empty if it names none."""
    if "$Id" in text:
        return next((release for revision, release in _REVISIONS.items() if revision in text), "")
    match = _RELEASE.search(text)
    return match[1] if match else ""


def parse_stats(text: str, column: str) -> Stats:
    """Read one column of a stats file, such as Volume_mm3 or ThickAvg."""
    headers: list[str] = []
    table: list[list[str]] = []
    totals: dict[str, float] = {}
    version = announced = ""
    voxel_volume = 1.0
    for line in text.splitlines():
        if "#" not in line:
            if cells := line.split():
                table.append(cells)
        elif "Measure" in line and (measure := _MEASURE.match(line.strip())):
            totals[measure[1]] = totals[measure[2]] = _number(measure[3])
        elif "ColHeaders" in line:
            headers = line.partition("ColHeaders")[2].split()
        elif "NRows" in line:
            announced = line.partition("NRows")[2].strip()
        elif "VoxelVolume_mm3" in line:
            voxel_volume = _number(line.partition("VoxelVolume_mm3")[2])
        elif "cvs_version" in line:
            version = version or release_in(line)

    if not headers or not table:
        raise Damaged("has no table: it is cut off, or is no stats file")
    if column not in headers or "StructName" not in headers:
        raise Damaged(f"has no {column} column for its structures")
    if any(len(cells) != len(headers) for cells in table):
        raise Damaged(f"is cut off or garbled: a row does not have its {len(headers)} columns")
    name_at, value_at = headers.index("StructName"), headers.index(column)
    rows = {cells[name_at]: _number(cells[value_at]) for cells in table}
    if len(rows) < len(table) and len({(cells[name_at], cells[value_at]) for cells in table}) > len(rows):
        raise Damaged("gives two values for one structure")
    # Rows are numbered, which tells a lost end from a region that was never there.
    if announced.isdigit() and len(rows) < int(announced) and all(cells[0] != announced for cells in table):
        raise Damaged(f"is cut off after {len(rows)} of its {announced} rows")
    # Surface files announce no count, but end with these two parcels.
    if column == "ThickAvg" and not rows.keys() & {"transversetemporal", "insula"}:
        raise Damaged(f"is cut off after {len(rows)} regions")
    unfixed = version < "7" and "BrainVolStatsFixed" not in text
    return Stats(rows, totals, version, unfixed and abs(voxel_volume - 1) > 0.01)


def _number(text: str) -> float:
    """NaN for what is no number; that matters only if the value is one that is used."""
    try:
        return float(text)
    except ValueError:
        return math.nan
