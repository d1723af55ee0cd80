"""The paper's public tables and where their files are. Light enough to import while the workflow is planned."""

from functools import cache
from pathlib import Path
from typing import Any

import yaml

from dkrlvoc.errors import InputError


@cache
def catalogue() -> dict[str, dict[str, Any]]:
    """Each set's entry by name; benchmarks.yaml explains the keys."""
    return yaml.safe_load(Path(__file__).with_name("benchmarks.yaml").read_text(encoding="utf-8"))


def find_file(root: Path, file: dict[str, Any], benchmark: str, alone: bool) -> Path:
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
