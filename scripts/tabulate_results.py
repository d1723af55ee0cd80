from _job import start

job = start(snakemake)

from pathlib import Path

from dkrlvoc.config.settings import Splitting, Sweep
from dkrlvoc.datasets.study import load_study
from dkrlvoc.evaluation.outcomes import load_outcomes
from dkrlvoc.pipeline.steps.tabulate import all_outcomes, dataset_tables, f1_file
from dkrlvoc.tsv import read_tsv, write_tsv

params, study, splits = snakemake.params, load_study(snakemake.input.study), read_tsv(snakemake.input.splits)
splitting, sweep = Splitting(**params.splitting), params.sweep and Sweep(**params.sweep)
fitted = [outcome for path in snakemake.input.outcomes for outcome in load_outcomes(path)]
outcomes = all_outcomes(study, fitted, params.fitted_as, splits, splitting.protocols, sweep)

tables = dataset_tables(study, outcomes, splitting.seed)
for path in map(Path, snakemake.output.tables):
    write_tsv(tables[path.stem], path)
# Those of feature sets that the config no longer names.
job.ledger.clear(Path(snakemake.output.f1[0]).parent)
for path, (features, protocol) in params.f1.items():
    write_tsv(f1_file(study, tables["metrics"], features, protocol), path, "%.2f")
