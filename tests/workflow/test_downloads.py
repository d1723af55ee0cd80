"""Datasets that the workflow downloads, here from a server on this machine."""

import hashlib
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
from running import run_workflow
from small_study import assert_same_results, copy_checkout, due, jobs_in

from dkrlvoc.demo.slides import write_slides


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (served := tmp_path / "served").mkdir()
    write_slides(tmp_path / "slides", images_per_patient=2)
    archive = Path(shutil.make_archive(served / "slides", "gztar", tmp_path / "slides"))
    (served / "00472").mkdir()
    rows = "".join(f"{20 + n},{n % 3},0,{n % 2},0,{int(n >= 34)}\n" for n in range(80))
    (served / "00472/caesarian.csv.arff").write_text(f"@data\n{rows}")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        breast = {
            "kind": "breakhis",
            "path": "data/breakhis",
            "features": ["stain"],
            "download": True,
            "download_url": f"{url}/{archive.name}",
            "download_sha256": hashlib.sha256(archive.read_bytes()).hexdigest(),
        }
        datasets = {"breast": breast, "caesarian": {"kind": "benchmark", "download_url": url}}
        yield {"datasets": datasets, "methods": ["knn"], "models": [], "protocols": ["paper"]}
        server.shutdown()


@pytest.mark.slow
def test_data_are_downloaded_once_and_again_if_deleted(tmp_path, config):
    snakefile, fetches = copy_checkout(tmp_path / "checkout"), {"breast/fetch", "caesarian/fetch"}
    assert due(tmp_path, config, snakefile) >= fetches
    assert not (tmp_path / "data").exists()

    assert jobs_in(run_workflow(tmp_path, config, "evaluate", snakefile=snakefile).stdout) >= fetches
    assert due(tmp_path, config, snakefile) == set()

    shutil.copytree(tmp_path / "results", tmp_path / "first")
    shutil.rmtree(tmp_path / "data")
    shutil.rmtree(tmp_path / "results/downloads")
    assert jobs_in(run_workflow(tmp_path, config, "evaluate", snakefile=snakefile).stdout) >= fetches
    assert due(tmp_path, config, snakefile) == set()
    assert_same_results(tmp_path / "results", tmp_path / "first")
