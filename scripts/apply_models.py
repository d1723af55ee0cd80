from _job import start

job = start(snakemake)

from pathlib import Path

from dkrlvoc.datasets.study import load_study
from dkrlvoc.pipeline.steps.apply import gather_models, score_with_models
from dkrlvoc.tsv import write_tsv

listing, unused = Path(snakemake.output.listing), load_study(snakemake.input.study).unused
with job.folder(listing.parent) as folder:
    gather_models(snakemake.input.listings, folder)
with job.folder(listing.parent.with_name("patients")) as pages:
    cases, patients = score_with_models(
        listing, unused, snakemake.params.apply_to, snakemake.params.extractors, job.workers, pages
    )
write_tsv(cases, snakemake.output.cases)
write_tsv(patients, snakemake.output.patients)
