"""The files behind a dataset, listed without importing anything heavy."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dkrlvoc.datasets.benchmark.catalogue import benchmark_files
from dkrlvoc.datasets.freesurfer.runs import input_files
from dkrlvoc.datasets.images.files import all_files, files_under
from dkrlvoc.datasets.registry import IMAGE_KINDS


def must_fetch(spec: dict[str, Any], demo: bool) -> bool:
    """Whether the data are still to be downloaded or, in the demo, written."""
    if spec["kind"] == "benchmark":
        return "path" not in spec and not all(path.exists() for path in benchmark_files(spec))
    if not demo and not spec.get("download"):
        return False
    path = Path(spec["path"])
    return not path.exists() or (path.is_dir() and not any(path.iterdir()))


def _sheet(options: Mapping[str, Any]) -> list[Path]:
    return [Path(options["labels"])] if "labels" in options else []


def data_files(spec: dict[str, Any]) -> list[Path]:
    if spec["kind"] in IMAGE_KINDS:
        return all_files(spec) + _sheet(spec)
    if spec["kind"] == "freesurfer":
        return input_files(spec["path"]) + _sheet(spec)
    return benchmark_files(spec) if spec["kind"] == "benchmark" else [Path(spec["path"])]


def case_files(spec: dict[str, Any]) -> list[Path]:
    """Those that `apply_to` names."""
    options = spec.get("apply_to", {"path": []})
    paths = [Path(path) for path in options["path"]]
    if spec["kind"] == "freesurfer" and paths and all(path.exists() for path in paths):
        return input_files(options["path"]) + _sheet(options)
    return [file for path in paths for file in (files_under(path) if path.is_dir() else [path])] + _sheet(options)
