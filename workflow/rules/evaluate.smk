rule split:
    input:
        study=f"{DATASET}/work/study.npz",
        checked=ancient(f"{DATASET}/work/checked"),
    output:
        splits=f"{DATASET}/splits.tsv",
    log:
        f"{LOGS}/split.log",
    conda:
        ENV
    resources:
        **resources_of(bookkeeping),
    params:
        step=lambda wildcards: plan[wildcards].split(),
    script:
        "../../scripts/run_step.py"


rule evaluate_method:
    input:
        study=f"{DATASET}/work/study.npz",
        splits=f"{DATASET}/splits.tsv",
    output:
        outcomes=f"{DATASET}/work/outcomes/{{method}}/{{part}}.npz",
    log:
        f"{LOGS}/evaluate.{{method}}/{{part}}.log",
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


rule tabulate:
    input:
        study=f"{DATASET}/work/study.npz",
        splits=f"{DATASET}/splits.tsv",
        outcomes=lambda wildcards: plan[wildcards].outcome_files(),
    output:
        predictions=f"{DATASET}/predictions.tsv",
        deviations=f"{DATASET}/deviations.tsv",
        f1=directory(f"{DATASET}/f1"),
        tables=directory(f"{DATASET}/work/tables"),
    log:
        f"{LOGS}/tabulate.log",
    conda:
        ENV
    resources:
        **resources_of(bookkeeping),
    params:
        step=lambda wildcards: plan[wildcards].tabulate(),
    script:
        "../../scripts/run_step.py"


rule summarise:
    input:
        tables=plan.each("work/tables"),
    output:
        tables=[f"{OUT}/{name}.tsv" for name in JOINED_TABLES],
        f1=report(f"{OUT}/f1.tsv", caption="../report/f1.rst", category="Tables"),
        ranks=f"{OUT}/ranks.tsv",
        versions=f"{OUT}/versions.tsv",
        config=f"{OUT}/resolved_config.yaml",
    log:
        f"{OUT}/logs/summarise.log",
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
        plan.each("splits.tsv", "predictions.tsv", "deviations.tsv", "f1"),
