from _job import start

job = start(snakemake)

from pathlib import Path

from dkrlvoc.datasets.study import load_study
from dkrlvoc.pipeline.steps.apply import gather_models, score_with_models
from dkrlvoc.tsv import write_tsv

params, listing, study = snakemake.params, Path(snakemake.output.listing), load_study(snakemake.input.study)
with job.folder(listing.parent) as folder:
    gather_models(snakemake.input.listings, folder)
options = params.apply_to and params.apply_to | {"extracted": list(snakemake.input.shards)}
with job.folder(listing.parent.with_name("patients")) as pages:
    tables = score_with_models(listing, study, params.seed, options, params.extractors, job.workers, pages)
for table, name in zip(tables, ("cases", "patients", "metrics"), strict=True):
    write_tsv(table, snakemake.output[name])
