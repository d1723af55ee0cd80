"""Starts each local job as a copy of one process that has loaded the libraries already.

Loading them takes longer than most jobs of a small study do. Snakemake has no setting for this, so `dkrlvoc run` wraps
the method by which it starts a script. Plain Snakemake, clusters and conda environments start their jobs as usual.
"""

import gc
import multiprocessing
import os
import runpy
import sys
from multiprocessing import forkserver
from multiprocessing.connection import wait
from pathlib import Path
from subprocess import CalledProcessError
from threading import Lock
from typing import Any

from dkrlvoc.threads import ONE_THREAD

# What most jobs import.
MODULES = [
    "dkrlvoc.datasets.registry",
    "dkrlvoc.deployment.fitting",
    "dkrlvoc.evaluation.tables",
    "dkrlvoc.methods.ensemble",
    "dkrlvoc.pipeline.job",
    "sklearn.svm",
    "snakemake.io",
    "snakemake.logging",
]
# Starting a process also collects the exit codes of others, which their own threads would then miss.
_ONE_AT_A_TIME = Lock()


def _run_script(path: str) -> None:
    # Otherwise each full collection walks through the libraries' objects, and so copies their memory.
    gc.freeze()
    try:
        runpy.run_path(path, run_name="__main__")
    except Exception:
        sys.excepthook(*sys.exc_info())
        sys.exit(1)
    finally:
        # This process ends only after its children, and joblib's idle workers would stay for five minutes.
        if multiprocessing.active_children():
            from joblib.externals.loky import get_reusable_executor

            get_reusable_executor(reuse=True).shutdown()


def start_jobs_warm(scripts: Path) -> None:
    """Call this before Snakemake is imported, so that the two load side by side."""
    os.environ.update(ONE_THREAD)
    forkserver.set_forkserver_preload(MODULES)
    forkserver.ensure_running()

    # Imports leave no garbage, so looking for some only costs time.
    gc.disable()
    import snakemake.cli  # noqa: F401
    from snakemake.script import PythonScript

    gc.freeze()
    gc.enable()

    start_cold = PythonScript.execute_script

    def execute_script(script: Any, path: str, edit: bool = False) -> None:
        elsewhere = script.conda_env or script.container_img or script.env_modules or script.shadow_dir
        if elsewhere or not script.is_local or Path(script.local_path).resolve().parent != scripts:
            return start_cold(script, path, edit)
        job = multiprocessing.get_context("forkserver").Process(target=_run_script, args=[path])
        with _ONE_AT_A_TIME:
            job.start()
        wait([job.sentinel])
        with _ONE_AT_A_TIME:
            job.join()
        if job.exitcode:
            raise CalledProcessError(job.exitcode, script.local_path)

    PythonScript.execute_script = execute_script
