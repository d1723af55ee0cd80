"""Running the workflow and the command line as a user does."""

import subprocess
import sys
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[1]


def run(command, folder, check=True, environment=None):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    done = subprocess.run(command, cwd=folder, env=environment, **options)
    assert not check or done.returncode == 0, done.stdout[-6000:]
    return done


def run_workflow(folder, config, *args, snakefile=ROOT / "Snakefile", check=True):
    """Run Snakemake in `folder` on a dict. A stage goes first in `args`. All output is in `.stdout`."""
    Path(folder, "study.yaml").write_text(yaml.safe_dump(config, sort_keys=False), encoding="utf-8")
    cores = [] if "--cores" in args else ["--cores", "2"]
    options = [*cores, "--snakefile", str(snakefile), "--configfile", "study.yaml"]
    return run([sys.executable, "-m", "snakemake", *map(str, args), *options], folder, check)


def run_command(folder, *args, check=True):
    """Run `dkrlvoc` in `folder`."""
    return run([sys.executable, "-m", "dkrlvoc", *map(str, args)], folder, check)
