"""After a change, the jobs that depend on it are due, and no others."""

import os
import shutil
import socket
from copy import deepcopy
from types import SimpleNamespace

import pytest
from image_helpers import save
from running import ROOT, run_command, run_workflow
from small_study import STAGES, TABLE, assert_same_results, copy_checkout, due, jobs_in, write_study, write_table

from dkrlvoc.arrays import load_tree
from dkrlvoc.config.bundle import PACKAGE
from dkrlvoc.datasets.registry import KINDS
from dkrlvoc.files import write_text
from dkrlvoc.pipeline.fingerprints import code_files, shards

pytestmark = pytest.mark.xdist_group("reruns")

EXTRACTION = {"slides/extract.s00", "slides/extract.s01", "slides/extract.s1"}
TABLE_MODELS = {f"{TABLE}/fit.knn", f"{TABLE}/apply"}


def evaluation(name, method="knn"):
    return {f"{name}/evaluate.{method}/all", f"{name}/tabulate", "summarise"}


def from_reading(name):
    return {f"{name}/read", f"{name}/check", f"{name}/split"} | evaluation(name)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder, snakefile = tmp_path_factory.mktemp("study"), copy_checkout(tmp_path_factory.mktemp("checkout"))
    config = write_study(folder, "slides", "brains", TABLE)
    jobs = jobs_in(run_workflow(folder, config, *STAGES, snakefile=snakefile).stdout)
    assert jobs >= EXTRACTION | TABLE_MODELS
    return SimpleNamespace(folder=folder, config=config, snakefile=snakefile, jobs=jobs)


class Study:
    """A copy of the finished study, with its files' times."""

    def __init__(self, finished, scratch):
        self.folder = shutil.copytree(finished.folder, scratch / "study")
        self.config, self.snakefile = deepcopy(finished.config), finished.snakefile

    def due(self):
        return due(self.folder, self.config, self.snakefile)

    def run(self):
        return jobs_in(run_workflow(self.folder, self.config, *STAGES, snakefile=self.snakefile).stdout)

    def edit_code(self, name, text):
        self.snakefile = copy_checkout(self.folder.with_name("edited"), self.snakefile.parent)
        with (self.snakefile.parent / "src/dkrlvoc" / name).open("a") as file:
            file.write(text)

    def extraction_of(self, image):
        files = (self.folder / "results/slides/work/shards").glob("*.npz")
        return {f"slides/extract.{file.stem}" for file in files if image in load_tree(file)["paths"]}


@pytest.fixture
def study(finished, tmp_path):
    return Study(finished, tmp_path)


def test_with_no_change_nothing_runs(study):
    assert study.run() == set()


@pytest.mark.parametrize("change", [lambda path: save(path, seed=99), lambda path: path.unlink()], ids=["new", "gone"])
def test_one_image_reruns_only_its_shard(study, change):
    image = "data/slides/healthy/1.png"
    change(study.folder / image)
    assert study.due() == study.extraction_of(image) | from_reading("slides")


def test_an_image_added_deep_down_reruns_one_shard(study):
    save(study.folder / "data/slides/healthy/a/b/c/new.png", seed=99)
    jobs = study.due()
    assert len(jobs & EXTRACTION) == 1
    assert jobs - EXTRACTION == from_reading("slides")


def test_a_shard_that_overflows_leaves_the_others_as_they_are(tmp_path):
    paths = [tmp_path / f"{number}.png" for number in range(200)]
    for count in range(1, len(paths)):
        before, after = shards(paths[:count], 8), shards(paths[: count + 1], 8)
        assert len([name for name in before if before[name] != after.get(name)]) <= 1
        assert sorted(path for shard in after.values() for path in shard) == sorted(map(str, paths[: count + 1]))


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("subjects/synthetic-003/stats/aseg.stats", lambda path: path.write_text(f"# Edited\n{path.read_text()}")),
        ("subjects/synthetic-003/stats/lh.aparc.stats", lambda path: path.unlink()),
        ("subjects/new", lambda path: shutil.copytree(path.with_name("synthetic-003"), path)),
        ("diagnoses.csv", lambda path: path.write_text(path.read_text().replace(",CN,", ",AD,", 1))),
    ],
    ids=["changed stats", "deleted stats", "new subject", "label sheet"],
)
def test_a_freesurfer_file_reruns_only_its_dataset(study, name, change):
    change(study.folder / "data" / name)
    assert study.due() == from_reading("brains")


