import os
import re
from dataclasses import asdict
from pathlib import Path

from dkrlvoc.config.yaml_file import check_yaml
from dkrlvoc.errors import about
from dkrlvoc.pipeline import fingerprints, resources as sizes
from dkrlvoc.pipeline.dataset_plan import can_be_input, method_module
from dkrlvoc.pipeline.plan import Plan, one_line_errors
from dkrlvoc.pipeline.state import STATE
from dkrlvoc.threads import available_cores

IN_PARENT = Path(workflow.basedir).resolve() != HOME.resolve()

with one_line_errors():
    for file in workflow.configfiles:
        check_yaml(file)
    with about(", ".join(map(str, workflow.configfiles)) or "config"):
        plan = Plan(config, in_parent=IN_PARENT)

OUT = plan.output
DATASET = OUT / "{dataset}"
LOGS = OUT / "logs/{dataset}"
ENV = "../../envs/dkrlvoc.yaml"
# The priority of the jobs that all others wait for, and that find what is wrong with the data.
FIRST = 10


wildcard_constraints:
    dataset="|".join(map(re.escape, plan.datasets)),
    method="[^/]+",
    part="[^/]+",


def datasets_where(condition):
    return "|".join(re.escape(dataset.folder.name) for dataset in filter(condition, plan)) or "(?!)"


def setting(part):
    return lambda wildcards: plan[wildcards].param(part)


# Three params stand in for what Snakemake does not see: imported code, files in folders, and a job's unnamed files.
def code_of(script, *modules):
    return fingerprints.of_code(HOME / "scripts" / script, *modules)


def unseen_files(files, tables):
    """Those that are no input of the rule."""
    return fingerprints.of_files(sorted({*files, *tables} - set(as_input(tables))))


def redo_count(job):
    return lambda wildcards: plan.ledger.redo_count(OUT / f"logs/{job.format(**wildcards)}.log")


def method_entry(wildcards):
    return asdict(plan[wildcards].method(wildcards.method))


def method_code(script):
    return lambda wildcards: code_of(script, method_module(plan[wildcards].method(wildcards.method)))


def fetched(dataset):
    """The dataset's plan, once its files are there to be listed."""
    if dataset.must_fetch:
        checkpoints.fetch.get(dataset=dataset.folder.name)
    return dataset


def scoring_code(wildcards):
    source = plan[wildcards].source
    return code_of("apply_models.py", source.reader_module, *source.extraction_modules())


def as_input(tables):
    return list(filter(can_be_input, tables))


def threads_of(needs):
    return lambda wildcards: needs(wildcards).threads


def resources_of(needs):
    return {
        "mem_mb": lambda wildcards, attempt: needs(wildcards).mem_mb(attempt),
        "runtime": lambda wildcards, attempt: needs(wildcards).runtime(attempt),
        "slots": lambda wildcards: min(needs(wildcards).threads, available_cores()),
    }


def extraction(wildcards):
    return sizes.extraction(plan[wildcards], wildcards.shard)


def large_case(wildcards):
    return sizes.large_file(plan[wildcards], plan[wildcards].case_shards[wildcards.shard])


def fitting(wildcards):
    return sizes.fitting(plan[wildcards], wildcards.method, wildcards.get("part"))


def bookkeeping(wildcards):
    datasets = [plan[wildcards]] if "dataset" in wildcards.keys() else plan
    return sizes.bookkeeping(sum(dataset.n_samples for dataset in datasets))
