"""Short strings that change when a job's files or code do, since Snakemake sees neither by itself."""

import hashlib
import os
import re
from collections.abc import Iterable
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path
from stat import S_ISDIR
from zlib import crc32

from dkrlvoc.config.bundle import PACKAGE

SHARD_FILES = 256
_IMPORT = re.compile(r"^\s*from (dkrlvoc[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
# A new line in a registry changes no existing result.
_REGISTRY = "registry.py"


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]


def _stamp(path: str | Path) -> bytes:
    try:
        status = os.stat(path)
    except OSError:
        return os.fsencode(path)
    # A folder's time changes with files that do not matter; those that do are listed themselves.
    return os.fsencode(path if S_ISDIR(status.st_mode) else f"{path} {status.st_size} {status.st_mtime_ns}")


def of_files(paths: Iterable[str | Path]) -> str:
    return _digest(map(_stamp, paths))


@cache
def _imports(module: str) -> tuple[Path | None, list[str]]:
    path = PACKAGE.parent.joinpath(*module.split(".")).with_suffix(".py")
    if not path.is_file():
        return None, []
    statements = _IMPORT.findall(path.read_text(encoding="utf-8"))
    # What is imported from a package may be a module.
    named = [f"{source}.{name}" for source, names in statements for name in re.findall(r"\w+", names)]
    return path, [source for source, _ in statements] + named


@cache
def of_code(*modules: str) -> str:
    """Of these modules of the package, all that they import from it, and the data files beside them."""
    seen, waiting, files = set(), list(modules), set()
    while waiting:
        if (module := waiting.pop()) not in seen:
            seen.add(module)
            path, imported = _imports(module)
            waiting += imported
            files |= {path} if path and path.name != _REGISTRY else set()
    for folder in {path.parent for path in files} - {PACKAGE}:
        files |= {path for path in folder.rglob("*") if path.suffix in (".yaml", ".html", ".css", ".tsv", ".j2")}
    return _digest(path.read_bytes() for path in sorted(files))


def of_user_module(module: str) -> str:
    """Of a module or package in the working directory. Installed libraries are the environment's business."""
    spec = PathFinder.find_spec(module.partition(".")[0], [os.getcwd()])
    folders = spec and spec.submodule_search_locations
    files = [path for folder in folders for path in sorted(Path(folder).rglob("*.py"))] if folders else []
    return _digest(path.read_bytes() for path in files or ([Path(spec.origin)] if spec and spec.origin else []))


def shards(paths: list[Path], most: int = SHARD_FILES) -> dict[str, list[str]]:
    """Files by the last bits of their names' hashes. A shard splits only when it is full, so the others stay put."""

    def split(name: str, members: list[tuple[int, str]]) -> dict[str, list[str]]:
        depth = len(name) - 1
        if len(members) <= most or depth == 32:
            return {name: [path for _, path in members]} if members else {}
        halves = [[member for member in members if member[0] >> depth & 1 == bit] for bit in (0, 1)]
        return split(f"{name}0", halves[0]) | split(f"{name}1", halves[1])

    return split("s", [(crc32(os.fsencode("/".join(path.parts[-2:]))), str(path)) for path in paths])
