import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

HOME = Path(str(workflow.current_basedir))
# A checkout runs its own source, installed or not.
if (HOME / "src").is_dir():
    sys.path.insert(0, str(HOME / "src"))


include: "workflow/rules/common.smk"
include: "workflow/rules/run.smk"
include: "workflow/rules/features.smk"
include: "workflow/rules/evaluate.smk"
include: "workflow/rules/models.smk"
include: "workflow/rules/report.smk"


report: "workflow/report/workflow.rst"


rule all:
    default_target: True
    input:
        rules.features.input,
        rules.evaluate.input,
        rules.models.input,
        rules.report.input,


adopt_rules()


onstart:
    logger.info("", extra={"stages": stages_of_rules()})


onsuccess:
    logger.info(plan.closing_words(current_results()), extra={"answer": True})


onerror:
    logger.error(plan.errors())
