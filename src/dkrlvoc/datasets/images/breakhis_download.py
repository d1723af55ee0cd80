"""Fetching and unpacking the BreakHis archive, for `download: true`."""

import shutil
import tarfile
import zlib
from pathlib import Path
from tempfile import TemporaryDirectory

from tqdm import tqdm

from dkrlvoc.datasets.download import fetch
from dkrlvoc.datasets.images.files import breakhis_name, files_under
from dkrlvoc.errors import InputError

URL = "https://www.inf.ufpr.br/vri/databases/BreaKHis_v1.tar.gz"
SHA256 = "d118014cf8a58f6d1fc4571e55efb523c932c85cfba2fb05627e455fc40bd640"


def download(path: str, url: str | None = None, sha256: str | None = None) -> None:
    """Fill `path` with BreakHis, unless it holds BreakHis images already. It appears whole or not at all."""
    folder = Path(path).resolve()
    if folder.is_dir() and _holds_breakhis(folder):
        return
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(
            f"{path} exists and holds no BreakHis image. `download` overwrites nothing: "
            "set `path` to a new or empty folder."
        )
    if not hasattr(tarfile, "data_filter"):
        raise InputError(f"`download` needs Python 3.11.4 or newer to unpack safely. Or unpack {URL} into {path}.")
    url = url or URL
    # Beside `path`, so that the last step is a rename, and a run that is stopped need not download again.
    cache = folder.with_name(f".{folder.name}.download")
    archive = fetch(url, cache, "BreaKHis_v1.tar.gz", sha256 or SHA256)
    try:
        with TemporaryDirectory(dir=cache) as scratch:
            unpacked = Path(scratch) / "unpacked"
            unpacked.mkdir()
            _unpack(archive, unpacked)
            if not _holds_breakhis(unpacked):
                raise InputError(f"{url} holds no BreakHis image. Check `download_url`.")
            unpacked.rename(folder)  # fails, rather than overwrites, if files have appeared there meanwhile
    except tarfile.FilterError as error:
        raise InputError(f"{archive} is refused: {error}. Check `download_url`.") from error
    except (OSError, EOFError, tarfile.TarError, zlib.error) as error:
        raise InputError(
            f"Could not unpack {archive} into {path}: {error}. Check the free space and `download_url`."
        ) from error
    shutil.rmtree(cache)


def _holds_breakhis(folder: Path) -> bool:
    return any(map(breakhis_name, files_under(folder)))


def _unpack(archive: Path, folder: Path) -> None:
    with (
        archive.open("rb") as file,
        tqdm.wrapattr(file, "read", total=archive.stat().st_size, desc="Unpacking BreakHis") as watched,
        tarfile.open(fileobj=watched, mode="r|*") as members,
    ):
        members.extractall(folder, filter="data")
