"""Downloading the public benchmark tables, and reading their original files."""

import re
import shutil
import zipfile
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd

from dkrlvoc.datasets.benchmark.kind import Benchmark
from dkrlvoc.datasets.download import fetch
from dkrlvoc.datasets.keys import SheetKeys
from dkrlvoc.datasets.sheets.sheet import read_sheet
from dkrlvoc.errors import InputError
from dkrlvoc.files import replacing

UCI = "https://archive.ics.uci.edu/ml/machine-learning-databases"


def download(source: Benchmark) -> None:
    mirror = source.download_url
    for file, path in zip(source.entry["files"], source.files(), strict=True):
        url, name = file["url"], PurePosixPath(file["url"]).name
        if "://" not in url:
            url = f"{(mirror or UCI).rstrip('/')}/{url}"
        elif mirror:
            url = f"{mirror.rstrip('/')}/{name}"
        fetched = fetch(url, path.parent, name, file.get("sha256"))
        if fetched.suffix == ".zip":
            _extract(fetched, path)


def _extract(archive_path: Path, path: Path) -> None:
    """Copy out the one member named like `path`, so that no name in the archive decides where anything goes."""
    try:
        with zipfile.ZipFile(archive_path) as archive:
            members = {PurePosixPath(name).name: name for name in archive.namelist()}
            with archive.open(members[path.name]) as member, replacing(path) as scratch, scratch.open("wb") as copy:
                shutil.copyfileobj(member, copy)
    except (zipfile.BadZipFile, KeyError) as error:
        raise InputError(f"{archive_path} is no archive with {path.name} in it. Delete it and run again.") from error


def read_cells(path: Path, entry: dict[str, Any]) -> pd.DataFrame:
    """A file's cells as text, indexed by line. Columns have their names or, without a header, their positions."""
    if not path.is_file():
        raise InputError(f"{path} does not exist. Let the workflow download it, or set `path` to its folder.")
    if entry.get("format") == "sheet":
        sheet = read_sheet(path, SheetKeys.from_dict(entry))
        return pd.DataFrame({column: sheet.text(column) for column in sheet.columns}).set_axis(sheet.lines)
    rows = {}
    section: list[str] = []
    for number, line in enumerate(path.read_text(encoding="latin-1").splitlines(), start=1):
        if entry.get("format") == "shell archive":
            if opening := re.match(r"sed .*>\s*(\w+)\s*<<", line):
                section = [opening[1]]
            # The archive's other members are prose.
            line = line[1:] if line.startswith("-") and set(section) & set(entry["labels"]) else ""
        # ARFF's declarations and comments start with @ and %.
        if (cells := re.findall(r"[^,\s\x1a]+", line)) and cells[0][0] not in "@%":
            rows[number] = cells + section
    return pd.DataFrame.from_dict(rows, orient="index").fillna("")
