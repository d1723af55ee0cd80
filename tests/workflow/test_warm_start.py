"""Jobs that start as copies of one process."""

import sys

from running import run

JOB = "from joblib import Parallel, delayed\nprint(Parallel(2)(delayed(abs)(number) for number in (-1, -2)))\n"
DRIVER = """
import multiprocessing
from dkrlvoc.pipeline.warm_start import _run_script
_run_script("job.py")
print(multiprocessing.active_children())
"""


def test_a_job_leaves_no_worker_for_its_end_to_wait_on(tmp_path):
    (tmp_path / "job.py").write_text(JOB)
    assert run([sys.executable, "-c", DRIVER], tmp_path).stdout.splitlines() == ["[1, 2]", "[]"]
