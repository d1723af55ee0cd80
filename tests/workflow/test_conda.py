"""The conda environment and the pins say what pyproject.toml says, and the environment works."""

import shutil
import tomllib

import pandas as pd
import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from running import ROOT, run_workflow
from small_study import TABLE, copy_checkout, write_study

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]


def versions(lines):
    return {canonicalize_name(one.name): one.specifier for one in map(Requirement, lines)}


def test_the_environment_lists_the_packages_requirements():
    environment = yaml.safe_load((ROOT / "envs/dkrlvoc.yaml").read_text(encoding="utf-8"))
    *from_conda, from_pip = environment["dependencies"]
    listed = versions(line.replace("matplotlib-base", "matplotlib") for line in from_conda + from_pip["pip"])
    del listed["pip"]
    assert PROJECT["requires-python"] in map(str, listed.pop("python"))
    # Snakemake brings itself into a job.
    assert listed == {name: wanted for name, wanted in versions(PROJECT["dependencies"]).items() if name != "snakemake"}
    assert environment["channels"] == ["conda-forge"]


@pytest.mark.parametrize(
    ("files", "extra"), [(["requirements.txt"], "slurm"), (["requirements.txt", "requirements-dev.txt"], "dev")]
)
def test_the_pins_meet_the_packages_requirements(files, extra):
    lines = [line for name in files for line in (ROOT / name).read_text(encoding="utf-8").splitlines()]
    pins = dict(line.split("==") for line in lines if not line.startswith(("#", "-r")))
    wanted = versions(PROJECT["dependencies"] + PROJECT["optional-dependencies"][extra])
    assert [name for name in wanted if name not in pins or pins[name] not in wanted[name]] == []


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("conda"), reason="needs conda on the PATH")
def test_jobs_run_on_the_environments_python(tmp_path):
    config = write_study(tmp_path, "slides", "brains", TABLE)
    config["datasets"]["slides"] |= {"features": ["stain", "wavelet"], "shard_size": 100}
    run_workflow(tmp_path, config, "--sdm", "conda", snakefile=copy_checkout(tmp_path / "checkout"))

    logs = list((tmp_path / "results/logs").rglob("*.log"))
    (python,) = {log.read_text(encoding="utf-8").splitlines()[0] for log in logs}
    assert python.startswith(f"Python: {tmp_path / '.snakemake/conda'}")
    assert set(pd.read_csv(tmp_path / "results/metrics.tsv", sep="\t")["status"]) == {"ok"}
    assert (tmp_path / "results/report.html").exists()
    shutil.rmtree(tmp_path / ".snakemake/conda")  # over a gigabyte
