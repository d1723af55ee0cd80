rule fit_models:
    input:
        study=f"{DATASET}/work/study.npz",
        checked=ancient(f"{DATASET}/work/checked"),
    output:
        folder=directory(f"{DATASET}/work/models/{{method}}"),
    log:
        f"{LOGS}/fit.{{method}}.log",
    conda:
        ENV
    resources:
        **resources_of(fitting),
    params:
        step=lambda wildcards: plan[wildcards].fit(wildcards.method),
    script:
        "../../scripts/run_step.py"


rule apply_models:
    input:
        study=f"{DATASET}/work/study.npz",
        folders=lambda wildcards: plan[wildcards].model_folders(),
    output:
        models=directory(f"{DATASET}/models"),
        cases=f"{DATASET}/new_cases.tsv",
        patients=f"{DATASET}/new_cases.patients.tsv",
    log:
        f"{LOGS}/apply.log",
    conda:
        ENV
    resources:
        **resources_of(bookkeeping),
    params:
        step=lambda wildcards: plan[wildcards].apply(),
    script:
        "../../scripts/run_step.py"


rule models:
    input:
        rules.features.input,
        plan.model_targets(),
