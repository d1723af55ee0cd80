# The tables that stay in each dataset's folder, and those to which each dataset contributes its rows.
OWN_TABLES = ["predictions.tsv", "deviations.tsv", "subgroups.tsv", "confounding.tsv", "left_out.tsv"]
JOINED_TABLES = [
    f"{name}.tsv" for name in ("metrics", "intervals", "parameters", "timings", "f1_by_reject", "f1_by_test_size")
]
TABLE_PARTS = [f"work/tables/{name}" for name in JOINED_TABLES]


rule split:
    input:
        study=DATASET / "work/study.npz",
        tables=lambda wildcards: as_input(plan[wildcards].given_splits),
        checked=ancient(DATASET / "work/checked"),
    output:
        splits=DATASET / "splits.tsv",
    log:
        LOGS / "split.log",
    wildcard_constraints:
        dataset=datasets_where(lambda dataset: not dataset.reuses_own_splits),
    priority: FIRST
    conda:
        ENV
    resources:
        **resources_of(bookkeeping),
    params:
        splitting=setting("splitting"),
        files=lambda wildcards: unseen_files([], plan[wildcards].given_splits),
        code=code_of("split_samples.py"),
        redo=redo_count("{dataset}/split"),
    script:
        "../../scripts/split_samples.py"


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
        method=method_entry,
        fitting=setting("fitting"),
        feature_sets=lambda wildcards: plan[wildcards].parts[wildcards.part].feature_sets,
        protocols=lambda wildcards: plan[wildcards].parts[wildcards.part].protocols,
        sweep=lambda wildcards: plan[wildcards].param("sweep") if wildcards.part == "sweep" else None,
        code=method_code("evaluate_method.py"),
    script:
        "../../scripts/evaluate_method.py"


# A rule for each dataset, since each has its own F1 tables.
for number, dataset in enumerate(plan, 1):

    rule:
        name:
            f"tabulate_{number}"
        input:
            study=dataset.folder / "work/study.npz",
            splits=dataset.splits_file,
            outcomes=dataset.outcome_files(),
        output:
            tables=[dataset.folder / name for name in OWN_TABLES + TABLE_PARTS],
            f1=list(dataset.f1_files()),
        log:
            OUT / f"logs/{dataset.folder.name}/tabulate.log",
        conda:
            ENV
        resources:
            **resources_of(lambda wildcards, dataset=dataset: sizes.bookkeeping(dataset.n_samples)),
        params:
            splitting=dataset.param("splitting"),
            sweep=dataset.param("sweep"),
            fitted_as=dataset.fitted_as,
            f1=dataset.f1_files(),
            code=code_of("tabulate_results.py"),
        script:
            "../../scripts/tabulate_results.py"


rule summarise:
    input:
        parts=plan.each(*TABLE_PARTS),
        descriptions=plan.each("dataset.json"),
    output:
        tables=[OUT / name for name in JOINED_TABLES],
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
        config=plan.config,
        code=code_of("summarise_results.py"),
    script:
        "../../scripts/summarise_results.py"


rule evaluate:
    input:
        rules.features.input,
        rules.summarise.output,
        plan.each(*OWN_TABLES),
        [[dataset.splits_file, *dataset.f1_files()] for dataset in plan],
