"""A run deletes or replaces no file that it did not write."""

import os
import shutil

import pytest
from running import ROOT, run_command, run_workflow
from small_study import TABLE, due, jobs_in, write_study, write_table

from dkrlvoc import files
from dkrlvoc.config.resolve import resolve
from dkrlvoc.config.yaml_file import check_yaml
from dkrlvoc.datasets.registry import KINDS
from dkrlvoc.demo.data import write_demo_data
from dkrlvoc.errors import InputError
from dkrlvoc.files import write_text
from dkrlvoc.pipeline.ledger import Ledger
from dkrlvoc.pipeline.released import start_ledger
from dkrlvoc.pipeline.safety import check_output

NAMES = ("report.html", "metrics.tsv", "summarise.log", "report.log")


@pytest.fixture
def ledger(tmp_path, monkeypatch):
    ledger = Ledger(tmp_path / "results")
    monkeypatch.setattr(files, "before_replacing", [ledger.claim])
    (ledger.output / "logs").mkdir(parents=True)
    return ledger


def check(ledger, *inputs):
    folders = [ledger.output / "logs", ledger.output / "figures"]
    return check_output(ledger.output, folders, inputs, lambda path: path.name in NAMES, set())


@pytest.mark.parametrize("name", ["report.html", "logs/report.log", "figures"])
def test_a_users_file_in_a_results_place_is_named(ledger, name):
    (ledger.output / name).write_text("mine")
    with pytest.raises(InputError, match=f"{name}: a result belongs here"):
        check(ledger)


@pytest.mark.parametrize("name", ["metrics.tsv", "figures/scores.png"])
def test_a_result_is_the_users_once_they_have_changed_it(ledger, name):
    write_text(path := ledger.output / name, "ours")
    os.utime(path, (1, 1))
    assert check(ledger) == []
    path.write_text("mine")
    with pytest.raises(InputError, match=name):
        check(ledger)
    with pytest.raises(InputError, match=name):
        write_text(path, "ours again")
    assert path.read_text() == "mine"


def test_a_result_is_no_input_under_any_name(ledger, tmp_path):
    write_text(ledger.output / "metrics.tsv", "ours")
    (tmp_path / "cases.tsv").symlink_to(ledger.output / "metrics.tsv")
    with pytest.raises(InputError, match=r"cases\.tsv is an input"):
        check(ledger, tmp_path / "cases.tsv")


def test_a_folder_loses_only_the_files_of_earlier_runs(ledger, tmp_path):
    write_text(ledger.output / "figures/old.png", "ours")
    (ledger.output / "figures/mine.png").write_text("mine")
    write_text(tmp_path / "draft/new.png", "ours")
    ledger.publish(tmp_path / "draft", ledger.output / "figures")
    assert sorted(os.listdir(ledger.output / "figures")) == ["mine.png", "new.png"]


def test_results_of_the_first_release_are_told_from_the_users_files(ledger):
    for name in ("summarise.log", "report.log"):
        (ledger.output / "logs" / name).write_text("Python: /usr/bin/python\n")
    (metrics := ledger.output / "metrics.tsv").write_text("dataset\ttask\n")
    (ledger.output / "report.html").write_text("<!DOCTYPE html><title>Mine</title>")
    with pytest.raises(InputError, match=r"results/report\.html: "):
        check(ledger)
    (ledger.output / "report.html").unlink()
    start_ledger(ledger.output, check(ledger))
    assert ledger.wrote(metrics)


