"""A kind of data is one package and one line in the registry."""

import json
import re

import numpy as np
from running import ROOT, run_workflow
from small_study import copy_checkout

from dkrlvoc.datasets.registry import KINDS
from dkrlvoc.files import write_text
from dkrlvoc.tsv import read_tsv

KIND = '''
from dataclasses import dataclass
from pathlib import Path

from dkrlvoc.datasets.keys import COUNT, key
from dkrlvoc.datasets.kind import Source


@dataclass(frozen=True, kw_only=True)
class Signals(Source):
    """A folder for each label, with a text file of numbers for each sample."""

    kind = "signals"
    reader_module = "dkrlvoc.datasets.signals.reading"

    length: int = key(COUNT, 8)

    def files(self):
        return sorted(Path(self.path).glob("*/*.txt"))
'''
READING = """
from collections import Counter

import numpy as np
import pandas as pd

from dkrlvoc.datasets.cohort import Survey, make_cohort
from dkrlvoc.datasets.samples import Sample


def survey(source):
    return Survey(Counter(path.parent.name for path in source.files()))


def load(source, shards):
    samples = [Sample(path.stem, str(path), path.parent.name) for path in source.files()]
    values = pd.DataFrame([np.loadtxt(sample.source)[: source.length] for sample in samples]).add_prefix("t")
    return make_cohort(samples, {"all": values}, {}, recipe={"kind": source.kind})
"""
REGISTRY_LINE = 'from dkrlvoc.datasets.signals.kind import Signals; KINDS["signals"] = Signals\n'


def test_a_toy_kind_runs_to_the_report(tmp_path):
    snakefile = copy_checkout(tmp_path / "checkout")
    datasets = snakefile.with_name("src") / "dkrlvoc/datasets"
    for name, text in {"__init__": "", "kind": KIND, "reading": READING}.items():
        write_text(datasets / f"signals/{name}.py", text)
    with (datasets / "registry.py").open("a") as registry:
        registry.write(REGISTRY_LINE)
    for number, noise in enumerate(np.random.default_rng(0).normal(size=(45, 8))):
        label, shift = ("ill", 9) if number < 15 else ("healthy", 0)
        write_text(tmp_path / f"data/{label}/s{number}.txt", " ".join(map(str, noise + shift)))

    dataset = {"kind": "signals", "path": "data", "length": 4, "tasks": [{"target": "healthy"}], "repeats": 1}
    config = {"datasets": {"toy": dataset}, "methods": ["knn"], "models": [], "protocols": ["strict"]}
    run_workflow(tmp_path, config, snakefile=snakefile)
    assert json.loads((tmp_path / "results/toy/dataset.json").read_bytes())["feature_sets"] == {"all": 4}
    assert read_tsv(tmp_path / "results/metrics.tsv").query("method == 'knn'")["auroc"].min() == 1
    assert "healthy_vs_rest" in (tmp_path / "results/report.html").read_text(encoding="utf-8")


def test_nothing_outside_datasets_compares_a_kind():
    names = "|".join(KINDS)
    comparison = re.compile(rf"""kind["']?\]?\s*(==|!=|in|not in)\s*[(\[{{]?["']({names})["']""")
    code = [*ROOT.glob("src/**/*.py"), *ROOT.glob("scripts/*.py"), *ROOT.glob("workflow/rules/*.smk")]
    outside = [path for path in code if "datasets" not in path.relative_to(ROOT).parts]
    assert [path.name for path in outside if comparison.search(path.read_text(encoding="utf-8"))] == []
