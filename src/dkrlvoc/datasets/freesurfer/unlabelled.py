"""The labels of scans that no sheet gives any: their folders', or else all are targets."""

import re
from collections.abc import Collection

import pandas as pd

from dkrlvoc.datasets.cohort import UNLABELLED
from dkrlvoc.datasets.freesurfer.identity import person_in
from dkrlvoc.datasets.freesurfer.kind import FreeSurfer
from dkrlvoc.datasets.freesurfer.scan import Scan
from dkrlvoc.datasets.freesurfer.table_columns import measure_columns
from dkrlvoc.datasets.join import check_unlabelled
from dkrlvoc.datasets.labels import clean_labels, fold
from dkrlvoc.datasets.reasons import Reason
from dkrlvoc.datasets.sheets.sheet import Sheet


def make_targets(scans: list[Scan], sheets: list[Sheet], covariates: Collection[str]) -> None:
    for sheet in sheets:
        # Besides measures, UCSF's tables have a STATUS of their processing.
        ucsf = [column for column in sheet.columns if re.fullmatch(r"ST\d+[A-Z]+", column)]
        status = sheet.find("STATUS") if ucsf else None
        check_unlabelled(sheet, {*measure_columns(sheet), *ucsf, status, *map(sheet.find, covariates)})
    for scan in scans:
        scan.label = UNLABELLED


def label_by_folder(scans: list[Scan], source: FreeSurfer, needs_label: bool) -> bool:
    """A folder that a task names is a label. So are the others at its depth, such as MCI beside CN and AD."""
    folders = sorted({folder for scan in scans for folder in scan.folders})
    renamed = dict(zip(folders, clean_labels(pd.Series(folders, dtype=str), source.label_map), strict=True))
    in_tasks = {fold(name) for name in source.task_labels()}
    routes = {scan: [renamed[folder] for folder in reversed(scan.folders)] for scan in scans}
    depths = {
        scan: max(named)
        for scan, route in routes.items()
        if (named := [depth for depth, folder in enumerate(route) if fold(folder) in in_tasks])
    }
    labels = {scan: routes[scan][depth] for scan, depth in depths.items()}
    if len(shared := set(depths.values())) == 1:
        depth = shared.pop()
        beside = {scan: route[depth] for scan, route in routes.items() if len(route) > depth}
        labels |= {scan: folder for scan, folder in beside.items() if not person_in(folder)}
    # A study's own folder may be called AD. With nothing beside it, it sets no scan apart.
    if not labels or (not source.tasks and len(labels) == len(scans) and len(set(labels.values())) == 1):
        return False
    for scan in scans:
        scan.label = labels.get(scan, "")
        if needs_label and not scan.label:
            scan.exclude(Reason.NO_LABEL, "lies in none of the folders that give the other scans their labels")
    return True
