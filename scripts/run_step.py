"""The entry point of every job. What to run is in the job's params; the logic is in dkrlvoc.pipeline.steps."""

import sys
from pathlib import Path

# A checkout runs its own source, even in a conda environment that does not have the package.
if (source := Path(snakemake.scriptdir).parent / "src").is_dir():
    sys.path.insert(0, str(source))

from dkrlvoc.pipeline.job import run

run(snakemake)