def test_the_demo_writes_its_data_around_a_users_file(tmp_path):
    write_text(tmp_path / "iris/notes.txt", "mine")
    write_demo_data("iris", tmp_path / "iris/iris.csv")
    assert sorted(os.listdir(tmp_path / "iris")) == ["iris.csv", "notes.txt"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("datasets:\n  a: {kind: table}\n  a: {kind: images}\n", "'a' is named twice, on lines 2 and 3"),
        ("reject: 0.1\nreject: 0.2\n", "'reject' is named twice"),
        ("datasets:\n\ta:\n\t\tkind: table\n", "line 2 has a tab"),
        ("seed: 1\nreject:\t0.1\n", "line 2 has a tab"),
        ("datasets:\n\xa0\xa0a:\n\xa0\xa0\xa0\xa0kind: table\n", "line 2 has a no-break space"),
        ("datasets:\n  a:\n    kind:\xa0table\n    path: x\n", "line 3 has a no-break space"),
        ("methods: [knn,\u202fpca]\n", "line 1 has a narrow no-break space"),
        ("output: results\xa0\n", "line 1 has a no-break space"),
        ("datasets:\n  a: 1\n b: 2\n", "line 3 is not valid YAML"),
        ("# nothing\n", "holds no keys"),
    ],
)
def test_a_slip_in_the_yaml_is_named_with_its_line(tmp_path, text, message):
    (tmp_path / "config.yaml").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        check_yaml(tmp_path / "config.yaml")


def test_odd_spaces_that_are_meant_and_merged_keys_pass(tmp_path):
    text = "a: &a {label: stade\xa0II, separator: '\t'}  #\tnote\nb: {<<: *a, label: x}\n"
    (tmp_path / "config.yaml").write_text(text, encoding="utf-8")
    assert check_yaml(tmp_path / "config.yaml") is None


@pytest.mark.parametrize("names", [("clinic", "Clinic"), (1, "1")])
def test_two_datasets_never_share_a_folder(names):
    with pytest.raises(InputError, match="Rename"):
        resolve({"datasets": {name: {"kind": "table", "path": "a.csv"} for name in names}}, KINDS)


def test_the_command_names_a_tab_before_snakemake_stumbles(tmp_path):
    (tmp_path / "config.yaml").write_text("datasets:\n\tclinic:\n")
    assert run_command(tmp_path, "run", check=False).stdout.startswith("Error: config.yaml: line 2 has a tab")


@pytest.mark.slow
def test_through_the_workflow_in_the_working_directory(tmp_path):
    config = write_study(tmp_path, TABLE) | {"output": "."}
    dataset = config["datasets"][TABLE]
    (tmp_path / TABLE / "models").mkdir(parents=True)
    write_table(tmp_path / (cases := f"{TABLE}/models/cases.csv"), rows=3)
    dataset["apply_to"] = cases
    (tmp_path / "report.html").write_text("mine")
    stopped = run_workflow(tmp_path, config, check=False).stdout
    assert "report.html: a result belongs here" in stopped and not jobs_in(stopped)
    (tmp_path / "report.html").rename(tmp_path / "mine.html")
    assert "the new cases are scored" in run_workflow(tmp_path, config).stdout

    folders = [path for path in tmp_path.rglob("*") if path.is_dir() and not {".snakemake", "data"} & set(path.parts)]
    for folder in folders:
        (folder / "mine.txt").write_text("mine")
    splits = (tmp_path / TABLE / "splits.tsv").read_bytes()
    dataset |= {"splits": f"./{TABLE}/splits.tsv", "seed": 5}
    run_workflow(tmp_path, config, "--forceall")
    assert (
        (tmp_path / TABLE / "splits.tsv").read_bytes() == splits == (tmp_path / TABLE / "work/splits.tsv").read_bytes()
    )
    assert due(tmp_path, config, ROOT / "Snakefile") == set()

    shutil.copy(tmp_path / dataset["path"], tmp_path / cases)
    dataset["reject"] = 0.2
    closing = run_workflow(tmp_path, config, "evaluate").stdout
    assert "60 used" in closing and "new cases" not in closing and "Report:" not in closing
    run_workflow(tmp_path, config, "--delete-all-output")
    assert (tmp_path / cases).exists() and (tmp_path / TABLE / "splits.tsv").exists()
    assert [folder for folder in folders if not (folder / "mine.txt").exists()] == []
