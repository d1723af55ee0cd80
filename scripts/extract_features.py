from _job import start

job = start(snakemake)

import sys
from pathlib import Path

from tqdm import tqdm

from dkrlvoc.arrays import save_tree
from dkrlvoc.datasets.registry import source_of

paths = [Path(path) for path in snakemake.params.paths]
# Only a long job shows a bar, and only on a terminal.
with tqdm(
    total=len(paths), desc="Features", unit="file", file=sys.__stderr__, disable=None, delay=10, leave=False
) as bar:
    save_tree(snakemake.output.shard, source_of(snakemake.params.source).extract(paths, job.workers, bar.update))
