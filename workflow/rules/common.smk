import re
from pathlib import Path

from dkrlvoc.pipeline import resources as sizes
from dkrlvoc.pipeline.plan import JOINED_TABLES, make_plan

plan = make_plan(config, workflow.overwrite_configfiles or [])
if workflow.is_main_process:
    plan.prepare(on_cluster=workflow.nodes is not None)

OUT = Path(plan.output)
DATASET = OUT / "{dataset}"
LOGS = OUT / "logs/{dataset}"
ENV = "../../envs/dkrlvoc.yaml"

# Jobs on this machine take slots, so that `--cores 8` on two cores does not hold eight of them in memory.
if "slots" not in workflow.global_resources:
    workflow.register_resource("slots", sizes.local_slots())


resource_scopes:
    slots="local",


wildcard_constraints:
    dataset="|".join(map(re.escape, plan.datasets)),
    method="[^/]+",
    part="[^/]+",


def fetched(dataset):
    """The dataset's plan, once its files are there to be listed."""
    if dataset.must_fetch:
        checkpoints.fetch.get(dataset=dataset.key)
    return dataset


def redo_count(job):
    return lambda wildcards: plan.redo_count(job.format(**wildcards))


def datasets_where(condition):
    return "|".join(re.escape(key) for key, dataset in plan.datasets.items() if condition(dataset)) or "(?!)"


def threads_of(needs):
    return lambda wildcards: needs(wildcards).threads


def resources_of(needs):
    return {
        "mem_mb": lambda wildcards, attempt: needs(wildcards).mem_mb(attempt),
        "runtime": lambda wildcards, attempt: needs(wildcards).runtime(attempt),
        "slots": lambda wildcards: min(needs(wildcards).threads, sizes.local_slots() - 1),
    }


def extraction(wildcards):
    return sizes.extraction(plan[wildcards], wildcards.shard)


def fitting(wildcards):
    return sizes.fitting(plan[wildcards], wildcards.method, wildcards.get("part"))


def bookkeeping(wildcards):
    datasets = [plan[wildcards]] if "dataset" in wildcards.keys() else plan.datasets.values()
    return sizes.bookkeeping(sum(dataset.n_samples for dataset in datasets))
