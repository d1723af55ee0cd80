"""The workflow as a module of somebody else's."""

import re

import pytest
import yaml
from running import ROOT, run_workflow
from small_study import TABLE, copy_checkout, due, jobs_in, write_study

from dkrlvoc.tsv import read_tsv

PARENT = """
module one_class:
    snakefile: "checkout/Snakefile"
    config: config["one_class"]

use rule * from one_class as one_class_*
"""
OWN_RULE = """
rule count:
    input: "results/metrics.tsv"
    output: "count.txt"
    shell: "wc -l < {input} > {output}"
"""


def parent(folder, text=PARENT):
    copy_checkout(folder / "checkout")
    (folder / "Snakefile").write_text(text)
    return folder / "Snakefile"


def test_the_default_target_is_the_whole_workflow(tmp_path):
    jobs = due(tmp_path, {"one_class": write_study(tmp_path, TABLE)}, parent(tmp_path), stages=())
    assert jobs >= {f"{TABLE}/read", f"{TABLE}/apply", "summarise", "report"}


@pytest.mark.slow
def test_a_rule_of_the_parent_uses_a_result(tmp_path):
    config, snakefile = {"one_class": write_study(tmp_path, "slides", TABLE)}, parent(tmp_path, PARENT + OWN_RULE)
    run_workflow(tmp_path, config, "count", "one_class_all", snakefile=snakefile)
    assert int((tmp_path / "count.txt").read_text()) == len(
        (tmp_path / "results/metrics.tsv").read_bytes().splitlines()
    )
    assert (tmp_path / "results/report.html").exists()
    assert due(tmp_path, config, snakefile, stages=()) == set()


@pytest.mark.slow
def test_the_manuals_rule_supplies_a_feature_table(tmp_path):
    section = (ROOT / "docs/cluster.md").read_text(encoding="utf-8").partition("### Features from a rule of yours")[2]
    rule, keys = re.findall(r"```\w+\n(.*?)```", section, re.DOTALL)[:2]
    config, snakefile = write_study(tmp_path, "slides"), parent(tmp_path, PARENT + rule)
    config["datasets"]["fewer"] = yaml.safe_load(keys)["one_class"]["datasets"]["fewer"]
    run_workflow(tmp_path, {"one_class": config}, "one_class_evaluate", snakefile=snakefile)
    assert read_tsv(tmp_path / "results/fewer/features/all.tsv").shape == (30, 3 + 10)
    assert read_tsv(tmp_path / "results/metrics.tsv").query("dataset == 'fewer'")["auroc"].notna().all()
    assert due(tmp_path, {"one_class": config}, snakefile, stages=["one_class_evaluate"]) == set()


@pytest.mark.slow
def test_the_demos_checkpoint_works_in_a_module(tmp_path):
    config, snakefile = {"one_class": {}}, parent(tmp_path)
    jobs = jobs_in(run_workflow(tmp_path, config, "one_class_features", snakefile=snakefile).stdout)
    demo = yaml.safe_load((tmp_path / "checkout/config/demo.yaml").read_text(encoding="utf-8"))["datasets"]
    assert jobs >= {f"{name}/{step}" for name in demo for step in ("fetch", "read")}
    assert due(tmp_path, config, snakefile, stages=["one_class_features"]) == set()
