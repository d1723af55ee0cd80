"""Starts each local job as a copy of one process that has loaded the libraries already.

Loading them takes longer than most jobs of a small study do. Snakemake has no setting for this, so the method by which
it starts a script is wrapped. Jobs on a cluster or in a conda environment start as usual.
"""

import gc
import multiprocessing
import os
import runpy
import sys
from importlib.machinery import ModuleSpec
from multiprocessing import forkserver
from multiprocessing.connection import wait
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


def _run_script(path: str, environment: dict[str, str]) -> None:
    os.environ.clear()
    os.environ.update(environment)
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


def load_libraries() -> bool:
    """Starts the process that jobs are copied from, unless it runs already. False where there can be none."""
    if sys.platform != "linux":
        return False
    # It must find the source that the workflow runs, which may not be installed. Its copies do not keep these.
    own = ONE_THREAD | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "PYTHONSAFEPATH": "1"}
    before = dict(os.environ)
    os.environ.update(own)
    try:
        forkserver.set_forkserver_preload(MODULES)
        forkserver.ensure_running()
    except OSError:  # It listens on a file in TMPDIR, whose path may be too long for that.
        return False
    finally:
        for name in own:
            del os.environ[name]
        os.environ.update(before)
    return True


def _run_in_copy(path: str) -> int | None:
    """The exit code."""
    job = multiprocessing.get_context("forkserver").Process(target=_run_script, args=[path, dict(os.environ)])
    main = sys.modules["__main__"]
    with _ONE_AT_A_TIME:
        # The copy would first run the program that called Snakemake again, unless that has this name.
        spec, main.__spec__ = main.__spec__, ModuleSpec("__main__", None)
        try:
            job.start()
        finally:
            main.__spec__ = spec
    wait([job.sentinel])
    with _ONE_AT_A_TIME:
        job.join()
    return job.exitcode


def start_jobs_warm() -> None:
    from snakemake.script import PythonScript

    start_cold = PythonScript.execute_script

    def execute_script(script: Any, path: str, edit: bool = False) -> None:
        if script.conda_env or script.container_img or script.env_modules or script.shadow_dir:
            start_cold(script, path, edit)
        elif code := _run_in_copy(path):
            raise CalledProcessError(code, script.local_path)

    if load_libraries():
        PythonScript.execute_script = execute_script
