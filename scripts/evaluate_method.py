from _job import start

job = start(snakemake)

from dkrlvoc.config.settings import Fitting, Method, Sweep
from dkrlvoc.datasets.study import load_study
from dkrlvoc.evaluation.outcomes import save_outcomes
from dkrlvoc.evaluation.protocols import evaluate
from dkrlvoc.pipeline.sharing import shared
from dkrlvoc.tsv import read_tsv

params, study, splits = snakemake.params, load_study(snakemake.input.study), read_tsv(snakemake.input.splits)
fitting, method, sweep = Fitting(**params.fitting), Method(**params.method), params.sweep and Sweep(**params.sweep)
sets, protocols = params.feature_sets, params.protocols
outcomes = evaluate(study, splits, fitting, method, sets, protocols, job.workers, sweep, shared)
save_outcomes(outcomes, snakemake.output.outcomes)
