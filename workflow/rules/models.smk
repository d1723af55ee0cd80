rule fit_models:
    input:
        study=DATASET / "work/study.npz",
        checked=ancient(DATASET / "work/checked"),
    output:
        listing=DATASET / "work/models/{method}/index.tsv",
    log:
        LOGS / "fit.{method}.log",
    conda:
        ENV
    resources:
        **resources_of(fitting),
    params:
        step=lambda wildcards: plan[wildcards].fit(wildcards.method),
        redo=redo_count("{dataset}/fit.{method}"),
    script:
        "../../scripts/run_step.py"


rule apply_models:
    input:
        study=DATASET / "work/study.npz",
        listings=lambda wildcards: plan[wildcards].model_listings(),
    output:
        listing=DATASET / "models/index.tsv",
        cases=DATASET / "new_cases.tsv",
        patients=DATASET / "new_cases.patients.tsv",
    log:
        LOGS / "apply.log",
    conda:
        ENV
    resources:
        **resources_of(bookkeeping),
    params:
        step=lambda wildcards: plan[wildcards].apply(),
        redo=redo_count("{dataset}/apply"),
    script:
        "../../scripts/run_step.py"


rule models:
    input:
        rules.features.input,
        plan.model_targets(),
