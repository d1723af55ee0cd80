"""The record of what runs have written to an output folder. No other file there is ever deleted or replaced."""

import glob
import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from dkrlvoc.errors import InputError
from dkrlvoc.files import replacing, write_text
from dkrlvoc.lists import first_few
from dkrlvoc.pipeline.fingerprints import of_files

RECORDS = "_written"
# A log grows while its job runs, so it is known by how it starts and not by a checksum.
LOG_START = "Python: "
CHECKSUM = ".sha256"


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_log(path: Path) -> bool:
    with path.open("rb") as file:
        return path.suffix == ".log" and file.read(len(LOG_START)) in (LOG_START.encode(), b"")


def in_the_way(paths: list[Path]) -> InputError:
    named = first_few(paths, 10)
    return InputError(
        f"{named}: a result belongs here, but dkrlvoc did not write this, or it was changed since. It was left as it "
        "is. Move, rename or delete it, or choose another `output`."
    )


@dataclass
class JobNote:
    """What a job last read and wrote."""

    redo: int
    read: list[str]
    read_stamp: str
    wrote: list[str]


@dataclass(frozen=True)
class Ledger:
    output: Path

    @property
    def records(self) -> Path:
        return self.output / RECORDS

    def note(self, path: Path, suffix: str = CHECKSUM) -> Path:
        return self.records / f"{path.relative_to(self.output)}{suffix}"

    def wrote(self, path: Path) -> bool:
        if path.is_symlink() or not path.is_file():
            return False
        return self.note(path).read_text() == checksum(path) if self.note(path).exists() else is_log(path)

    def strangers(self, paths: Iterable[Path], is_output: Callable[[Path], bool]) -> list[Path]:
        """Those of `paths` that a job might replace although no run left them so."""
        return [path for path in paths if (is_output(path) or self.note(path).exists()) and not self.wrote(path)]

    def claim(self, scratch: Path, path: Path) -> None:
        """Record a file before it gets its name, so that a run killed in between still knows it as its own."""
        if not path.is_relative_to(self.output) or ".snakemake" in path.relative_to(self.output).parts:
            return
        if path.is_relative_to(self.records):
            return
        if (path.exists() or path.is_symlink()) and not self.wrote(path):
            raise in_the_way([path])
        # The old file, and what a killed attempt was writing.
        for old in {path, *path.parent.glob(f".{glob.escape(path.name)}.*.partial")} - {scratch}:
            old.unlink(missing_ok=True)
        write_text(self.note(path), checksum(scratch))

    def clear(self, folder: Path) -> None:
        """Delete what earlier runs wrote to a folder, and nothing else."""
        for note in self.note(folder, "").rglob(f"*{CHECKSUM}"):
            if self.wrote(path := self.output / note.relative_to(self.records).with_suffix("")):
                path.unlink()
            note.unlink()

    def publish(self, source: Path, folder: Path) -> list[Path]:
        """Put the files of `source` in place of those that earlier runs wrote to `folder`."""
        self.clear(folder)
        copies = {folder / file.relative_to(source): file for file in sorted(source.rglob("[!.]*")) if file.is_file()}
        for path, file in copies.items():
            with replacing(path) as scratch:
                shutil.copyfile(file, scratch)
        return list(copies)

    def remember(self, log: Path, job: JobNote) -> None:
        write_text(self.note(log, ".job"), json.dumps(asdict(job)))

    def redo_count(self, log: Path) -> int:
        """A param that rises by one when a job has lost a file, or a table of it was swapped for an older one."""
        if not (note := self.note(log, ".job")).exists():
            return 0
        job = JobNote(**json.loads(note.read_bytes()))
        return job.redo + (of_files(job.read) != job.read_stamp or not all(map(os.path.exists, job.wrote)))
