rule split:
    input:
        study=DATASET / "work/study.npz",
        checked=ancient(DATASET / "work/checked"),
    output:
        splits=DATASET / "splits.tsv",
    log:
        LOGS / "split.log",
    wildcard_constraints:
        dataset=datasets_where(lambda dataset: not dataset.reuses_own_splits),
    conda:
        ENV
    resources:
        **resources_of(bookkeeping),
    params:
        step=lambda wildcards: plan[wildcards].split(),
    script:
        "../../scripts/run_step.py"


use rule split as reuse_splits with:
    output:
        splits=DATASET / "work/splits.tsv",
    wildcard_constraints:
        dataset=datasets_where(lambda dataset: dataset.reuses_own_splits),


rule evaluate_method:
    input:
        study=DATASET / "work/study.npz",
        splits=lambda wildcards: plan[wildcards].splits_file,
    output:
        outcomes=DATASET / "work/outcomes/{method}/{part}.npz",
    log:
        LOGS / "evaluate.{method}/{part}.log",
    priority: lambda wildcards: sizes.priority(wildcards.method)
    conda:
        ENV
    threads: threads_of(fitting)
    resources:
        **resources_of(fitting),
    params:
        step=lambda wildcards: plan[wildcards].evaluate(wildcards.method, wildcards.part),
    script:
        "../../scripts/run_step.py"


for number, dataset in enumerate(plan.datasets.values(), 1):

    rule:
        name:
            f"tabulate_{number}"
        input:
            study=f"{dataset.folder}/work/study.npz",
            splits=dataset.splits_file,
            outcomes=dataset.outcome_files(),
        output:
            predictions=f"{dataset.folder}/predictions.tsv",
            deviations=f"{dataset.folder}/deviations.tsv",
            f1=list(dataset.f1_files().values()),
            tables=[f"{dataset.folder}/work/tables/{name}.tsv" for name in JOINED_TABLES],
        log:
            OUT / f"logs/{dataset.key}/tabulate.log",
        conda:
            ENV
        resources:
            **resources_of(lambda wildcards, dataset=dataset: sizes.bookkeeping(dataset.n_samples)),
        params:
            step=lambda wildcards, dataset=dataset: dataset.tabulate(),
        script:
            "../../scripts/run_step.py"


rule summarise:
    input:
        tables=plan.each(*(f"work/tables/{name}.tsv" for name in JOINED_TABLES)),
    output:
        tables=[OUT / f"{name}.tsv" for name in JOINED_TABLES],
        f1=report(OUT / "f1.tsv", caption="../report/f1.rst", category="Tables"),
        ranks=OUT / "ranks.tsv",
        versions=OUT / "versions.tsv",
        config=OUT / "resolved_config.yaml",
    log:
        OUT / "logs/summarise.log",
    conda:
        ENV
    resources:
        **resources_of(bookkeeping),
    params:
        step=lambda wildcards: plan.summarise(),
    script:
        "../../scripts/run_step.py"


rule evaluate:
    input:
        rules.features.input,
        rules.summarise.output,
        plan.each("predictions.tsv", "deviations.tsv"),
        [[dataset.splits_file, *dataset.f1_files().values()] for dataset in plan.datasets.values()],
