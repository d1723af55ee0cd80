rule illustrate:
    input:
        study=f"{DATASET}/work/study.npz",
        predictions=f"{DATASET}/predictions.tsv",
    output:
        folder=directory(f"{DATASET}/pictures"),
    log:
        f"{LOGS}/illustrate.log",
    conda:
        ENV
    resources:
        **resources_of(bookkeeping),
    params:
        step=lambda wildcards: plan[wildcards].illustrate(plan.config["show_participants"]),
    script:
        "../../scripts/run_step.py"


rule write_report:
    input:
        rules.summarise.output,
        plan.each("dataset.json", "qc.tsv", "predictions.tsv", "deviations.tsv"),
        plan.picture_folders(),
    output:
        html=report(f"{OUT}/report.html", caption="../report/report.rst", category="Report"),
        figures=report(
            directory(f"{OUT}/figures"),
            patterns=["{figure}.png"],
            caption="../report/figure.rst",
            category="Figures",
        ),
        headline=f"{OUT}/headline.txt",
    log:
        f"{OUT}/logs/report.log",
    conda:
        ENV
    resources:
        **resources_of(bookkeeping),
    params:
        step=lambda wildcards: plan.report(),
    script:
        "../../scripts/run_step.py"


rule report:
    input:
        rules.evaluate.input,
        rules.write_report.output,
