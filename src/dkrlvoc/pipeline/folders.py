"""Output folders, in which Snakemake would not notice that a file is gone."""

import json
import os
from pathlib import Path

from dkrlvoc.files import write_text

_CONTENTS = ".contents"


def record_contents(folder: Path) -> None:
    write_text(folder / _CONTENTS, json.dumps(sorted(str(path.relative_to(folder)) for path in folder.rglob("[!.]*"))))


def expire_incomplete(parent: Path) -> None:
    """Backdate each output folder in `parent` that has lost a file, so that its job is due. Nothing is deleted."""
    for record in parent.glob(f"*/{_CONTENTS}"):
        stamp = record.with_name(".snakemake_timestamp")
        if stamp.exists() and not all((record.parent / name).exists() for name in json.loads(record.read_bytes())):
            os.utime(stamp, (1, 1))
