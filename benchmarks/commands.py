"""Runs the workflow and the command line as a user does, and measures each command with all its processes."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import psutil
import yaml

ROOT = Path(__file__).resolve().parents[1]
BIN = Path(sys.executable).parent
# A user's shell has none of the thread limits that `common` sets.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    gigabytes: float
    output: str


def _memory(process: psutil.Process) -> int:
    """Summed over the tree. A page that several processes share counts once."""
    total = 0
    with suppress(psutil.Error):
        for member in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                total += member.memory_full_info().pss
    return total


def _busy_seconds() -> float:
    """Of the whole machine, so that no worker is missed, less this script's own."""
    times = psutil.cpu_times()
    return times.user + times.nice + times.system - time.process_time()


def run(folder: Path, program: str, *arguments: object) -> Cost:
    with TemporaryFile("w+") as log:
        started, busy, peak = time.perf_counter(), _busy_seconds(), 0
        process = psutil.Popen(
            [BIN / program, *map(str, arguments)], cwd=folder, env=ENVIRONMENT, stdout=log, stderr=log
        )
        while True:
            with suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
                code = process.wait(0.5)
                break
            peak = max(peak, _memory(process))
        seconds = time.perf_counter() - started
        log.seek(0)
        output = log.read()
    if code:
        sys.exit(output[-4000:])
    return Cost(seconds, _busy_seconds() - busy, peak / 1e9, output)


def workflow(folder: Path, config: dict, *stages: str) -> Cost:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "study.yaml").write_text(yaml.safe_dump(config, sort_keys=False), encoding="utf-8")
    options = [*stages, "--cores", 8, "--configfile", "study.yaml"]
    if os.environ.get("WORKFLOW") == "snakemake":
        return run(folder, "snakemake", *options, "--snakefile", ROOT / "Snakefile")
    return run(folder, "dkrlvoc", "run", *options)


def benchmark_config(data: Path, medium: bool) -> dict:
    """config/benchmarks.yaml on local files: its 14 small sets, or its 3 medium ones."""
    config = yaml.safe_load((ROOT / "config/benchmarks.yaml").read_text(encoding="utf-8"))
    datasets = {
        name: dataset | {"path": str(data / "uci")}
        for name, dataset in config["datasets"].items()
        if ("methods" in dataset) == medium
    }
    return config | {"datasets": datasets, "output": "results"}
