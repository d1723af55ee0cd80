"""A dataset's samples, features and QC."""

import json

import pandas as pd

from dkrlvoc.arrays import load_tree
from dkrlvoc.datasets.registry import IMAGE_KINDS, kind_module
from dkrlvoc.datasets.study import describe, make_study, save_study
from dkrlvoc.files import write_text
from dkrlvoc.pipeline.job import Job
from dkrlvoc.tsv import write_tsv


def read(job: Job) -> None:
    spec = job.settings["spec"]
    shards = [[load_tree(path) for path in job.input.shards]] if spec["kind"] in IMAGE_KINDS else []
    study = make_study(kind_module(spec["kind"]).load(spec, *shards), spec)
    cohort = study.cohort
    named = cohort.samples[["sample", "label", "group"]]
    for name, path in zip(job.settings["sets"], job.output.features, strict=True):
        write_tsv(pd.concat([named, cohort.features[name]], axis=1) if name in cohort.features else named[:0], path)
    write_tsv(cohort.qc, job.output.qc)
    about = {"name": job.settings["name"], "kind": spec["kind"], "synthetic": bool(spec.get("synthetic"))}
    write_text(job.output.description, json.dumps(about | describe(study), indent=1, ensure_ascii=False))
    save_study(study, job.output.study)
