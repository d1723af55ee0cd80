"""The package as a user installs it, away from the checkout."""

import os
import subprocess
import sys
import zipfile

import pandas as pd
import pytest
import yaml
from running import ROOT, run
from small_study import TABLE, copy_checkout, jobs_in, write_study, write_table

from dkrlvoc.demo.slides import write_slides

pytestmark = pytest.mark.xdist_group("install")


def call(folder, *command):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHONPATH", "GIT_DIR"))}
    return run(list(map(str, command)), folder, environment=environment).stdout


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    return copy_checkout(tmp_path_factory.mktemp("checkout")).parent


@pytest.fixture(scope="module")
def wheel(checkout):
    call(checkout, sys.executable, "-m", "hatchling", "build", "--target", "wheel")
    return next(checkout.glob("dist/*.whl"))


@pytest.fixture(scope="module")
def install(tmp_path_factory):
    """Installs into a new environment that has only what the package asks for, and returns its command."""
    folder = tmp_path_factory.mktemp("environment")
    call(folder, sys.executable, "-m", "venv", ".")

    def install(source):
        call(folder, "bin/pip", "uninstall", "--yes", "dkrlvoc")
        call(folder, "bin/pip", "install", "--no-compile", "--constraint", ROOT / "requirements.txt", source)
        return folder / "bin/dkrlvoc"

    return install


def test_the_wheel_holds_the_workflow_and_every_data_file(checkout, wheel):
    def files(*patterns):
        found = (path for pattern in patterns for path in checkout.glob(pattern) if path.is_file())
        return {str(path.relative_to(checkout)) for path in found if path.suffix != ".pyc"}

    bundle = files("Snakefile", "config/**/*", "envs/**/*", "scripts/**/*", "workflow/**/*")
    expected = {name.removeprefix("src/") for name in files("src/**/*")} | {f"dkrlvoc/bundle/{name}" for name in bundle}
    assert "dkrlvoc/datasets/benchmark/benchmarks.yaml" in expected
    with zipfile.ZipFile(wheel) as archive:
        assert expected - set(archive.namelist()) == set()


def test_make_says_that_python_is_too_old(checkout, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.version_info = (3, 9, 18)")
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    command = ["make", "--silent", "run", f"PYTHON={sys.executable}"]
    done = subprocess.run(command, cwd=checkout, env=environment, capture_output=True, text=True)
    assert done.returncode != 0
    assert f"needs Python 3.11 or newer, and {sys.executable} is 3.9" in done.stderr
    assert not (checkout / ".venv").exists()


@pytest.mark.slow
def test_from_a_wheel_the_demo_finishes_and_its_model_scores_new_images(install, wheel, tmp_path):
    dkrlvoc = install(wheel)
    call(tmp_path, dkrlvoc, "init")
    assert (tmp_path / "profiles/slurm/config.yaml").exists()
    assert "demo-results/report.html" in call(tmp_path, dkrlvoc, "run")
    assert not (tmp_path / "results").exists()
    assert jobs_in(call(tmp_path, dkrlvoc, "run", "--details")) == set()

    write_slides(tmp_path / "new", seed=1, patients_per_label=1, images_per_patient=1)
    model = "demo-results/synthetic_breakhis/models/benign_vs_malignant.stain.ensemble.npz"
    call(tmp_path, dkrlvoc, "predict", model, "new", "--output", "scores.tsv")
    assert pd.read_csv(tmp_path / "scores.tsv", sep="\t")["anomaly_score"].count() == 8


@pytest.mark.slow
def test_from_a_git_url_a_study_finishes_and_its_model_scores_new_rows(install, checkout, tmp_path):
    call(checkout, "git", "init")
    call(checkout, "git", "add", ".")
    call(checkout, "git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "--message", "Test")
    dkrlvoc = install(f"git+{checkout.as_uri()}")
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(write_study(tmp_path, TABLE)))
    assert "results/report.html" in call(tmp_path, dkrlvoc, "run")

    write_table(tmp_path / "new.csv", rows=5)
    model = f"results/{TABLE}/models/healthy_vs_rest.all.knn.npz"
    call(tmp_path, dkrlvoc, "predict", model, "new.csv", "--output", "scores.tsv")
    assert pd.read_csv(tmp_path / "scores.tsv", sep="\t")["anomaly_score"].count() == 5
