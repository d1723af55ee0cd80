# What happens around the jobs. Only this file leans on Snakemake's internals, hence the upper bound on its version.
from functools import cache
from tempfile import NamedTemporaryFile

from dkrlvoc.pipeline.warm_start import start_jobs_warm

parents_rules, own_rules = set(workflow.rules), []

# Jobs on this machine take slots, one for each core that exists. With more at once, the longest would finish later.
if "slots" not in workflow.global_resources:
    workflow.register_resource("slots", available_cores())


resource_scopes:
    slots="local",


def adopt_rules():
    """Called once all rules are defined."""
    own_rules.extend(rule for rule in workflow.rules if rule not in parents_rules)
    if workflow.is_main_process:
        with one_line_errors():
            plan.protect_files(lambda path: any(rule.is_producer(str(path)) for rule in own_rules))


def force_stages():
    """A stage is a rule without work of its own. Forcing it forces the rules in its file, and `all` every rule."""
    files = {rule.snakefile for rule in own_rules if rule in workflow.dag.forcerules and rule.norun}
    everything = str(HOME / "Snakefile") in files
    workflow.dag.forcerules.update(rule for rule in own_rules if everything or rule.snakefile in files)


@cache
def begin():
    force_stages()
    if workflow.is_main_process and workflow.executor_plugin and not workflow.dryrun:
        plan.begin(on_cluster=not workflow.local_exec)
        # A parent workflow may set how jobs start, as with `shell.prefix` or `benchmark`.
        if workflow.local_exec and not IN_PARENT:
            start_jobs_warm()
    # A dry run must see the same jobs as due without leaving a file.
    return NamedTemporaryFile()


def history(wildcards):
    """An input of every first job. Snakemake asks for it once it knows the kind of run, and before it takes the lock."""
    stand_in = begin()
    return plan.history if plan.history.exists() else stand_in.name


def stages_of_rules():
    return {rule.name: Path(rule.snakefile).stem for rule in own_rules if not rule.norun}


def current_results():
    return {Path(path) for job in workflow.dag.jobs for path in job.output}
