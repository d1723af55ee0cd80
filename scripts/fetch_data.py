from _job import start

start(snakemake)

import sys
from pathlib import Path

from dkrlvoc.datasets.registry import source_of

# The progress bar belongs on the terminal, not in the log.
sys.stderr = sys.__stderr__
source = source_of(snakemake.params.source)
if snakemake.params.demo:
    from dkrlvoc.demo.data import write_demo_data

    write_demo_data(snakemake.wildcards.dataset, Path(source.path))
else:
    source.fetch()
