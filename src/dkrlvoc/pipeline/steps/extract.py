"""The features of one shard of images."""

import sys
from pathlib import Path

from tqdm import tqdm

from dkrlvoc.arrays import save_tree
from dkrlvoc.datasets.images import extraction
from dkrlvoc.pipeline.job import Job


def extract(job: Job) -> None:
    paths = [Path(path) for path in job.settings["paths"]]
    terminal = sys.__stderr__
    interval = 0.2 if terminal and terminal.isatty() else 10
    with tqdm(total=len(paths), desc="Image features", unit="image", file=terminal, mininterval=interval) as bar:
        save_tree(job.output.shard, extraction.extract(paths, job.settings["sets"], job.workers, bar.update))
