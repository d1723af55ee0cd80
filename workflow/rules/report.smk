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
        step=lambda wildcards: plan[wildcards].illustrate(plan.config["show_participants"]),
        redo=redo_count("{dataset}/illustrate"),
    script:
        "../../scripts/run_step.py"


rule write_report:
    input:
        rules.summarise.output,
        plan.each("dataset.json", "qc.tsv", "predictions.tsv", "deviations.tsv"),
        plan.picture_folders(),
    output:
        html=report(OUT / "report.html", caption="../report/report.rst", category="Report"),
        # Snakemake empties this folder, so it is a private copy of figures/.
        figures=report(
            directory(f"{plan.history_start()}.figures"),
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
        step=lambda wildcards: plan.report(),
        redo=redo_count("report"),
    script:
        "../../scripts/run_step.py"


rule report:
    input:
        rules.evaluate.input,
        rules.write_report.output,
