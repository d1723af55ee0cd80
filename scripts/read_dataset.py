from _job import start

start(snakemake)

import json

import pandas as pd

from dkrlvoc.arrays import load_tree
from dkrlvoc.config.settings import Sampling
from dkrlvoc.datasets.cohort import QC_COLUMNS
from dkrlvoc.datasets.registry import source_of
from dkrlvoc.datasets.study import describe, make_study, save_study
from dkrlvoc.files import write_text
from dkrlvoc.tsv import write_tsv

source, sampling = source_of(snakemake.params.source), Sampling(**snakemake.params.sampling)
study = make_study(source.reader().load(source, list(map(load_tree, snakemake.input.shards))), source, sampling)

named, features = study.cohort.samples[["sample", "label", "group"]], study.cohort.features
for name, path in zip(source.set_names(), snakemake.output.features, strict=True):
    write_tsv(pd.concat([named, features[name]], axis=1) if name in features else named[:0], path)
write_tsv(study.cohort.qc[QC_COLUMNS], snakemake.output.qc)
about = {"name": snakemake.params.name, "kind": source.kind, "synthetic": sampling.synthetic} | describe(study, source)
write_text(snakemake.output.description, json.dumps(about, indent=1, ensure_ascii=False))
save_study(study, snakemake.output.study)
