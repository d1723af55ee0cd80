"""Short strings that change when a job's files or code do, since Snakemake sees neither by itself."""

import hashlib
import os
import re
from collections.abc import Iterable
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from stat import S_ISDIR
from zlib import crc32

from dkrlvoc.config.bundle import PACKAGE

_IMPORT = re.compile(r"^[ \t]*(?:from ([\w.]+) import (\([^)]*\)|.*)|import (.*))", re.MULTILINE)
# A new line in a registry changes no existing result. A rule names the entry that its job uses.
_REGISTRY = re.compile(r"dkrlvoc\..*\.registry")


def digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]


def _stamp(path: str | Path) -> bytes:
    try:
        status = os.stat(path)
    except OSError:
        return os.fsencode(path)
    # A folder's time changes with files that do not matter; those that do are listed themselves.
    return os.fsencode(path if S_ISDIR(status.st_mode) else f"{path} {status.st_size} {status.st_mtime_ns}")


def of_files(paths: Iterable[str | Path]) -> str:
    return digest(map(_stamp, paths))


@cache
def _file_of(module: str) -> Path | None:
    """Of a module of ours or in the working directory. Installed libraries are the environment's business."""
    stem = (PACKAGE.parent if module.startswith("dkrlvoc.") else Path()).joinpath(*module.split("."))
    return next((path for path in (Path(f"{stem}.py"), stem / "__init__.py") if path.is_file()), None)


@cache
def _imported(path: Path, module: str) -> list[str]:
    package = module if path.stem == "__init__" else module.rpartition(".")[0]
    found = [package] if package else []
    for source, names, plain in _IMPORT.findall(path.read_text(encoding="utf-8", errors="replace")):
        source = resolve_name(source, package) if package else source.lstrip(".")
        # What is imported from a package may be a module.
        found += [source, *(f"{source}.{name}" for name in re.findall(r"\w+", names))] if source else []
        found += re.findall(r"\w[\w.]*", plain)
    return found


@cache
def _data_in(package: Path) -> list[Path]:
    """The catalogues and templates of one of our packages, without those of the packages inside it."""
    if PACKAGE not in package.parents:
        return []
    inner = [path for path in package.glob("[!_.]*/") if path.is_dir() and not (path / "__init__.py").exists()]
    files = [*package.glob("[!.]*"), *(path for folder in inner for path in folder.rglob("[!.]*"))]
    return sorted(path for path in files if path.is_file() and path.suffix != ".py")


def code_files(script: Path, *modules: str) -> list[Path]:
    """These modules, all that they and the script import, and the data files beside those."""
    files, waiting = {}, [*_imported(script, ""), *modules]
    while waiting:
        module = waiting.pop()
        if module not in files and (path := _file_of(module)) and not _REGISTRY.fullmatch(module):
            files[module] = path
            waiting += _imported(path, module)
    code = [files[module] for module in sorted(files)]
    return code + [file for package in sorted({path.parent for path in code}) for file in _data_in(package)]


@cache
def of_code(script: Path, *modules: str) -> str:
    return digest(path.read_bytes() for path in code_files(script, *modules))


def shards(paths: list[Path], most: int) -> dict[str, list[str]]:
    """Files by the last bits of their names' hashes. A shard splits only when it is full, so the others stay put."""

    def split(name: str, members: list[tuple[int, str]]) -> dict[str, list[str]]:
        depth = len(name) - 1
        if len(members) <= most or depth == 32:
            return {name: [path for _, path in members]} if members else {}
        halves = [[member for member in members if member[0] >> depth & 1 == bit] for bit in (0, 1)]
        return split(f"{name}0", halves[0]) | split(f"{name}1", halves[1])

    return split("s", [(crc32(os.fsencode("/".join(path.parts[-2:]))), str(path)) for path in paths])