def test_a_table_reruns_its_evaluation_and_models(study):
    write_table(study.folder / study.config["datasets"][TABLE]["path"], rows=61)
    assert study.due() == from_reading(TABLE) | TABLE_MODELS


@pytest.mark.parametrize("seconds", [-1e6, pytest.param(1e6, marks=pytest.mark.slow)], ids=["older", "from the future"])
def test_a_table_that_is_swapped_is_noticed_whatever_its_time(study, seconds):
    """By itself, Snakemake notices only an input that is newer than the results."""
    write_table(path := study.folder / study.config["datasets"][TABLE]["path"], rows=61)
    os.utime(path, (0, path.stat().st_mtime + seconds))
    assert study.due() == from_reading(TABLE) | TABLE_MODELS


def test_forcing_a_stage_redoes_its_work_and_nothing_before_it(study, finished):
    def forced(*options):
        return due(study.folder, study.config, study.snakefile, options)

    evaluating = {job for job in finished.jobs if any(step in job for step in ("split", "evaluate", "tabulate"))}
    assert forced("evaluate", "-f") == evaluating | {"summarise"}
    assert forced(*STAGES, "-R", "models") == TABLE_MODELS
    assert forced(*STAGES, "-R", "features") == finished.jobs


@pytest.mark.slow
def test_the_command_forces_the_report(study):
    options = ("--configfile", "study.yaml", "--details")
    run_command(study.folder, "run", "report", *options)
    redone = jobs_in(run_command(study.folder, "run", "report", "-f", *options).stdout)
    assert redone == {"report", "slides/illustrate", "brains/illustrate"}


def test_one_f1_table_can_be_asked_for(study):
    (study.folder / (table := "results/slides/f1/stain.paper.tsv")).unlink()
    assert due(study.folder, study.config, study.snakefile, [table]) == {"slides/tabulate"}


def test_a_dry_run_changes_no_result_marker_or_lock(study):
    def state():
        folders = [study.folder / name for name in ("results", ".snakemake/dkrlvoc", ".snakemake/locks")]
        return {path: path.stat().st_mtime_ns for folder in folders for path in folder.rglob("*")}

    (study.folder / "results" / TABLE / "models/healthy_vs_rest.all.knn.npz").unlink()
    shutil.rmtree(study.folder / ".snakemake/dkrlvoc")
    write_text(study.folder / f".snakemake/dkrlvoc/runs/{socket.gethostname()}.1", "results/")
    write_text(study.folder / ".snakemake/locks/0.output.lock", "results/metrics.tsv\n")
    before = state()
    assert study.due() > TABLE_MODELS
    assert state() == before


