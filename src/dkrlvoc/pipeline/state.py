"""Where runs keep what is no result."""

from pathlib import Path

STATE = Path(".snakemake/dkrlvoc")
# What the jobs of a local run share. A cluster's file system is too slow with small files.
SHARED = STATE / "shared"
