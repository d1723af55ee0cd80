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
        method=method_entry,
        fitting=setting("fitting"),
        code=method_code("fit_models.py"),
        redo=redo_count("{dataset}/fit.{method}"),
    script:
        "../../scripts/fit_models.py"


# A slide among the new cases, cut to the size of the training images.
rule extract_case:
    input:
        description=DATASET / "dataset.json",
    output:
        shard=DATASET / "work/cases/{shard}.npz",
    log:
        LOGS / "extract_case.{shard}.log",
    conda:
        ENV
    threads: threads_of(large_case)
    resources:
        **resources_of(large_case),
    params:
        source=lambda wildcards: plan[wildcards].source.for_extraction().as_dict(),
        path=lambda wildcards: plan[wildcards].case_shards[wildcards.shard],
        files=lambda wildcards: fingerprints.of_files([plan[wildcards].case_shards[wildcards.shard]]),
        code=lambda wildcards: code_of("extract_case.py", *plan[wildcards].source.extraction_modules()),
    script:
        "../../scripts/extract_case.py"


rule apply_models:
    input:
        study=DATASET / "work/study.npz",
        listings=lambda wildcards: plan[wildcards].model_listings(),
        shards=lambda wildcards: plan[wildcards].case_shard_files(),
        tables=lambda wildcards: as_input(plan[wildcards].case_tables),
    output:
        listing=DATASET / "models/index.tsv",
        cases=DATASET / "new_cases.tsv",
        patients=DATASET / "new_cases.patients.tsv",
        metrics=DATASET / "new_cases.metrics.tsv",
    log:
        LOGS / "apply.log",
    conda:
        ENV
    resources:
        **resources_of(bookkeeping),
    params:
        apply_to=lambda wildcards: plan[wildcards].keys.get("apply_to"),
        seed=lambda wildcards: plan[wildcards].settings.splitting.seed,
        extractors=lambda wildcards: plan[wildcards].source.extractors(),
        files=lambda wildcards: unseen_files(plan[wildcards].case_files, plan[wildcards].case_tables),
        code=scoring_code,
        redo=redo_count("{dataset}/apply"),
    script:
        "../../scripts/apply_models.py"


rule models:
    input:
        rules.features.input,
        expand(rules.apply_models.output, dataset=[dataset.folder.name for dataset in plan if dataset.settings.models]),
