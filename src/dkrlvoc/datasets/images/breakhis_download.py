"""Fetching and unpacking the BreakHis archive, for `download: true`."""

import shutil
import tarfile
import zlib
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any

from tqdm import tqdm

from dkrlvoc.datasets.download import fetch
from dkrlvoc.datasets.images.files import breakhis_name, files_under
from dkrlvoc.errors import InputError

URL = "https://www.inf.ufpr.br/vri/databases/BreaKHis_v1.tar.gz"
SHA256 = "d118014cf8a58f6d1fc4571e55efb523c932c85cfba2fb05627e455fc40bd640"


def download(spec: Mapping[str, Any]) -> None:
    """Fill `path` with BreakHis, unless it holds BreakHis images already. It appears whole or not at all."""
    folder = Path(spec["path"]).resolve()
    if folder.is_dir() and _holds_breakhis(folder):
        return
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(
            f"{spec['path']} exists and holds no BreakHis image. `download` overwrites nothing: "
            "set `path` to a new or empty folder."
        )
    url = spec.get("download_url", URL)
    # Beside `path`, so that the last step is a rename, and a run that is stopped need not download again.
    cache = folder.with_name(f".{folder.name}.download")
    archive = fetch(url, cache, "BreaKHis_v1.tar.gz", spec.get("download_sha256", SHA256))
    try:
        with TemporaryDirectory(dir=cache) as scratch:
            unpacked = Path(scratch) / "unpacked"
            unpacked.mkdir()
            _unpack(archive, unpacked)
            if not _holds_breakhis(unpacked):
                raise InputError(f"{url} holds no BreakHis image. Check `download_url`.")
            unpacked.rename(folder)  # fails, rather than overwrites, if files have appeared there meanwhile
    except (OSError, EOFError, tarfile.TarError, zlib.error) as error:
        raise InputError(
            f"Could not unpack {archive} into {spec['path']}: {error}. Check the free space and `download_url`."
        ) from error
    shutil.rmtree(cache)


def _holds_breakhis(folder: Path) -> bool:
    return any(map(breakhis_name, files_under(folder)))


def _unpack(archive: Path, folder: Path) -> None:
    """Only the contents of plain files are written: no links, devices, owners or permissions."""
    with (
        archive.open("rb") as file,
        tqdm.wrapattr(file, "read", total=archive.stat().st_size, desc="Unpacking BreakHis") as watched,
        tarfile.open(fileobj=watched, mode="r|*") as members,
    ):
        for member in members:
            name = PurePosixPath(member.name)
            if name.is_absolute() or ".." in name.parts or not (member.isfile() or member.isdir()):
                raise InputError(
                    f"{archive} is refused: its entry {member.name} is a link or a device, or lies outside the "
                    "folder. Check `download_url`."
                )
            if content := members.extractfile(member):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                with (folder / name).open("wb") as target:
                    shutil.copyfileobj(content, target)
