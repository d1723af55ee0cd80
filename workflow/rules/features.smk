# This run's own, so that data that were fetched and then deleted are fetched again.
FETCHED = STATE / "fetched" / os.urandom(8).hex()


# Local, since compute nodes are often offline.
checkpoint fetch:
    output:
        touch(FETCHED / "{dataset}"),
    log:
        LOGS / "fetch.log",
    priority: FIRST
    localrule: True
    conda:
        ENV
    params:
        source=lambda wildcards: plan[wildcards].source.as_dict(),
        demo=plan.config["demo"],
    script:
        "../../scripts/fetch_data.py"


# Local too, and once for all the jobs that use them.
rule fetch_networks:
    input:
        history=history,
    output:
        listing=DATASET / "work/networks.txt",
    log:
        LOGS / "networks.log",
    localrule: True
    conda:
        ENV
    params:
        source=lambda wildcards: plan[wildcards].source.for_extraction().as_dict(),
        files=lambda wildcards: fingerprints.of_files(plan[wildcards].source.network_files()),
    script:
        "../../scripts/fetch_networks.py"


rule extract:
    input:
        networks=lambda wildcards: rules.fetch_networks.output if plan[wildcards].source.networks() else [],
        history=history,
    output:
        shard=DATASET / "work/shards/{shard}.npz",
    log:
        LOGS / "extract.{shard}.log",
    priority: FIRST
    conda:
        ENV
    threads: threads_of(extraction)
    resources:
        **resources_of(extraction),
    params:
        source=lambda wildcards: plan[wildcards].source.for_extraction().as_dict(),
        paths=lambda wildcards: plan[wildcards].shards[wildcards.shard],
        files=lambda wildcards: fingerprints.of_files(plan[wildcards].shards[wildcards.shard]),
        code=lambda wildcards: code_of("extract_features.py", *plan[wildcards].source.extraction_modules()),
    script:
        "../../scripts/extract_features.py"


# A rule for each dataset, since each has its own feature sets.
for number, dataset in enumerate(plan, 1):

    rule:
        name:
            f"read_{number}"
        input:
            tables=lambda wildcards, dataset=dataset: as_input(fetched(dataset).source.tables()),
            shards=lambda wildcards, dataset=dataset: fetched(dataset).shard_files(),
            history=history,
        output:
            features=dataset.feature_files(),
            qc=dataset.folder / "qc.tsv",
            description=dataset.folder / "dataset.json",
            study=dataset.folder / "work/study.npz",
        log:
            OUT / f"logs/{dataset.folder.name}/read.log",
        priority: FIRST
        conda:
            ENV
        resources:
            **resources_of(lambda wildcards, dataset=dataset: sizes.bookkeeping(dataset.n_samples)),
        params:
            name=lambda wildcards, dataset=dataset: dataset.name,
            source=dataset.source.as_dict(),
            sampling=dataset.param("sampling"),
            files=lambda wildcards, dataset=dataset: unseen_files(fetched(dataset).files, dataset.source.tables()),
            code=code_of("read_dataset.py", dataset.source.__module__, dataset.source.reader_module),
            redo=redo_count(f"{dataset.folder.name}/read"),
        script:
            "../../scripts/read_dataset.py"


# A job of its own, so that qc.tsv survives the stop.
rule check_exclusions:
    input:
        description=DATASET / "dataset.json",
        qc=DATASET / "qc.tsv",
    output:
        marker=DATASET / "work/checked",
    log:
        LOGS / "check.log",
    priority: FIRST
    localrule: True
    conda:
        ENV
    params:
        max_excluded=setting("max_excluded"),
    script:
        "../../scripts/check_exclusions.py"


rule features:
    input:
        [FETCHED / dataset.folder.name for dataset in plan if dataset.must_fetch],
        [dataset.feature_files() for dataset in plan],
        plan.each("qc.tsv", "dataset.json", "work/checked"),
