from _job import start

start(snakemake)

from pathlib import Path

import yaml

from dkrlvoc.evaluation.ranks import ranks_table
from dkrlvoc.files import write_text
from dkrlvoc.pipeline.steps.summarise import f1_overview, joined, marked, versions
from dkrlvoc.tsv import read_tsv, write_tsv

output, config = snakemake.output, snakemake.params.config
synthetic = [name for name, keys in config["datasets"].items() if keys.get("synthetic")]
for path in map(Path, output.tables):
    parts = [part for part in map(Path, snakemake.input.parts) if part.name == path.name]
    write_tsv(marked(joined(dict(zip(config["datasets"], parts, strict=True))), synthetic), path)

metrics = read_tsv(Path(output.f1).with_name("metrics.tsv"))
headlines = {name: keys["headline_features"] for name, keys in config["datasets"].items()}
write_tsv(marked(ranks_table(metrics, headlines), synthetic), output.ranks)
descriptions = dict(zip(config["datasets"], map(Path, snakemake.input.descriptions), strict=True))
write_tsv(marked(f1_overview(metrics, descriptions), synthetic), output.f1, "%.2f")
write_tsv(versions(), output.versions)
write_text(output.config, yaml.safe_dump(config, sort_keys=False, allow_unicode=True, default_flow_style=None))
