"""The Slurm profile, on the one-node cluster that .ci/start-slurm starts."""

import os
import re
import shutil
import subprocess

import pytest
from running import ROOT, run_workflow
from small_study import STAGES, TABLE, assert_same_results, copy_checkout, jobs_in, write_study

# That cluster keeps no accounts.
OPTIONS = ("--slurm-status-command", "squeue", "--slurm-no-account", "--slurm-init-seconds-before-status-checks", "2")
# Dies the first time that a job fits it, as if out of memory.
FRAGILE = """
import os
from sklearn.ensemble import IsolationForest

class Fragile(IsolationForest):
    def fit(self, X, y=None):
        if "SLURM_JOB_ID" in os.environ and not os.path.exists("died"):
            open("died", "w").close()
            os._exit(137)
        return super().fit(X)
"""


def slurm(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout


@pytest.fixture(scope="module")
def cluster():
    """Never a real cluster, whose time is not the tests' to spend."""
    if not shutil.which("scontrol") or not os.path.exists("/run/dkrlvoc-slurm/slurmctld.pid"):
        pytest.skip("needs the test cluster: run .ci/start-slurm")
    if not re.search(r"ClusterName\s*= dkrlvoc-test", slurm("scontrol", "show", "config")):
        pytest.skip("the test cluster does not answer: run .ci/start-slurm")


def submitted(output):
    """Slurm's own record of each job of the run, in the order of submission."""
    numbers = sorted(map(int, re.findall(r"submitted with SLURM jobid (\d+)", output)))
    records = [slurm("scontrol", "show", "job", str(number)) for number in numbers]
    return [dict(re.findall(r"(\w+)=(\S+)", record)) for record in records]


def minutes(job):
    hours, minutes, _ = map(int, job["TimeLimit"].split(":"))
    return 60 * hours + minutes


def megabytes(job):
    return float(job["MinMemoryNode"][:-1]) * {"M": 1, "G": 1024}[job["MinMemoryNode"][-1]]


@pytest.mark.slow
def test_slurm_gives_the_local_results(cluster, tmp_path):
    snakefile = copy_checkout(tmp_path / "checkout")
    local, remote = tmp_path / "local", tmp_path / "remote"
    for folder in (local, remote):
        config = write_study(folder, "slides", TABLE)
        config["datasets"]["slides"]["shard_size"] = 8
        fragile = {"name": "fragile", "estimator": "fragile.Fragile", "grid": {"random_state": [0]}}
        config["datasets"][TABLE]["methods"] = ["knn", fragile]
        (folder / "fragile.py").write_text(FRAGILE)
    run_workflow(local, config, *STAGES, snakefile=snakefile)
    profile = ("--profile", snakefile.parent / "workflow/profiles/slurm", *OPTIONS)
    # A machine with one slot, which must not hold back what runs elsewhere.
    output = run_workflow(remote, config, *STAGES, *profile, "--resources", "slots=1", snakefile=snakefile).stdout
    assert_same_results(remote / "results", local / "results")

    jobs = submitted(output)
    on_nodes = {job for job in jobs_in(output) if not job.endswith("/check")}
    assert len([job for job in jobs if job["JobState"] == "COMPLETED"]) == len(on_nodes)
    for name in on_nodes:
        assert "Slurm job: " in (remote / f"results/logs/{name}.log").read_text(encoding="utf-8")

    before_any_ended = output[: output.index("Finished job")]
    assert {job for job in on_nodes if "extract" in job} <= jobs_in(before_any_ended)

    (failed,) = (job for job in jobs if job["JobState"] == "FAILED")
    logs = re.findall(r"SLURM jobid (\d+) \(log: .*_fragile_", output)
    first, second = (job for job in jobs if job["JobId"] in logs)
    assert first == failed
    assert (megabytes(second), minutes(second)) == (2 * megabytes(first), 2 * minutes(first))

    assert len(list((remote / ".snakemake/dkrlvoc/preflight").iterdir())) == len(config["datasets"])
    assert jobs_in(run_workflow(remote, config, *STAGES, *profile, snakefile=snakefile).stdout) == set()


def test_a_machines_own_configuration_is_left_alone(tmp_path):
    (own := tmp_path / "slurm.conf").write_text("ClusterName=ours\n")
    environment = os.environ | {"SLURM_CONF": str(own)}
    done = subprocess.run([ROOT / ".ci/start-slurm"], env=environment, capture_output=True, text=True)
    assert done.returncode == 1
    assert f"{own} is this machine's own" in done.stderr
    assert own.read_text() == "ClusterName=ours\n"
