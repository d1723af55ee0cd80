from _job import start

job = start(snakemake)

from pathlib import Path

from dkrlvoc.datasets.registry import source_of
from dkrlvoc.datasets.study import load_study
from dkrlvoc.evaluation.examples import write_examples
from dkrlvoc.tsv import read_tsv

cohort, predictions = load_study(snakemake.input.study).cohort, read_tsv(snakemake.input.predictions)
with job.folder(Path(snakemake.output.listing).parent) as folder:
    write_examples(folder, source_of(snakemake.params.source), cohort, predictions, snakemake.params.show_participants)
