import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

# A checkout runs its own source, installed or not.
if (source := Path(str(workflow.current_basedir), "src")).is_dir():
    sys.path.insert(0, str(source))

parents_rules = set(workflow.rules)


include: "workflow/rules/common.smk"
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


if workflow.is_main_process:
    own_rules = set(workflow.rules) - parents_rules
    plan.protect_files(lambda path: any(rule.is_producer(str(path)) for rule in own_rules))
    plan.start_ledger()


onsuccess:
    # Only what this run has made or checked is known to be up to date.
    current = {str(path) for job in workflow.dag.jobs for path in job.output}
    print(plan.closing_words(lambda path: str(path) in current), file=sys.stderr)


onerror:
    print(plan.errors(), file=sys.stderr)
