rule illustrate:
    input:
        study=DATASET / "work/study.npz",
        predictions=DATASET / "predictions.tsv",
    output:
        listing=DATASET / "pictures/index.tsv",
    log:
        LOGS / "illustrate.log",
    conda:
        ENV
    resources:
        **resources_of(bookkeeping),
    params:
        source=lambda wildcards: plan[wildcards].source.as_dict(),
        show_participants=plan.config["show_participants"],
        code=lambda wildcards: code_of("illustrate_dataset.py", plan[wildcards].source.__module__),
        redo=redo_count("{dataset}/illustrate"),
    script:
        "../../scripts/illustrate_dataset.py"


rule write_report:
    input:
        rules.summarise.output,
        plan.each("dataset.json", "qc.tsv", *OWN_TABLES),
        plan.each("pictures/index.tsv", where=lambda dataset: dataset.source.has_pictures),
        plan.each(
            "new_cases.tsv",
            "new_cases.metrics.tsv",
            where=lambda dataset: dataset.cases.path and dataset.settings.models,
        ),
    output:
        html=report(OUT / "report.html", caption="../report/report.rst", category="Report"),
        # Snakemake empties this folder, so it is a private copy of figures/.
        figures=report(
            directory(f"{plan.history}.figures"),
            patterns=["{figure}.png"],
            caption="../report/figure.rst",
            category="Figures",
        ),
        headline=OUT / "headline.txt",
    log:
        OUT / "logs/report.log",
    conda:
        ENV
    resources:
        **resources_of(bookkeeping),
    params:
        code=code_of("write_report.py"),
        redo=redo_count("report"),
    script:
        "../../scripts/write_report.py"


rule report:
    input:
        rules.evaluate.input,
        rules.write_report.output,
