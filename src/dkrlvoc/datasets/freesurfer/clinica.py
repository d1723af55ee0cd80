"""Clinica's regional measures: a few small tables for each scan, named after it."""

import re
from pathlib import Path

from dkrlvoc.datasets.freesurfer.identity import identify
from dkrlvoc.datasets.freesurfer.regions import measure_named
from dkrlvoc.datasets.freesurfer.scan import Scan
from dkrlvoc.datasets.keys import SheetKeys
from dkrlvoc.datasets.reasons import Reason
from dkrlvoc.datasets.sheets.sheet import read_sheet
from dkrlvoc.errors import InputError


def read_regional_measures(path: Path) -> tuple[Scan, dict[str, float]]:
    """The scan that one file belongs to, and the file's values under the names of a group table's columns."""
    name = re.split(r"_(?:T1w|hemi-|parcellation-|segmentationVolumes)", path.name)[0]
    # A longitudinal run's files are named after its visit and its base.
    name = re.sub(r"^(sub-[^_]+)(_ses-[^_]+)(_long-.+)", r"\1\2.long.\1\3", name)
    scan = Scan(name, str(path.parent), lines=[(path, 0)])
    identify(scan, [name])
    try:
        sheet = read_sheet(path, SheetKeys(separator="\t", decimal=".", header_row=1))
        if not sheet.find("label_name"):
            # Older releases wrote one row, as FreeSurfer's own programs do.
            return scan, {column: sheet.numbers(column)[0] for column in sheet.columns if measure_named(column)}
        suffix = "_thickness" if path.stem.endswith("thickness") else "_volume"
        return scan, dict(zip(sheet.text("label_name") + suffix, sheet.numbers("label_value"), strict=True))
    except (InputError, KeyError):
        scan.exclude(Reason.DAMAGED, f"{path.name} is not a table of regions and their values")
        return scan, {}