def test_the_code_of_a_job_is_followed_through_every_kind_of_import(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    modules = {
        "mine/__init__": "",
        "mine/a": "from . import b\nimport helper",
        "mine/b": "from .c import x",
        "mine/c": "",
    }
    for name, text in (modules | {"helper": "", "unused": "", "script": ""}).items():
        write_text(f"{name}.py", text)
    found = {str(path) for path in code_files(tmp_path / "script.py", "mine.a")}
    assert found == {f"{name}.py" for name in (*modules, "helper")}


def test_every_data_file_of_the_package_is_part_of_some_jobs_code():
    readers = [kind.reader_module for kind in KINDS.values()]
    seen = {path for script in ROOT.glob("scripts/*.py") for path in code_files(script, *readers)}
    data = {path for path in PACKAGE.rglob("*.*") if path.suffix not in (".py", ".pyc", ".typed")}
    assert data - seen == set()


def test_the_default_grids_are_part_of_the_code_of_the_jobs_that_search_them():
    for script in ("evaluate_method.py", "fit_models.py"):
        assert any("COARSE_GRIDS = " in path.read_text() for path in code_files(ROOT / "scripts" / script))


def test_a_new_method_and_a_new_grid_run_only_that_method_and_the_summaries(study):
    study.config["datasets"]["brains"]["methods"] = ["knn", "pca"]
    study.config["datasets"]["slides"]["grid"] = {"knn": {"n_neighbors": [2]}}
    assert study.due() == evaluation("brains", "pca") | evaluation("slides")


@pytest.mark.parametrize(
    ("module", "expected"),
    [
        ("datasets/images/features/stain.py", EXTRACTION | from_reading("slides")),
        ("methods/knn.py", evaluation("slides") | evaluation("brains") | evaluation(TABLE) | TABLE_MODELS),
        ("methods/mst.py", set()),
        pytest.param("datasets/benchmark/benchmarks.yaml", set(), marks=pytest.mark.slow),
    ],
)
def test_a_change_to_the_code_reruns_the_jobs_that_use_it(study, module, expected):
    study.edit_code(module, "# Edited\n")
    assert study.due() == expected


def test_results_without_snakemakes_records_are_not_trusted(study, finished):
    shutil.rmtree(study.folder / ".snakemake")
    assert study.due() == finished.jobs


def test_a_deleted_model_comes_back(study, finished):
    (study.folder / "results" / TABLE / "models/healthy_vs_rest.all.knn.npz").unlink()
    assert study.run() == {f"{TABLE}/apply"}
    assert_same_results(study.folder / "results", finished.folder / "results")


def test_a_deleted_table_is_due(study):
    for name in ("slides/f1/stain.paper.tsv", "brains/deviations.tsv", f"{TABLE}/new_cases.patients.tsv"):
        (study.folder / "results" / name).unlink()
    assert study.due() == {"slides/tabulate", "brains/tabulate", f"{TABLE}/apply", "summarise"}


@pytest.mark.slow
def test_every_result_file_is_missed(study):
    output = study.folder / "results"
    files = [path for pattern in ("*.*", f"{TABLE}/*.*", f"{TABLE}/[fm]*/[!.]*") for path in output.glob(pattern)]
    assert len(files) > 15
    for path in files:
        copy = Study(study, study.folder.with_name("copy"))
        (copy.folder / path.relative_to(study.folder)).unlink()
        assert copy.due(), path
        shutil.rmtree(copy.folder)


@pytest.mark.slow
def test_a_rerun_gives_what_a_fresh_run_gives(study, tmp_path):
    data = study.folder / "data"
    (data / "slides/healthy/1.png").unlink()
    save(data / "slides/healthy/2.png", seed=98)
    for number in range(100, 160):  # enough to split a shard
        save(data / f"slides/ill/{number}.png", seed=number)
    shutil.rmtree(data / "subjects/synthetic-003")
    study.config["datasets"][TABLE]["methods"] = ["knn", "pca"]
    assert any("extract" in job for job in study.run() - EXTRACTION)
    assert study.due() == set()

    shutil.copytree(data, tmp_path / "fresh/data")
    run_workflow(tmp_path / "fresh", study.config, *STAGES, snakefile=study.snakefile)
    assert_same_results(study.folder / "results", tmp_path / "fresh/results")


@pytest.mark.slow
def test_jobs_run_the_edited_code(study):
    study.edit_code("datasets/images/features/stain.py", "raise RuntimeError('the edited copy')\n")
    done = run_workflow(study.folder, study.config, "features", snakefile=study.snakefile, check=False)
    assert done.returncode != 0
    assert "the edited copy" in done.stdout
