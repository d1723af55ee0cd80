"""Writes the demo's datasets, each whole or not at all."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from dkrlvoc.demo.brains import write_brains
from dkrlvoc.demo.slides import write_slides


def _write_table(name: str, folder: Path) -> None:
    """A real table that ships with scikit-learn."""
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{name}")(as_frame=True)
    bunch.data.assign(label=bunch.target_names[bunch.target]).to_csv(folder / f"{name}.csv", index=False)


WRITERS: dict[str, Callable[[Path], None]] = {
    "synthetic_breakhis": write_slides,
    "synthetic_freesurfer": write_brains,
    "breast_cancer": lambda folder: _write_table("breast_cancer", folder),
    "iris": lambda folder: _write_table("iris", folder),
}


def write_demo_data(name: str, path: Path) -> None:
    """Into the folder called `name` that is `path` or holds it. What is there already stays."""
    folder = next(folder for folder in (path, *path.parents) if folder.name == name)
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent) as scratch:
        (fresh := Path(scratch, name)).mkdir()
        WRITERS[name](fresh)
        if not any(folder.iterdir()):
            fresh.replace(folder)
        for entry in fresh.glob("*"):
            with suppress(OSError):  # A folder takes the place of an empty one only.
                if not (folder / entry.name).is_file():
                    entry.replace(folder / entry.name)
