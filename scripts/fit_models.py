from _job import start

job = start(snakemake)

from pathlib import Path

from dkrlvoc.config.settings import Fitting, Method
from dkrlvoc.datasets.study import load_study
from dkrlvoc.pipeline.steps.fit import save_models

study, params = load_study(snakemake.input.study), snakemake.params
with job.folder(Path(snakemake.output.listing).parent) as folder:
    save_models(folder, study, Fitting(**params.fitting), Method(**params.method))
