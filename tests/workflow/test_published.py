"""The paper's numbers, and the real data, through the workflow."""

import pytest
from running import run_workflow

from dkrlvoc.tsv import read_tsv

pytestmark = pytest.mark.slow

F1 = {
    "alzheimer": {"ockelm": 80.00, "mlockelm": 80.00},
    "biomed": {"ockelm": 47.37, "mlockelm": 47.71, "dkrlvoc": 53.45},
    "breast_cancer": {"ockelm": 95.28, "mlockelm": 95.26},
    "colposcopy": {"ockelm": 90.48, "mlockelm": 89.66},
    "ionosphere": {"ockelm": 52.94, "mlockelm": 60.42, "dkrlvoc": 66.29},
    "iris": {"ockelm": 83.72, "mlockelm": 100.00, "dkrlvoc": 100.00},
}
CHOSEN = {"biomed": [0.5, 1, 1, 0.1], "ionosphere": [0.25, 0.125, 1, 0.1], "iris": [8, 8, 1, 0.01]}


def test_the_published_splits_give_the_published_numbers(tmp_path, real_data):
    own = {"kind": "table", "label": "label", "split": "split", "grid": {"dkrlvoc": {"n_clusters": [1]}}}
    datasets = {
        name: own | {"path": str(real_data / f"published_splits/{name}.csv"), "methods": list(methods)}
        for name, methods in F1.items()
    }
    narrow = [2.0**power for power in range(-3, 4)]
    grid = {"ockelm": {"C": narrow}, "mlockelm": {"C": narrow, "C_final": narrow}}
    datasets["alzheimer"] |= {"tasks": [{"target": "CN"}], "scale": "none", "grid": grid}
    run_workflow(tmp_path, {"datasets": datasets, "protocols": ["paper"], "conventions": "released"}, "evaluate")

    found = {name: read_tsv(tmp_path / f"results/{name}/f1/all.paper.tsv").iloc[0] for name in F1}
    assert {name: found[name][list(methods)].to_dict() for name, methods in F1.items()} == F1
    chosen = read_tsv(tmp_path / "results/parameters.tsv").query("method == 'dkrlvoc'").set_index("dataset")
    assert chosen[["C", "C_final", "n_clusters", "reject"]].T.to_dict("list") == CHOSEN


def test_real_images_and_brains_give_every_pair_and_feature_set(tmp_path, real_data):
    cohort = real_data / "freesurfer/cohort_v7.4"
    datasets = {
        "breast": {"kind": "breakhis", "path": str(real_data / "breakhis"), "magnification": 100},
        "brains": {
            "kind": "freesurfer",
            "path": str(cohort),
            "labels": f"{cohort}_labels.csv",
            "label_map": {"younger": "CN", "older": "AD"},
        },
    }
    run_workflow(tmp_path, {"datasets": datasets, "protocols": ["paper"], "methods": ["dkrlvoc", "ensemble"]}, "report")
    for features in ("wavelet", "stain"):
        table = read_tsv(tmp_path / f"results/breast/f1/{features}.paper.tsv")
        assert len(table) == 16 + 2
        assert table.notna().all(axis=None)
    for features, width in {"all": 91, "thickness": 34, "subcortical": 23, "white_matter": 34}.items():
        assert read_tsv(tmp_path / f"results/brains/features/{features}.tsv").shape == (50, 3 + width)
        assert read_tsv(tmp_path / f"results/brains/f1/{features}.paper.tsv").notna().all(axis=None)
