# Compute nodes are often offline.
checkpoint fetch:
    output:
        marker=DATASET / "work/fetched",
    log:
        LOGS / "fetch.log",
    localrule: True
    conda:
        ENV
    params:
        step=lambda wildcards: plan[wildcards].fetch(),
    script:
        "../../scripts/run_step.py"


rule extract:
    input:
        history=plan.history_start(),
    output:
        shard=DATASET / "work/shards/{shard}.npz",
    log:
        LOGS / "extract.{shard}.log",
    conda:
        ENV
    threads: threads_of(extraction)
    resources:
        **resources_of(extraction),
    params:
        step=lambda wildcards: plan[wildcards].extract(wildcards.shard),
    script:
        "../../scripts/run_step.py"


# A rule for each dataset, since each has its own feature sets.
for number, dataset in enumerate(plan.datasets.values(), 1):

    rule:
        name:
            f"read_{number}"
        input:
            shards=lambda wildcards, dataset=dataset: fetched(dataset).shard_files(),
            history=plan.history_start(),
        output:
            features=dataset.feature_files(),
            qc=f"{dataset.folder}/qc.tsv",
            description=f"{dataset.folder}/dataset.json",
            study=f"{dataset.folder}/work/study.npz",
        log:
            OUT / f"logs/{dataset.key}/read.log",
        conda:
            ENV
        resources:
            **resources_of(lambda wildcards, dataset=dataset: sizes.bookkeeping(dataset.n_samples)),
        params:
            step=lambda wildcards, dataset=dataset: fetched(dataset).read(),
        script:
            "../../scripts/run_step.py"


rule check_exclusions:
    input:
        description=DATASET / "dataset.json",
    output:
        marker=DATASET / "work/checked",
    log:
        LOGS / "check.log",
    localrule: True
    conda:
        ENV
    params:
        step=lambda wildcards: plan[wildcards].check(),
    script:
        "../../scripts/run_step.py"


rule features:
    input:
        plan.fetch_markers(),
        [dataset.feature_files() for dataset in plan.datasets.values()],
        plan.each("qc.tsv", "dataset.json", "work/checked"),
