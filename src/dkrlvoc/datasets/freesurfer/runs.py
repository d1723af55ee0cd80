"""Finding FreeSurfer runs and group tables on disk. The Snakefile imports this, so it needs no other package."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from dkrlvoc.errors import InputError

# Parcellations in order of preference: FreeSurfer's own, FastSurfer 2, FastSurfer 1, and FreeSurfer's DKT.
_PARCELLATIONS = ("aparc", "aparc.DKTatlas.mapped", "aparc.mapped", "aparc.DKTatlas", "aparc.DKTatlas40")
_WHITE_PARCELLATIONS = ("wmparc", "wmparc.DKTatlas.mapped", "wmparc.mapped")

# For each part of a run, the sets of files that can supply it. The first set with a file on disk is used.
STATS = {
    "aseg": [["stats/aseg.stats"]],
    "aparc": [[f"stats/lh.{name}.stats", f"stats/rh.{name}.stats"] for name in _PARCELLATIONS],
    "wmparc": [[f"stats/{name}.stats"] for name in _WHITE_PARCELLATIONS],
}
SEGMENTATIONS = {
    "aseg": [["mri/aseg.mgz"]],
    "aparc": [[f"label/lh.{name}.annot", f"label/rh.{name}.annot"] for name in _PARCELLATIONS],
    "wmparc": [[f"mri/{name}.mgz"] for name in _WHITE_PARCELLATIONS],
}
THICKNESS_MAPS = ("surf/lh.thickness", "surf/rh.thickness")
TALAIRACH = "mri/transforms/talairach.xfm"
BUILD_STAMP = "scripts/build-stamp.txt"
BASE_TIMEPOINTS = ("base-tps", "base-tps.fastsurfer")
ANATOMY = "mri/norm.mgz"
# Those of Clinica's regional measures that are read.
CLINICA_FILE = re.compile(r"sub-.+_(segmentationVolumes|parcellation-wm_volume|parcellation-desikan_thickness)\.tsv")

_RUN_FOLDERS = {"stats", "mri", "surf", "label", "scripts", "touch"}
_SIGNS_OF_A_RUN = [
    *(name for source in (STATS, SEGMENTATIONS) for sets in source.values() for names in sets for name in names),
    *(BUILD_STAMP, "scripts/recon-all.log", "scripts/recon-all.done", "mri/orig", "mri/orig.mgz", "surf/lh.white"),
]
_TABLE_SUFFIXES = {".tsv", ".csv", ".txt", ".dat", ".tab", ".table", ".stats", ".xlsx", ".xls", ".ods"}


@dataclass(frozen=True)
class Place:
    """A file or folder, with the names that lead to it from the path that the user gave (that path's included)."""

    path: Path
    parts: tuple[str, ...]

    @property
    def is_named(self) -> bool:
        """By the user, and not merely found in a folder."""
        return len(self.parts) == 1

    @property
    def route(self) -> tuple[str, ...]:
        """Its parts, which for a named one, such as sub-01/ses-2 or CN/aseg.txt, start at the folder above."""
        return (self.path.absolute().parent.name, *self.parts) if self.is_named else self.parts


@dataclass
class Found:
    runs: list[Place] = field(default_factory=list)
    # Files that may be group tables.
    tables: list[Place] = field(default_factory=list)
    # Everything else, with what it is.
    strays: dict[Place, str] = field(default_factory=dict)


def has_content(path: str | Path) -> bool:
    """False for what is missing or empty, and for the links that git-annex leaves in place of files."""
    try:
        return os.stat(path).st_size > 0
    except OSError:
        return False


def files_of(folder: Path, source: dict[str, list[list[str]]]) -> dict[str, list[str]]:
    """The files to read for each part that a run has, from STATS or SEGMENTATIONS."""
    chosen = {}
    for part, sets in source.items():
        for names in sets:
            if any(has_content(f"{folder}/{name}") for name in names):
                chosen[part] = names
                break
    return chosen


def find(paths: Sequence[str]) -> Found:
    """Everything under the given paths, without looking inside runs. Hidden files and folders are passed over."""
    found = Found()
    roots = {os.path.abspath(root): Path(root) for root in paths}
    for absolute, root in sorted(roots.items()):
        place = Place(root, (os.path.basename(absolute),))
        if root.is_file():
            found.tables.append(place)
            continue
        if not root.is_dir():
            raise InputError(f"{root} does not exist. Set `path` to a FreeSurfer subjects folder or to group tables.")
        runs, strays = _search(place, visited=set(root.resolve().parents))
        tables = [] if runs else [table for stray in strays for table in _tables_at(stray)]
        if not runs and not tables and place not in strays:
            # Named by the user, so it is meant as a subject, however little it holds.
            runs, strays = [place], {}
        with_tables = {table.parts[:2] for table in tables}
        found.runs += runs
        found.tables += tables
        found.strays |= {stray: what for stray, what in strays.items() if stray.parts[:2] not in with_tables}
    found.runs = list({os.path.abspath(run.path): run for run in found.runs}.values())
    return found


def _tables_at(stray: Place) -> list[Place]:
    """The file itself, or the tables that Clinica keeps for each scan deep inside a folder."""
    if os.path.isfile(stray.path):
        other_of_clinica = "_parcellation-" in stray.path.name and not CLINICA_FILE.fullmatch(stray.path.name)
        return [stray] if stray.path.suffix.lower() in _TABLE_SUFFIXES and not other_of_clinica else []
    files = sorted(stray.path.rglob("sub-*.tsv")) if os.path.isdir(stray.path) and not stray.path.is_symlink() else []
    inside = (file for file in files if CLINICA_FILE.fullmatch(file.name))
    return [Place(file, (*stray.parts, *file.relative_to(stray.path).parts)) for file in inside]


def _search(folder: Place, visited: set[Path]) -> tuple[list[Place], dict[Place, str]]:
    if folder.parts[-1].startswith("fsaverage") or folder.parts[-1].endswith(".EC_average"):
        return [], {folder: "FreeSurfer's template, not a participant"}
    try:
        names = sorted(name for name in os.listdir(folder.path) if not name.startswith((".", "~$", "__MACOSX")))
    except OSError as error:
        return [], {folder: f"a folder that cannot be read ({error.strerror})"}
    run_folders = _RUN_FOLDERS.intersection(names)
    if run_folders and any(os.path.lexists(f"{folder.path}/{name}") for name in _SIGNS_OF_A_RUN):
        return [folder], {}
    if (real := folder.path.resolve()) in visited:
        return [], {folder: "a link to a folder that is already searched, or that holds this one"}
    visited.add(real)

    runs: list[Place] = []
    strays: dict[Place, str] = {}
    for name in names:
        child = Place(folder.path / name, (*folder.parts, name))
        if os.path.isdir(child.path):
            child_runs, child_strays = _search(child, visited)
            runs += child_runs
            strays |= child_strays
        else:
            strays[child] = "not a FreeSurfer run" if os.path.exists(child.path) else "a broken link"
    # A project has folders called scripts and stats too, so these alone mark a run only where none lies below.
    if not runs and not folder.is_named:
        return ([folder], {}) if run_folders - {"scripts"} else ([], {folder: "a folder with no FreeSurfer output"})
    return runs, strays


def input_files(paths: Sequence[str]) -> list[Path]:
    """Every file whose content can affect the result, and the folders that count by their names alone."""
    found = find(paths)
    files = [table.path for table in found.tables] + [stray.path for stray in found.strays if os.path.isdir(stray.path)]
    for run in found.runs:
        names = [name for names in files_of(run.path, STATS).values() for name in names]
        names += [BUILD_STAMP, *BASE_TIMEPOINTS]
        if os.path.isdir(f"{run.path}/mri") or os.path.isdir(f"{run.path}/label"):
            names += [name for names in files_of(run.path, SEGMENTATIONS).values() for name in names]
            names += [*THICKNESS_MAPS, TALAIRACH, ANATOMY]
        files += [run.path / name for name in names if has_content(f"{run.path}/{name}")] or [run.path]
    return sorted(files, key=str)
