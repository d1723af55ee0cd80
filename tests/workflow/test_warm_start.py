"""Jobs that start as copies of one process."""

import json
import os
import sys

import pytest
import yaml
from image_helpers import save
from running import ROOT, run

JOB = "from joblib import Parallel, delayed\nprint(Parallel(2)(delayed(abs)(number) for number in (-1, -2)))\n"
DRIVER = """
import multiprocessing, os
from dkrlvoc.pipeline.warm_start import _run_script
_run_script("job.py", dict(os.environ))
print(multiprocessing.active_children())
"""


def test_a_job_leaves_no_worker_for_its_end_to_wait_on(tmp_path):
    (tmp_path / "job.py").write_text(JOB)
    assert run([sys.executable, "-c", DRIVER], tmp_path).stdout.splitlines() == ["[1, 2]", "[]"]


SPY = """
import json, multiprocessing, os
def colours(image):
    with open("seen.json", "w") as file:
        settings = map(os.environ.get, ["OMP_NUM_THREADS", "PYTHONSAFEPATH"])
        json.dump([multiprocessing.parent_process() is not None, *settings], file)
    return image.mean(axis=(0, 1))
"""
PARENT = f"""
module one_class:
    snakefile: "{ROOT}/Snakefile"
    config: config
use rule * from one_class
"""
# With no guard for `__main__`, so a job that imported it again would add a line.
PROGRAM = "print('started', file=open('starts.txt', 'a'))\nfrom snakemake.cli import main\nmain()\n"


@pytest.mark.parametrize(
    ("snakefile", "temporary", "warm"),
    [(ROOT / "Snakefile", "", True), (ROOT / "Snakefile", "long" * 30, False), ("parent.smk", "", False)],
)
def test_plain_snakemake_starts_jobs_warm_where_it_can(tmp_path, snakefile, temporary, warm):
    for number in range(6):
        save(tmp_path / f"data/healthy/{number}.png", seed=number)
    dataset = {"kind": "images", "path": "data", "features": [{"name": "mine", "function": "spy.colours"}]}
    files = {"spy.py": SPY, "parent.smk": PARENT, "program.py": PROGRAM}
    for name, text in (files | {"study.yaml": yaml.safe_dump({"datasets": {"data": dataset}})}).items():
        (tmp_path / name).write_text(text)
    (tmp_path / temporary).mkdir(exist_ok=True)
    environment = os.environ | ({"TMPDIR": str(tmp_path / temporary)} if temporary else {})
    command = [sys.executable, "program.py", "features", "-c2", "-s", snakefile, "--configfile", "study.yaml"]
    run(command, tmp_path, environment=environment)
    assert json.loads((tmp_path / "seen.json").read_text()) == [warm, "1", os.environ.get("PYTHONSAFEPATH")]
    assert (tmp_path / "starts.txt").read_text() == "started\n"
    assert not (tmp_path / ".snakemake/dkrlvoc/shared").exists()
