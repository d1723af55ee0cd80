"""Fetching a public file once, into a folder that serves as its cache."""

from pathlib import Path

from dkrlvoc.errors import InputError


def fetch(url: str, folder: str | Path, name: str, sha256: str | None) -> Path:
    """The file `folder/name`, downloaded from `url` unless it is there already with the right checksum."""
    import pooch

    try:
        return Path(pooch.retrieve(url, known_hash=sha256, fname=name, path=folder, progressbar=True))
    except (OSError, ValueError) as error:
        raise InputError(
            f"Could not download {url} to {folder}: {error}\n"
            "Try again, or fetch the file yourself and set the dataset's `path` to its folder."
        ) from error
