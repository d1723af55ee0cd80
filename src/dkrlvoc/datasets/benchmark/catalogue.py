"""The paper's public tables and where their files are. Light enough to import while the workflow is planned."""

from functools import cache
from pathlib import Path
from typing import Any

import yaml

from dkrlvoc.errors import InputError, suggest


@cache
def catalogue() -> dict[str, dict[str, Any]]:
    """Each set's entry by name; benchmarks.yaml explains the keys."""
    return yaml.safe_load(Path(__file__).with_name("benchmarks.yaml").read_text(encoding="utf-8"))


def benchmark_entry(spec: dict[str, Any]) -> dict[str, Any]:
    if spec["name"] not in catalogue():
        raise InputError(
            f"There is no benchmark '{spec['name']}' (key `name`). {suggest(spec['name'], catalogue(), most=20)}"
        )
    return catalogue()[spec["name"]]


def benchmark_files(spec: dict[str, Any]) -> list[Path]:
    """Where the set's files are under `path` or, without one, where they are once downloaded."""
    files = benchmark_entry(spec)["files"]
    if spec.get("path"):
        return [_find(Path(spec["path"]), file, spec["name"], alone=len(files) == 1) for file in files]
    if not all("url" in file for file in files):
        raise InputError(
            f"The benchmark '{spec['name']}' has no public download. "
            f"Set `path` to your copy of {files[0]['name']}, or to its folder."
        )
    return [Path(spec["download_dir"], spec["name"], file["name"]) for file in files]


def _find(root: Path, file: dict[str, Any], benchmark: str, alone: bool) -> Path:
    if alone and root.is_file():
        return root
    if not root.is_dir():
        raise InputError(f"{root} is not a folder. Set `path` to the folder that holds {file['name']}.")
    names = {name.casefold() for name in (file["name"], *file.get("also_named", []))}
    for depth in range(4):
        found = sorted(path for path in root.glob("*/" * depth + "*") if path.name.casefold() in names)
        # A name like data.csv may also belong to another set.
        found = [path for path in found if benchmark in str(path.relative_to(root)).casefold()] or found
        if found:
            return found[0]
    download = ", or remove `path` to download it" if "url" in file else ""
    raise InputError(f"{root} does not hold {file['name']}, which '{benchmark}' needs. Put it there{download}.")
