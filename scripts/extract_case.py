from _job import start

job = start(snakemake)

import json
from pathlib import Path

from dkrlvoc.arrays import save_tree
from dkrlvoc.datasets.registry import source_of

recipe = json.loads(Path(snakemake.input.description).read_bytes())["recipe"]
source = source_of(snakemake.params.source)
save_tree(snakemake.output.shard, source.extract_case(Path(snakemake.params.path), recipe, job.workers))
