"""Killed runs resume, and results depend on nothing but the data and the config."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import psutil
import pytest
import yaml
from running import run_workflow
from small_study import STAGES, TABLE, assert_same_results, copy_checkout, results, write_study, write_table

from dkrlvoc.threads import available_cores

# Holds the job that is about to put the named file in place, so that the test can strike at that very moment.
HOLD = """
import os, sys, time

def hold(event, arguments):
    if event == "os.rename" and str(arguments[1]).endswith(os.environ["HOLD_AT"]):
        open("held", "w").close()
        time.sleep(600)

sys.addaudithook(hold)
"""
LAST_FILES = (
    "shards/s1.npz", "slides/work/study.npz", "slides/splits.tsv", "slides/work/outcomes/knn/all.npz",
    "slides/deviations.tsv", "results/f1.tsv", "models/knn/index.tsv", "new_cases.patients.tsv",
)  # fmt: skip


@pytest.fixture(scope="module")
def snakefile(tmp_path_factory):
    return copy_checkout(tmp_path_factory.mktemp("checkout"))


def wait_until(condition):
    deadline = time.monotonic() + 600
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def launch(folder, snakefile, *args, hold_at=None, **options):
    """`dkrlvoc run` from the copy, in a process group of its own as in a terminal."""
    paths = [snakefile.with_name("src"), *([folder / "hooks"] if hold_at else [])]
    return subprocess.Popen(
        [sys.executable, "-m", "dkrlvoc", "run", *args],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, paths)), "HOLD_AT": hold_at or ""},
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        stderr=subprocess.STDOUT,
        text=True,
        **options,
    )


def resume(folder, snakefile, *args):
    run = launch(folder, snakefile, *args, stdout=subprocess.PIPE)
    return SimpleNamespace(stdout=run.communicate()[0], returncode=run.returncode)


@contextmanager
def held_run(folder, snakefile, file, *args):
    """A run that is writing `file`. Whatever is left of it is killed afterwards."""
    (folder / "hooks").mkdir(exist_ok=True)
    (folder / "hooks/sitecustomize.py").write_text(HOLD)
    with (folder / "run.log").open("w") as log:
        run = launch(folder, snakefile, *args, hold_at=file, stdout=log)
    processes = []
    try:
        wait_until(lambda: (folder / "held").exists() or run.poll() is not None)
        assert run.poll() is None, (folder / "run.log").read_text()
        yield run
    finally:
        with suppress(ProcessLookupError):
            os.killpg(run.pid, signal.SIGKILL)
        run.wait()
        for process in psutil.process_iter():
            with suppress(ProcessLookupError):
                processes += [process] * (os.getpgid(process.pid) == run.pid)
        wait_until(lambda: all(map(has_ended, processes)))
        (folder / "held").unlink(missing_ok=True)


def slides_with_models(folder, **options):
    config = write_study(folder, "slides", **options) | {"models": ["knn"]}
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    return config


@pytest.fixture(scope="module")
def reference(tmp_path_factory, snakefile):
    folder = tmp_path_factory.mktemp("reference")
    run_workflow(folder, slides_with_models(folder), *STAGES, snakefile=snakefile)
    return folder / "results"


def test_a_lock_stays_while_the_run_or_a_job_of_it_is_alive_and_no_longer(tmp_path, snakefile):
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(write_study(tmp_path, TABLE)))
    with held_run(tmp_path, snakefile, "study.npz", "features") as run:
        assert "cannot be locked" in resume(tmp_path, snakefile, "features").stdout
        run.kill()
        run.wait()
        assert "cannot be locked" in resume(tmp_path, snakefile, "features").stdout
    done = resume(tmp_path, snakefile, "features")
    assert done.returncode == 0, done.stdout
    assert (tmp_path / "results" / TABLE / "work/study.npz").exists()
    assert not list(tmp_path.glob("results/**/*.partial"))


@pytest.mark.parametrize("place", ["cluster jobs", "another-host"])
def test_a_lock_stays_if_the_jobs_ran_elsewhere(tmp_path, place):
    lock, note = tmp_path / ".snakemake/locks/0.output.lock", tmp_path / f".snakemake/dkrlvoc/runs/{place}.1"
    for path, text in ((lock, "results/metrics.tsv\n"), (note, "results/")):
        path.parent.mkdir(parents=True)
        path.write_text(text)
    begin = "from dkrlvoc.pipeline.resuming import begin_run; begin_run('results', False)"
    subprocess.run([sys.executable, "-c", begin], cwd=tmp_path, check=True)
    assert lock.exists()


@pytest.mark.slow
@pytest.mark.xdist_group("resuming")
@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGINT], ids=["kill", "Ctrl-C"])
def test_a_run_stopped_at_every_stage_resumes_to_the_same_results(tmp_path, snakefile, reference, blow):
    slides_with_models(tmp_path)
    expected = results(reference)
    for file in LAST_FILES:
        stages = STAGES if file in LAST_FILES[-2:] else STAGES[:1]
        with held_run(tmp_path, snakefile, file, *stages) as run:
            os.killpg(run.pid, blow)
            assert run.wait(600) != 0
        assert not list(tmp_path.glob(f"**/{file}"))
        assert [name for name, content in results(tmp_path / "results").items() if content != expected[name]] == []
    done = resume(tmp_path, snakefile, *STAGES)
    assert done.returncode == 0, done.stdout
    assert_same_results(tmp_path / "results", reference)
    assert not list(tmp_path.glob("results/**/*.partial"))


@pytest.mark.slow
@pytest.mark.xdist_group("resuming")
@pytest.mark.parametrize(("cores", "shard_size"), [(1, 1000), (8, 8)])
def test_results_do_not_depend_on_cores_shards_or_file_order(tmp_path, snakefile, reference, cores, shard_size):
    config = slides_with_models(tmp_path, order=-1)
    config["datasets"]["slides"]["shard_size"] = shard_size
    run_workflow(tmp_path, config, *STAGES, "--cores", cores, snakefile=snakefile)
    assert_same_results(tmp_path / "results", reference)


@pytest.mark.slow
@pytest.mark.skipif(available_cores() < 2, reason="needs two cores")
def test_results_do_not_depend_on_worker_processes(tmp_path, snakefile):
    for cores in (1, 8):
        folder = tmp_path / str(cores)
        config = write_study(folder, TABLE) | {"methods": ["dkrlvoc", "ensemble"], "protocols": ["paper", "strict"]}
        grid = {"dkrlvoc": {"C": [1, 8], "C_final": [1], "n_clusters": [1, 3]}}
        config["datasets"][TABLE] |= {"repeats": 1, "grid": grid, "models": ["dkrlvoc"]}
        write_table(folder / config["datasets"][TABLE]["path"], rows=600)
        done = run_workflow(folder, config, *STAGES, "--cores", cores, snakefile=snakefile)
        assert ("threads: 4" in done.stdout) == (cores > 1)
    assert_same_results(tmp_path / "1/results", tmp_path / "8/results")
