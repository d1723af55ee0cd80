"""A dataset's samples, features and QC."""

import json

import pandas as pd

from dkrlvoc.arrays import load_tree
from dkrlvoc.config.settings import Sampling
from dkrlvoc.datasets.cohort import QC_COLUMNS
from dkrlvoc.datasets.registry import source_of
from dkrlvoc.datasets.study import describe, make_study, save_study
from dkrlvoc.files import write_text
from dkrlvoc.pipeline.job import Job
from dkrlvoc.tsv import write_tsv


def read(job: Job) -> None:
    spec = job.settings["spec"]
    source = source_of(spec)
    sampling = Sampling(spec.get("tasks"), spec.get("max_per_label", {}), spec.get("seed", 0), spec.get("synthetic"))
    study = make_study(source.reader().load(source, [load_tree(path) for path in job.input.shards]), source, sampling)
    cohort = study.cohort
    named = cohort.samples[["sample", "label", "group"]]
    for name, path in zip(job.settings["sets"], job.output.features, strict=True):
        write_tsv(pd.concat([named, cohort.features[name]], axis=1) if name in cohort.features else named[:0], path)
    write_tsv(cohort.qc[QC_COLUMNS], job.output.qc)
    about = {"name": job.settings["name"], "kind": spec["kind"], "synthetic": bool(spec.get("synthetic"))}
    write_text(job.output.description, json.dumps(about | describe(study, source), indent=1, ensure_ascii=False))
    save_study(study, job.output.study)
