"""Threads, memory and minutes for each job, from the size of its input. Memory and time double with each retry."""

import math
from pathlib import Path
from typing import NamedTuple

from dkrlvoc.pipeline.dataset_plan import ALONE, DatasetPlan, Part

# Python with scikit-learn loaded, and the largest image or exact kernel solve allowed.
BASE_MB, LARGE_WORK_MB = 500, 1500
# PyTorch with a large transformer, while its weights are read.
NETWORK_MB = 6000
# Methods whose search is worth spreading over processes, from this many sample-repeats.
HEAVY_METHODS, PARALLEL_FROM = ("dkrlvoc", "ensemble", "ocrf"), 3000


class Needs(NamedTuple):
    threads: int
    megabytes: float
    minutes: float

    def mem_mb(self, attempt: int) -> int:
        return math.ceil(self.megabytes * self.threads) * 2 ** (attempt - 1)

    def runtime(self, attempt: int) -> int:
        return math.ceil(self.minutes) * 2 ** (attempt - 1)


def priority(method: str) -> int:
    """The longest jobs start first, so that none is left to run alone at the end."""
    return int(method in HEAVY_METHODS) + (method == "dkrlvoc")


def bookkeeping(n_samples: int) -> Needs:
    return Needs(1, BASE_MB + 0.03 * n_samples + 500, 10 + n_samples / 2000)


def large_file(dataset: DatasetPlan, path: str) -> Needs:
    networks, megabytes = len(dataset.source.networks()), Path(path).stat().st_size / 1e6
    minutes = 10 + megabytes / 50 * (1 + 10 * networks)
    return Needs(8, BASE_MB + networks * NETWORK_MB / 8, minutes)


def extraction(dataset: DatasetPlan, shard: str) -> Needs:
    if shard.startswith(ALONE):
        return large_file(dataset, dataset.shards[shard][0])
    # Many shards already fill the cores, and the demo's few images are not worth waiting for several.
    threads = 4 if len(dataset.shards) < 4 and not dataset.demo else 1
    networks, files = len(dataset.source.networks()), len(dataset.shards[shard])
    megabytes = BASE_MB + 2 * LARGE_WORK_MB + networks * NETWORK_MB
    return Needs(threads, megabytes / threads, 5 + files / 20 + networks * files / 5)


def fitting(dataset: DatasetPlan, method: str, part: str | None = None) -> Needs:
    """Of one job of the evaluation or, with no part, of the saved models."""
    n, repeats = dataset.n_samples, dataset.settings.splitting.repeats
    work = dataset.parts[part] if part else Part(dataset.source.set_names(), ["models"])
    searches = {"models": 1, "paper": repeats["paper"], "strict": 5 * repeats["strict"]}
    if sweep := dataset.settings.sweep:
        searches["sweep"] = sweep.repeats * len(sweep.test_sizes)
    load = n * len(work.feature_sets) * sum(searches.get(protocol, 10) for protocol in work.protocols)
    heavy = method in HEAVY_METHODS
    # Workers take a round each and need seconds to start, so they pay only where a few jobs have many rounds.
    has_rounds = any(searches.get(protocol, 10) > 1 for protocol in work.protocols)
    threads = 4 if heavy and has_rounds and len(dataset.parts) < 4 and n >= 300 and load >= PARALLEL_FROM else 1
    megabytes = BASE_MB + LARGE_WORK_MB * min(1, n / 3000) ** 2 + 0.02 * n
    return Needs(threads, megabytes, 10 + min(load, 20_000 + load / 20) / (100 if heavy else 400))
