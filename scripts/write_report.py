from _job import start

job = start(snakemake)

from pathlib import Path

from dkrlvoc.report.page import write_report

results = Path(snakemake.output.html).parent
with job.folder(results / "figures", draft=Path(snakemake.output.figures)) as figures:
    write_report(results, figures)
