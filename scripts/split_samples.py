from _job import start

start(snakemake)

from dkrlvoc.config.settings import Splitting
from dkrlvoc.datasets.study import load_study
from dkrlvoc.evaluation.splits import make_splits
from dkrlvoc.tsv import write_tsv

splits = make_splits(load_study(snakemake.input.study), Splitting(**snakemake.params.splitting))
write_tsv(splits, snakemake.output.splits)
