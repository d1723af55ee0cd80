"""Gives each script `start`. A checkout runs its own source, even in a conda environment without the package."""

import sys
from pathlib import Path

if (source := Path(__file__).resolve().parents[1] / "src").is_dir():
    sys.path.insert(0, str(source))

from dkrlvoc.pipeline.job import start

__all__ = ["start"]
